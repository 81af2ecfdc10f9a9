//! Finding and ending everything that a keeper started.
//!
//! On Linux a keeper is a subreaper, so orphans and `setsid` descendants stay below it. Elsewhere
//! they are reached only while their parent lives or they remain in the job's process group.

use std::collections::HashMap;
use std::path::Path;
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, WaitOptions, getpid, kill_process, kill_process_group};

/// The time between TERM and KILL.
const GRACE: Duration = Duration::from_secs(5);

/// Leaves the terminal's session and becomes the parent of orphaned descendants.
pub(crate) fn become_keeper() {
    let _ = rustix::process::setsid();
    #[cfg(target_os = "linux")]
    let _ = rustix::process::set_child_subreaper(Some(getpid()));
}

/// Reaps children until `child` ends, and gives its status as a shell would.
pub(crate) fn reap_until(child: Pid) -> i32 {
    loop {
        match rustix::process::wait(WaitOptions::empty()) {
            Ok(Some((pid, status))) if pid == child => {
                return status
                    .exit_status()
                    .unwrap_or_else(|| 128 + status.terminating_signal().unwrap_or(0));
            }
            Ok(_) | Err(rustix::io::Errno::INTR) => {}
            Err(_) => return 128,
        }
    }
}

/// Sends TERM to `group` and to every descendant of this process, waits, then sends KILL.
pub(crate) fn end_all(group: Pid) {
    let started = Instant::now();
    let mut asked = false;
    // The bound is for a process that even KILL cannot end, such as one stuck in a disk wait.
    while anything_left(group) && started.elapsed() < GRACE * 2 {
        let signal = if started.elapsed() < GRACE { Signal::TERM } else { Signal::KILL };
        if !asked || signal == Signal::KILL {
            let below = descendants(getpid().as_raw_pid());
            let _ = kill_process_group(group, signal);
            for pid in below.into_iter().filter_map(Pid::from_raw) {
                let _ = kill_process(pid, signal);
            }
            asked = true;
        }
        std::thread::sleep(Duration::from_millis(10));
    }
}

fn anything_left(group: Pid) -> bool {
    loop {
        match rustix::process::wait(WaitOptions::NOHANG) {
            Ok(Some(_)) => {}
            Ok(None) => return true,
            Err(_) => return rustix::process::test_kill_process_group(group).is_ok(),
        }
    }
}

fn descendants(root: i32) -> Vec<i32> {
    let mut children: HashMap<i32, Vec<i32>> = HashMap::new();
    for (pid, parent) in parents() {
        children.entry(parent).or_default().push(pid);
    }
    let (mut found, mut todo) = (Vec::new(), vec![root]);
    while let Some(pid) = todo.pop() {
        let below = children.remove(&pid).unwrap_or_default();
        found.extend(&below);
        todo.extend(below);
    }
    found
}

/// The bytes of memory that the descendants of this process hold.
pub(crate) fn resident() -> u64 {
    descendants(getpid().as_raw_pid()).into_iter().filter_map(kibibytes).sum::<u64>() * 1024
}

/// Whether this process descends from a keeper of the state folder `home`. Unlike an environment
/// variable, a child cannot unset that.
pub fn kept_under(home: &Path) -> bool {
    let mark = format!("{} {}", crate::KEEPER_ARG, home.display());
    ancestors().any(|pid| command_line(pid).trim_end().ends_with(&mark))
}

/// The ids of this process's parent, of its parent, and so on.
pub fn ancestors() -> impl Iterator<Item = i32> {
    std::iter::successors(parent(getpid().as_raw_pid()), |pid| parent(*pid)).take(256)
}

#[cfg(target_os = "linux")]
use linux::{command_line, kibibytes, parent, parents};
#[cfg(not(target_os = "linux"))]
use ps::{command_line, kibibytes, parent, parents};

#[cfg(target_os = "linux")]
mod linux {
    use std::fs;

    pub fn parents() -> Vec<(i32, i32)> {
        let entries = fs::read_dir("/proc").into_iter().flatten().flatten();
        let pids = entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok());
        pids.filter_map(|pid| Some((pid, parent(pid)?))).collect()
    }

    /// `stat` reads "pid (name) state parent ...", and the name may hold any byte.
    pub fn parent(pid: i32) -> Option<i32> {
        let stat = fs::read(format!("/proc/{pid}/stat")).ok()?;
        String::from_utf8_lossy(&stat).rsplit_once(')')?.1.split_whitespace().nth(1)?.parse().ok()
    }

    pub fn kibibytes(pid: i32) -> Option<u64> {
        let status = fs::read(format!("/proc/{pid}/status")).ok()?;
        String::from_utf8_lossy(&status).split_once("VmRSS:")?.1.split_whitespace().next()?.parse().ok()
    }

    pub fn command_line(pid: i32) -> String {
        String::from_utf8_lossy(&fs::read(format!("/proc/{pid}/cmdline")).unwrap_or_default())
            .replace('\0', " ")
    }
}

#[cfg(not(target_os = "linux"))]
mod ps {
    fn ps(args: &[&str]) -> String {
        let output = std::process::Command::new("/bin/ps").args(args).output();
        output.map(|output| String::from_utf8_lossy(&output.stdout).into_owned()).unwrap_or_default()
    }

    pub fn parents() -> Vec<(i32, i32)> {
        let pair = |line: &str| {
            let mut numbers = line.split_whitespace().map(str::parse);
            Some((numbers.next()?.ok()?, numbers.next()?.ok()?))
        };
        ps(&["-A", "-o", "pid=", "-o", "ppid="]).lines().filter_map(pair).collect()
    }

    pub fn parent(pid: i32) -> Option<i32> {
        ps(&["-o", "ppid=", "-p", &pid.to_string()]).trim().parse().ok().filter(|parent| *parent > 0)
    }

    pub fn kibibytes(pid: i32) -> Option<u64> {
        ps(&["-o", "rss=", "-p", &pid.to_string()]).trim().parse().ok()
    }

    pub fn command_line(pid: i32) -> String {
        ps(&["-ww", "-o", "command=", "-p", &pid.to_string()])
    }
}
