//! Starting the program under a supervisor.

use std::fs::{self, File};
use std::io::{self, IoSlice, IoSliceMut, PipeWriter, Read, Write};
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::process::Command;

use rustix::net::{
    RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SendAncillaryBuffer,
    SendAncillaryMessage, SendFlags,
};
use rustix::process::{Pid, Resource, Rlimit, Signal, getrlimit, setrlimit};

use super::descendants::Descendants;
use super::memory_cap::MemoryCap;
use super::messages::FromSupervisor;
use super::signal_queue::restore_signals;
use crate::os::launch::{Launch, MAX_THREADS, Role};
use crate::os::linux::cgroup::Cgroup;
use crate::os::linux::machine::core_set;
use crate::os::linux::sandbox::Confinement;

/// A brain's limit on open files, which is the customary one. With more, `select` fails, and
/// programs that close every possible descriptor become very slow.
const DESCRIPTORS: u64 = 1024;

impl From<io::Error> for FromSupervisor {
    fn from(error: io::Error) -> Self {
        FromSupervisor::Failed(error.to_string())
    }
}

/// Starts the program on the supervisor's standard input and output, which it then gives up.
pub(crate) fn spawn(
    launch: Launch,
    confinement: Option<Confinement>,
    log: PipeWriter,
) -> Result<Descendants, FromSupervisor> {
    keep_descriptors_from_children()?;
    let cgroup = confinement.as_ref().and_then(|it| it.cgroups.as_deref());
    let cgroup = cgroup.map(|parent| Cgroup::create(parent, launch.memory, 2 * MAX_THREADS));
    let cgroup = cgroup.transpose()?;
    let members = cgroup.as_ref().map(Cgroup::members).transpose()?;

    let mut command = Command::new(&launch.program);
    command.args(&launch.arguments);
    command.env_clear().envs(&launch.environment);
    std::env::set_current_dir(&launch.folder)?;
    if launch.role != Role::Piped {
        command.stdout(log.try_clone()?);
    }
    command.stderr(log);

    // An error from `spawn` is only a number. The child reports a failure to set up the sandbox on
    // this pipe, so that it is not blamed on the brain.
    let (mut setup_errors, mut report_error) = io::pipe()?;
    let broker = confinement.as_ref().and_then(Confinement::broker);
    let (from_child, to_parent) = UnixStream::pair()?;
    let prepare = move || {
        let prepared = prepare_child(
            &launch.cores.held_to,
            members.as_ref(),
            confinement.as_ref(),
            &to_parent,
        );
        prepared.inspect_err(|error| {
            let _ = write!(report_error, "{error}");
        })
    };
    // SAFETY: the supervisor has one thread, so its forked child may do whatever it could itself.
    let child = unsafe { command.pre_exec(prepare) }.spawn();
    drop(command);

    let child = match child {
        Ok(child) => child,
        Err(error) => {
            let mut cause = String::new();
            setup_errors.read_to_string(&mut cause)?;
            return Err(match cause.is_empty() {
                true => FromSupervisor::Refused(error.raw_os_error().unwrap_or(libc::EINVAL)),
                false => FromSupervisor::Failed(format!("cannot set up the sandbox: {cause}")),
            });
        }
    };
    let mut tree = Descendants {
        leader: Pid::from_child(&child),
        cgroup,
        memory_cap: MemoryCap {
            limit: launch.memory,
            shared_memory: None,
        },
    };
    if let Some(broker) = broker {
        tree.memory_cap.shared_memory = Some(broker.start(receive_descriptor(&from_child)?)?);
    }
    let null = File::options().read(true).write(true).open("/dev/null")?;
    rustix::stdio::dup2_stdin(&null).map_err(io::Error::from)?;
    rustix::stdio::dup2_stdout(&null).map_err(io::Error::from)?;
    Ok(tree)
}

/// Marks every inherited descriptor close-on-exec. Whoever started the worker may have left some
/// open.
fn keep_descriptors_from_children() -> io::Result<()> {
    for entry in fs::read_dir("/proc/self/fd")? {
        if let Ok(descriptor @ 3..) = entry?.file_name().to_string_lossy().parse() {
            // SAFETY: setting this flag touches no memory and closes nothing in this process.
            unsafe { libc::fcntl(descriptor, libc::F_SETFD, libc::FD_CLOEXEC) };
        }
    }
    Ok(())
}

fn prepare_child(
    cores: &[usize],
    cgroup: Option<&File>,
    confinement: Option<&Confinement>,
    parent: &UnixStream,
) -> io::Result<()> {
    restore_signals();
    rustix::process::setsid()?;
    rustix::process::set_parent_process_death_signal(Some(Signal::KILL))?;
    if let Some(mut members) = cgroup {
        members.write_all(b"0")?;
    }
    if !cores.is_empty() {
        rustix::thread::sched_setaffinity(None, &core_set(cores))?;
    }
    // When the machine runs out of memory, the kernel should kill a brain rather than the worker.
    let _ = fs::write("/proc/self/oom_score_adj", "1000");
    let Rlimit { current, maximum } = getrlimit(Resource::Nofile);
    let current = Some(current.map_or(DESCRIPTORS, |current| current.min(DESCRIPTORS)));
    if let Some(listener) = confinement.map_or(Ok(None), Confinement::apply)? {
        send_descriptor(parent, &listener)?;
    }
    Ok(setrlimit(Resource::Nofile, Rlimit { current, maximum })?)
}

fn send_descriptor(socket: &UnixStream, descriptor: &OwnedFd) -> io::Result<()> {
    let descriptors = [descriptor.as_fd()];
    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))];
    let mut control = SendAncillaryBuffer::new(&mut space);
    control.push(SendAncillaryMessage::ScmRights(&descriptors));
    let byte = [IoSlice::new(&[0])];
    rustix::net::sendmsg(socket, &byte, &mut control, SendFlags::empty())?;
    Ok(())
}

fn receive_descriptor(socket: &UnixStream) -> io::Result<OwnedFd> {
    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))];
    let mut control = RecvAncillaryBuffer::new(&mut space);
    let mut byte = [0];
    let byte = &mut [IoSliceMut::new(&mut byte)];
    rustix::net::recvmsg(socket, byte, &mut control, RecvFlags::CMSG_CLOEXEC)?;
    let descriptor = control.drain().find_map(|message| match message {
        RecvAncillaryMessage::ScmRights(mut descriptors) => descriptors.next(),
        _ => None,
    });
    descriptor.ok_or_else(|| io::Error::other("the sandbox's listener did not arrive"))
}
