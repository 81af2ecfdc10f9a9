//! The sandbox on macOS: a profile for `sandbox-exec`. It has never been run.
//!
//! Nothing can be mounted there, so the command gets another home folder, whose links lead to what
//! is shown in the person's.

use std::io;
use std::os::unix::fs::symlink;
use std::path::Path;

use super::view::{Holds, Sandbox};
use crate::files::create_private_dir;

/// The last rule that matches decides. No rule names the keychain's service.
const BASE: &str = r#"(version 1)
(deny default)
(allow process-exec process-fork sysctl-read ipc-posix-sem ipc-posix-shm pseudo-tty file-read-metadata)
(allow signal process-info* (target same-sandbox))
(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo" "com.apple.system.logger"))
(allow file-read* (literal "/") (subpath "/dev"))
(allow file-write* file-ioctl (regex "^/dev/(null|zero|tty.*|ptmx|fd/.*|stdout|stderr|dtracehelper)$"))
(allow system-socket)
(allow network-bind network-inbound (local ip "localhost:*"))
(allow network-outbound (remote ip "localhost:*"))
"#;
/// A Unix socket counts as the network, so only the resolver's is named.
const NETWORK: &str = r#"(allow network-outbound (remote ip "*:*") (literal "/private/var/run/mDNSResponder"))
(allow mach-lookup (global-name "com.apple.trustd.agent" "com.apple.SystemConfiguration.configd"))
"#;

pub fn flags(sandbox: &Sandbox, folder: &Path) -> io::Result<Vec<String>> {
    let own = folder.canonicalize()?.join("inside");
    let (home, temp) = (own.join("home"), own.join("tmp"));
    [&home, &temp].iter().try_for_each(|folder| create_private_dir(folder))?;
    for mount in sandbox.layers([]) {
        let (Holds::Readable(from) | Holds::ReadOnly(from) | Holds::Writable(from)) = &mount.holds else {
            continue;
        };
        let Ok(link) = mount.at.strip_prefix(&sandbox.home).map(|rest| home.join(rest)) else { continue };
        if !link.ancestors().any(Path::is_symlink) {
            create_private_dir(link.parent().unwrap_or(&home))?;
            symlink(from, link)?;
        }
    }
    let (home, temp) = (format!("HOME={}", home.display()), format!("TMPDIR={}", temp.display()));
    Ok(vec!["-p".into(), profile(sandbox, &own), "/usr/bin/env".into(), home, temp])
}

/// `own` is the command's private folder.
fn profile(sandbox: &Sandbox, own: &Path) -> String {
    let rule = |words: &str, path: &Path| {
        format!(
            "({words} (subpath \"{}\"))\n",
            path.to_string_lossy().replace('\\', r"\\").replace('"', "\\\"")
        )
    };
    let rules = sandbox.layers([]).into_iter().map(|mount| match &mount.holds {
        Holds::Readable(from) => rule("allow file-read*", from),
        Holds::ReadOnly(from) => rule("allow file-read*", from) + &rule("deny file-write*", from),
        Holds::Writable(from) => rule("allow file-read* file-write*", from),
        Holds::Nothing => rule("deny file-read-data file-write*", &mount.at),
    });
    let own = rule("allow file-read* file-write* network-bind network-outbound", own);
    [BASE, if sandbox.network { NETWORK } else { "" }, &String::from_iter(rules), &own].concat()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_profile_denies_inside_what_it_allows_and_quotes_its_paths() {
        let profile = profile(&super::super::view::tests::sandbox(), Path::new("/state/a\"b"));
        let place = |rule: &str| profile.find(rule).unwrap();
        assert!(
            place(r#"(allow file-read* file-write* (subpath "/usr/me/app"))"#)
                < place(r#"(deny file-write* (subpath "/usr/me/app/.git"))"#)
        );
        assert!(profile.ends_with("(subpath \"/state/a\\\"b\"))\n") && !profile.contains("*:*"));
    }
}
