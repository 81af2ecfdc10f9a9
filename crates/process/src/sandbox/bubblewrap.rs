//! The sandbox on Linux.
//!
//! The command stays in its keeper's session, which has no terminal to type into, and in the job's
//! process group, so that it is stopped and adopted like any other.

use std::fs;
use std::os::unix::fs::FileTypeExt;
use std::path::{Path, PathBuf};

use super::view::{Holds, Sandbox};

pub fn flags(sandbox: &Sandbox, cwd: &Path) -> Vec<String> {
    let text = |path: &Path| path.to_string_lossy().into_owned();
    // Root would otherwise keep the right to mount, and so to undo all of this.
    let fixed = "--unshare-all --cap-drop ALL --proc /proc --dev /dev --tmpfs /tmp --dir /var/tmp";
    let mut flags = Vec::from_iter(fixed.split(' ').map(String::from));
    flags.extend(sandbox.network.then(|| "--share-net".into()));
    flags.extend(["--setenv", "TMPDIR", "/tmp", "--setenv", "HOME", &text(&sandbox.home)].map(String::from));
    for mount in sandbox.layers(sockets()) {
        flags.extend(match &mount.holds {
            Holds::Readable(from) | Holds::ReadOnly(from) => vec!["--ro-bind".into(), text(from)],
            Holds::Writable(from) => vec!["--bind".into(), text(from)],
            Holds::Nothing if mount.at.is_dir() => vec!["--tmpfs".into()],
            Holds::Nothing => vec!["--ro-bind".into(), "/dev/null".into()],
        });
        flags.push(text(&mount.at));
    }
    flags.extend(["--dir".into(), text(&sandbox.home), "--chdir".into(), text(cwd), "--".into()]);
    flags
}

/// The host's Unix sockets that have a path. A socket takes connections even on a read-only mount.
fn sockets() -> Vec<PathBuf> {
    let table =
        fs::read("/proc/net/unix").into_iter().map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    let table = String::from_iter(table);
    let paths =
        table.lines().filter_map(|line| Some(&line[line.find(" /")? + 1..])).flat_map(fs::canonicalize);
    paths.filter(|path| path.metadata().is_ok_and(|found| found.file_type().is_socket())).collect()
}
