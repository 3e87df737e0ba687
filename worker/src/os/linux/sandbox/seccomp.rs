//! The seccomp half of the sandbox: sockets, tracing, and whatever this kernel's Landlock misses.

use std::collections::BTreeMap;
use std::io;
use std::os::fd::OwnedFd;

use seccompiler::{
    BackendError, BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition,
    SeccompFilter, SeccompRule, TargetArch, sock_filter,
};

use self::Argument::{Has, Is, IsNot};
use super::Kernel;
use super::broker::{FILE_CALLS, Listener, open_flags_argument, target_argument};
use crate::os::sandbox_policy::SandboxNeeds;

const FORBIDDEN: &[libc::c_long] = &[
    // Looking into other processes.
    libc::SYS_ptrace,
    libc::SYS_process_vm_readv,
    libc::SYS_process_vm_writev,
    libc::SYS_process_madvise,
    libc::SYS_pidfd_getfd,
    libc::SYS_kcmp,
    libc::SYS_perf_event_open,
    libc::SYS_bpf,
    // io_uring could open sockets without passing through this filter.
    libc::SYS_io_uring_setup,
    // What the user's processes share, and what would outlive the brain.
    libc::SYS_add_key,
    libc::SYS_keyctl,
    libc::SYS_request_key,
    libc::SYS_shmget,
    libc::SYS_shmat,
    libc::SYS_shmctl,
    libc::SYS_semget,
    libc::SYS_semop,
    libc::SYS_semtimedop,
    libc::SYS_semctl,
    libc::SYS_msgget,
    libc::SYS_msgsnd,
    libc::SYS_msgrcv,
    libc::SYS_msgctl,
    libc::SYS_mq_open,
    libc::SYS_mq_unlink,
    // Parts of the kernel that no brain needs.
    libc::SYS_mount,
    libc::SYS_setns,
    libc::SYS_unshare,
    libc::SYS_userfaultfd,
    libc::SYS_open_by_handle_at,
    libc::SYS_syslog,
];

/// These change the settings of a thread or process, where 0 names the caller.
const SETTINGS: &[libc::c_long] = &[
    libc::SYS_prlimit64,
    libc::SYS_sched_setaffinity,
    libc::SYS_sched_setattr,
    libc::SYS_sched_setparam,
    libc::SYS_sched_setscheduler,
    libc::SYS_setpriority,
    libc::SYS_ioprio_set,
];

const SOCKET_TYPE_MASK: i32 = 0xf;

/// A test of the argument at an index.
#[derive(Clone, Copy)]
enum Argument {
    Is(u8, i32),
    IsNot(u8, i32),
    /// The index, a mask, and the value of the bits under that mask.
    Has(u8, i32, i32),
}

impl Argument {
    fn condition(self) -> Result<SeccompCondition, BackendError> {
        let bits = |value: i32| u64::from(value.cast_unsigned());
        let (index, operator, value) = match self {
            Is(index, value) => (index, SeccompCmpOp::Eq, value),
            IsNot(index, value) => (index, SeccompCmpOp::Ne, value),
            Has(index, mask, value) => (index, SeccompCmpOp::MaskedEq(bits(mask)), value),
        };
        SeccompCondition::new(index, SeccompCmpArgLen::Dword, operator, bits(value))
    }
}

/// A call matches if all the tests of any one of its entries hold.
#[derive(Default)]
struct Calls(Vec<(libc::c_long, Vec<Argument>)>);

impl Calls {
    /// A filter that returns `action` for these calls and allows the others.
    fn compile(self, action: u32) -> Result<BpfProgram, BackendError> {
        let mut rules = BTreeMap::<_, Vec<SeccompRule>>::new();
        for (call, tests) in self.0 {
            let rules = rules.entry(call).or_default();
            if !tests.is_empty() {
                let conditions = tests.into_iter().map(Argument::condition);
                rules.push(SeccompRule::new(conditions.collect::<Result<_, _>>()?)?);
            }
        }
        // seccompiler has no action for user notifications, so it is given a placeholder.
        let placeholder = SeccompAction::Trap;
        let filter = SeccompFilter::new(rules, SeccompAction::Allow, placeholder, architecture()?)?;
        let mut program: BpfProgram = filter.try_into()?;
        for instruction in &mut program {
            let is_return = u32::from(instruction.code) == libc::BPF_RET | libc::BPF_K;
            if is_return && instruction.k == libc::SECCOMP_RET_TRAP {
                instruction.k = action;
            }
        }
        Ok([deny_x32().to_vec(), program].concat())
    }
}

struct Rules {
    denied: Calls,
    /// The calls that the broker decides, if there is one.
    brokered: Option<Calls>,
}

impl Rules {
    fn deny(&mut self, call: libc::c_long, when: &[Argument]) {
        self.denied.0.push((call, when.to_vec()));
    }

    /// Leaves a call to the broker, or denies it if there is none.
    fn ask(&mut self, call: libc::c_long, when: &[Argument]) {
        let calls = self.brokered.as_mut().unwrap_or(&mut self.denied);
        calls.0.push((call, when.to_vec()));
    }

    /// Sends file calls to the broker, except for opening a folder, which is left to Landlock. A
    /// signal can interrupt a call that waits for the broker, and neither a shell's globbing nor
    /// Python's imports would retry it.
    fn files(&mut self) {
        for &call in FILE_CALLS {
            let has_contents = |flags| Has(flags, libc::O_DIRECTORY | libc::O_PATH, 0);
            self.ask(call, open_flags_argument(call).map(has_contents).as_slice());
        }
    }

    fn network(&mut self, needs: &SandboxNeeds) {
        let mut other_families = Vec::new();
        if needs.unix_sockets || self.brokered.is_some() {
            other_families.push(IsNot(0, libc::AF_UNIX));
        }
        if !needs.unix_sockets {
            self.ask(libc::SYS_connect, &[]);
            // A datagram socket can send to any address without `connect`.
            for kind in [libc::SOCK_DGRAM, libc::SOCK_RAW] {
                let datagrams = [Is(0, libc::AF_UNIX), Has(1, SOCKET_TYPE_MASK, kind)];
                self.deny(libc::SYS_socketpair, &datagrams);
                if self.brokered.is_some() {
                    self.deny(libc::SYS_socket, &datagrams);
                }
            }
        }
        self.deny(libc::SYS_socketpair, &[IsNot(0, libc::AF_UNIX)]);
        if needs.port.is_some() {
            for family in [libc::AF_INET, libc::AF_INET6] {
                other_families.push(IsNot(0, family));
                self.all_but_tcp(family);
            }
            // Fast Open connects without `connect`.
            let fast_open = |index| [Has(index, libc::MSG_FASTOPEN, libc::MSG_FASTOPEN)];
            self.deny(libc::SYS_sendto, &fast_open(3));
            self.deny(libc::SYS_sendmsg, &fast_open(2));
            self.deny(libc::SYS_sendmmsg, &fast_open(3));
        }
        self.deny(libc::SYS_socket, &other_families);
    }

    fn all_but_tcp(&mut self, family: i32) {
        let family = Is(0, family);
        for kind in (0..=SOCKET_TYPE_MASK).filter(|&kind| kind != libc::SOCK_STREAM) {
            self.deny(libc::SYS_socket, &[family, Has(1, SOCKET_TYPE_MASK, kind)]);
        }
        let other_protocol = [family, IsNot(2, 0), IsNot(2, libc::IPPROTO_TCP)];
        self.deny(libc::SYS_socket, &other_protocol);
    }

    /// Restricts signals where Landlock cannot. A filter cannot tell a descendant from an outsider,
    /// so it allows only the first process and its group as targets. The broker decides the rest.
    fn signals(&mut self, leader: i32) {
        // The numbers are F_SETOWN_EX, FIOSETOWN and SIOCSPGRP.
        const FCNTL_SET_OWNER: [i32; 2] = [libc::F_SETOWN, 15];
        const IOCTL_SET_OWNER: [i32; 2] = [0x8901, 0x8902];
        let outsider = IsNot(0, leader);
        self.ask(libc::SYS_kill, &[outsider, IsNot(0, 0), IsNot(0, -leader)]);
        self.ask(libc::SYS_tkill, &[outsider]);
        self.ask(libc::SYS_tgkill, &[outsider]);
        self.ask(libc::SYS_rt_sigqueueinfo, &[outsider]);
        self.ask(libc::SYS_rt_tgsigqueueinfo, &[outsider]);
        self.deny(libc::SYS_pidfd_send_signal, &[]);
        // The owner of a descriptor is sent SIGIO.
        for (fcntl, ioctl) in FCNTL_SET_OWNER.into_iter().zip(IOCTL_SET_OWNER) {
            self.deny(libc::SYS_fcntl, &[Is(1, fcntl)]);
            self.deny(libc::SYS_ioctl, &[Is(1, ioctl)]);
        }
    }
}

fn architecture() -> Result<TargetArch, BackendError> {
    std::env::consts::ARCH.try_into()
}

/// Denies the x32 ABI. Its calls pass the architecture check but have other numbers, so they would
/// get around the rules.
fn deny_x32() -> [sock_filter; 3] {
    const X32_BIT: u32 = 0x4000_0000;
    let instruction = |code: u32, jf, k| {
        let code = code as u16;
        sock_filter { code, jt: 0, jf, k }
    };
    let unknown = libc::SECCOMP_RET_ERRNO | libc::ENOSYS.cast_unsigned();
    [
        instruction(libc::BPF_LD | libc::BPF_W | libc::BPF_ABS, 0, 0),
        instruction(libc::BPF_JMP | libc::BPF_JGE | libc::BPF_K, 1, X32_BIT),
        instruction(libc::BPF_RET | libc::BPF_K, 0, unknown),
    ]
}

pub(crate) fn is_supported() -> bool {
    let action = libc::SECCOMP_RET_ERRNO;
    let question = libc::SECCOMP_GET_ACTION_AVAIL;
    // SAFETY: the call only reads `action`, which outlives it.
    let answer = unsafe { libc::syscall(libc::SYS_seccomp, question, 0, &raw const action) };
    answer == 0 && architecture().is_ok()
}

/// Filters the calls of this thread and of all that it starts. Returns the broker's listener.
pub(crate) fn enforce(
    kernel: Kernel,
    needs: &SandboxNeeds,
    is_self_contained: bool,
) -> io::Result<Option<OwnedFd>> {
    let mut rules = Rules {
        denied: Calls::default(),
        brokered: kernel.broker.then(Calls::default),
    };
    for &call in FORBIDDEN {
        rules.deny(call, &[]);
    }
    for &call in SETTINGS {
        let another = target_argument(call).map(|index| IsNot(index, 0));
        rules.ask(call, another.as_slice());
    }
    // These take a kind of target and then the target. Only the kind "one process" is allowed, and
    // the two calls number it differently.
    for (call, one_process) in [(libc::SYS_setpriority, 0), (libc::SYS_ioprio_set, 1)] {
        rules.deny(call, &[IsNot(0, one_process)]);
    }
    rules.network(needs);
    if !kernel.guards_signals() {
        rules.signals(std::process::id().cast_signed());
    }
    if !kernel.guards_truncation() {
        rules.deny(libc::SYS_truncate, &[]);
        // Opening a file only to read it, with O_TRUNC, empties it too.
        let read_and_empty = |index| [Has(index, libc::O_ACCMODE | libc::O_TRUNC, libc::O_TRUNC)];
        rules.deny(libc::SYS_openat, &read_and_empty(2));
        #[cfg(target_arch = "x86_64")]
        rules.deny(libc::SYS_open, &read_and_empty(1));
    }
    if kernel.broker {
        if !is_self_contained {
            rules.files();
        }
        // A brain that outlived its broker could otherwise answer its own calls.
        let listener = libc::SECCOMP_FILTER_FLAG_NEW_LISTENER as i32;
        rules.deny(libc::SYS_seccomp, &[Has(1, listener, listener)]);
    }

    let compile = |calls: Calls, action| calls.compile(action).map_err(io::Error::other);
    let install = |calls| Listener::install(&compile(calls, libc::SECCOMP_RET_USER_NOTIF)?);
    let listener = rules.brokered.map(install).transpose()?;
    // Where both filters match a call, the kernel takes the denial.
    let denial = libc::SECCOMP_RET_ERRNO | libc::EPERM.cast_unsigned();
    seccompiler::apply_filter(&compile(rules.denied, denial)?).map_err(io::Error::other)?;
    if needs.is_held {
        // The call succeeds and does nothing, since some engines exit if it fails.
        let ignored = Calls([(libc::SYS_sched_setaffinity, Vec::new())].into());
        let filter = compile(ignored, libc::SECCOMP_RET_ERRNO)?;
        seccompiler::apply_filter(&filter).map_err(io::Error::other)?;
    }
    Ok(listener)
}

#[cfg(test)]
mod tests;
