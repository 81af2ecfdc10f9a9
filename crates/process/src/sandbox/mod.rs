//! Confining a command, by the program that this system has for it.

mod bubblewrap;
mod seatbelt;
mod view;

use std::io;
use std::path::Path;

use self::view::ON_MAC;
pub use self::view::Sandbox;

impl Sandbox {
    /// What runs `argv` inside, in `cwd`, for a job whose own folder is `folder`.
    pub(crate) fn wrap(&self, argv: &[String], cwd: &Path, folder: &Path) -> io::Result<Vec<String>> {
        let flags = if ON_MAC { seatbelt::flags(self, folder)? } else { bubblewrap::flags(self, cwd) };
        Ok([vec![self.program.to_string_lossy().into_owned()], flags, argv.to_vec()].concat())
    }

    /// Whether `output` is the complaint of a sandbox that could not be made.
    pub(crate) fn complains(output: &str) -> bool {
        output.strip_prefix(Self::PROGRAM).is_some_and(|rest| rest.starts_with(": "))
    }

    /// What a person can do about a sandbox that does not start, given its complaint.
    pub fn remedy(complaint: &str) -> &'static str {
        if ON_MAC {
            "sandbox-exec comes with macOS, and does not start inside another sandbox"
        } else if complaint.is_empty() {
            "install the package bubblewrap"
        } else if complaint.contains("RTM_NEWADDR") || complaint.contains("uid map") {
            "on Ubuntu 24.04 and later, give bwrap the `userns` right in an AppArmor profile"
        } else {
            "bwrap needs user namespaces and a fresh /proc, which a container allows only if it is privileged"
        }
    }
}
