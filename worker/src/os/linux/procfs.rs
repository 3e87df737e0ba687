//! Reads `/proc`, mostly with `procfs_core`'s parsers. A process that has just ended is simply
//! absent.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::Path;
use std::sync::LazyLock;

use procfs_core::process::{ProcState, Schedstat, Stat};
use procfs_core::{FromRead, LoadAverage, ProcessCGroup, ProcessCGroups};

/// Reads a file lossily, since a process can put any bytes in its name.
pub(crate) fn read(path: impl AsRef<Path>) -> Option<String> {
    let bytes = fs::read(path).ok()?;
    Some(String::from_utf8_lossy(&bytes).into_owned())
}

fn numbered_entries(folder: &str) -> Vec<u32> {
    super::files::entries(Path::new(folder))
        .filter_map(|entry| entry.file_name().to_str()?.parse().ok())
        .collect()
}

pub(crate) fn threads(process: u32) -> Vec<u32> {
    numbered_entries(&format!("/proc/{process}/task"))
}

fn listed_children(process: u32) -> Vec<u32> {
    let mut children = Vec::new();
    for thread in threads(process) {
        let list = read(format!("/proc/{process}/task/{thread}/children")).unwrap_or_default();
        children.extend(list.split_whitespace().flat_map(str::parse::<u32>));
    }
    children
}

fn children_by_parent() -> HashMap<u32, Vec<u32>> {
    let mut children = HashMap::<u32, Vec<u32>>::new();
    for process in numbered_entries("/proc") {
        if let Some(stat) = process_stat(process) {
            let parent = stat.ppid.cast_unsigned();
            children.entry(parent).or_default().push(process);
        }
    }
    children
}

fn walk(root: u32, mut children: impl FnMut(u32) -> Vec<u32>, mut visit: impl FnMut(u32)) {
    // A process whose parent ends during the walk is listed under two parents.
    let mut seen = HashSet::new();
    let mut pending = children(root);
    while let Some(process) = pending.pop() {
        if seen.insert(process) {
            visit(process);
            pending.extend(children(process));
        }
    }
}

/// Visits each process below `root`. A process is visited before its children are listed, so if
/// `visit` stops or kills it, it cannot start a child that the walk misses.
pub(crate) fn visit_descendants(root: u32, visit: impl FnMut(u32)) {
    static KERNEL_LISTS_CHILDREN: LazyLock<bool> =
        LazyLock::new(|| Path::new("/proc/thread-self/children").exists());
    if *KERNEL_LISTS_CHILDREN {
        walk(root, listed_children, visit);
    } else {
        let mut all = children_by_parent();
        let children = |parent: u32| all.remove(&parent).unwrap_or_default();
        walk(root, children, visit);
    }
}

/// The processes below `root`, parents first.
pub(crate) fn descendants(root: u32) -> Vec<u32> {
    let mut found = Vec::new();
    visit_descendants(root, |process| found.push(process));
    found
}

/// The number on the line that begins with `key`, in a file such as `status` or `smaps_rollup`.
///
/// A brain is metered between moves, and `procfs_core`'s `Status` parses every line. Reading one
/// `status` file took 38 µs that way, and 16 µs this way.
pub(crate) fn number(text: &str, key: &str) -> Option<u64> {
    let line = text.lines().find_map(|line| line.strip_prefix(key))?;
    line.split_whitespace().next()?.parse().ok()
}

/// The text of a process's `status` file, for [`number`].
pub(crate) fn status(process: u32) -> String {
    read(format!("/proc/{process}/status")).unwrap_or_default()
}

fn parse<T: FromRead>(path: impl AsRef<Path>) -> Option<T> {
    T::from_read(read(path)?.as_bytes()).ok()
}

pub(crate) fn process_stat(process: u32) -> Option<Stat> {
    parse(format!("/proc/{process}/stat"))
}

pub(crate) fn thread_stat(thread: u32) -> Option<Stat> {
    parse(format!("/proc/{thread}/task/{thread}/stat"))
}

/// Whether it is running or waiting for a core.
pub(crate) fn is_runnable(stat: &Stat) -> bool {
    matches!(stat.state(), Ok(ProcState::Running))
}

/// The threads of `processes` that are running or waiting for a core.
pub(crate) fn runnable_threads(processes: &[u32]) -> impl Iterator<Item = Stat> {
    let all = processes.iter().copied().flat_map(threads);
    all.filter_map(thread_stat).filter(is_runnable)
}

/// Whether a thread is one in which Java or .NET compiles code or collects garbage.
pub(crate) fn is_runtime_thread(thread: &Stat) -> bool {
    const NAMES: [&str; 5] = [
        "C1 Compiler",
        "C2 Compiler",
        "GC Thread",
        "G1 ",
        ".NET Tiered",
    ];
    NAMES.iter().any(|name| thread.comm.starts_with(name))
}

pub(crate) fn schedstat(thread: u32) -> Option<Schedstat> {
    parse(format!("/proc/{thread}/task/{thread}/schedstat"))
}

pub(crate) fn own_schedstat() -> Option<Schedstat> {
    parse("/proc/thread-self/schedstat")
}

pub(crate) fn threads_on_machine() -> Option<u64> {
    parse("/proc/loadavg").map(|load: LoadAverage| load.max.into())
}

/// The cgroups that this process is in.
pub(crate) fn own_cgroups() -> Vec<ProcessCGroup> {
    parse("/proc/self/cgroup").map_or_else(Vec::new, |groups: ProcessCGroups| groups.0)
}

#[cfg(test)]
mod tests {
    use std::io::{BufRead, BufReader};
    use std::process::{Command, Stdio};

    use matchfarm_property::{check, damaged};

    use super::*;

    /// The line of a sleeping process whose parent is 42 and whose core is 3.
    fn stat_line(name: &[u8]) -> Vec<u8> {
        let rest = b") S 42 7 7 0 -1 4194304 9 8 0 0 100 50 30 20 20 0 1 0 5 \
                     0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 17 3 0 0";
        [b"7 (", name, rest].concat()
    }

    #[test]
    fn no_name_can_forge_or_hide_the_fields_after_it() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let read_with = |name: Vec<u8>| {
            fs::write(&file, stat_line(&name)).unwrap();
            let stat: Stat = parse(&file).unwrap();
            assert_eq!((is_runnable(&stat), stat.ppid), (false, 42));
            assert_eq!((stat.minflt, stat.cminflt), (9, 8));
            assert_eq!((stat.cutime + stat.cstime, stat.processor), (50, Some(3)));
            assert_eq!(
                number(&format!("{}\nThreads: 2", stat.comm), "Threads:"),
                Some(2)
            );
        };
        let forgery = b"a) R 1 (b";
        read_with(forgery.to_vec());
        check(300, damaged(forgery, &[")", "(", " "]), read_with);
    }

    #[test]
    fn both_ways_of_listing_children_find_a_grandchild() {
        let mut shell = Command::new("sh")
            .args(["-c", "( (echo ready; read line); : ); :"])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let mut output = BufReader::new(shell.stdout.take().unwrap());
        output.read_line(&mut String::new()).unwrap();

        let found = descendants(shell.id());
        let scanned = children_by_parent();
        shell.wait().unwrap();

        assert_eq!(found.len(), 2);
        assert_eq!(scanned[&shell.id()], [found[0]]);
        assert_eq!(scanned[&found[0]], [found[1]]);
    }
}
