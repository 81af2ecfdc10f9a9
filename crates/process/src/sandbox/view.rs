//! A command's own view of the machine: the system, some folders, and nothing else.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::env::Env;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sandbox {
    pub(super) program: PathBuf,
    /// The person's home folder. Inside, it is new for each command and holds only what is mounted there.
    pub(super) home: PathBuf,
    mounts: Vec<Mount>,
    /// Without it, the command has a loopback of its own.
    pub network: bool,
}

/// What is found at one path. Of two that hold a path, the deeper decides, and then the later.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Mount {
    pub at: PathBuf,
    pub holds: Holds,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Holds {
    /// This real path, to read, unless it can be reached already.
    Readable(PathBuf),
    /// The same, even inside a folder that can be written.
    ReadOnly(PathBuf),
    Writable(PathBuf),
    Nothing,
}

/// Where the system keeps programs, libraries and their settings. None of these is a place for sockets.
const SYSTEM: &str = "/usr /bin /sbin /lib /lib32 /lib64 /libx32 /etc /etc/resolv.conf /opt /sys /snap \
    /nix/store /nix/var/nix/profiles /run/current-system /gnu/store /home/linuxbrew/.linuxbrew \
    /var/lib/ca-certificates /var/cache/fontconfig /System /Library /Applications /private/var/db /private/var/select";
/// What root could read among them.
const SYSTEM_SECRETS: &str = "/etc/shadow /etc/shadow- /etc/gshadow /etc/gshadow- /etc/ssh /etc/ssl/private";
/// Folders that hold other programs' files and sockets, and are never shown whole.
const SHARED: &[&str] = &["/tmp", "/var/tmp", "/var/lib", "/run", "/var/run", "/proc", "/dev"];

pub(super) const ON_MAC: bool = cfg!(target_os = "macos");

impl Sandbox {
    pub const PROGRAM: &str = if ON_MAC { "sandbox-exec" } else { "bwrap" };

    /// One that holds only the system. `None` if its program is not on `PATH`.
    pub fn new(env: &Env) -> Option<Self> {
        let home =
            env.get("HOME").filter(|home| home.starts_with('/') && *home != "/").unwrap_or("/home/none");
        let mut sandbox = Self {
            program: env.which(Self::PROGRAM)?,
            home: home.into(),
            mounts: Vec::new(),
            network: false,
        };
        for path in SYSTEM.split_whitespace().map(Path::new) {
            // The home folder may lie in one of these, and is hidden next.
            path.canonicalize().into_iter().for_each(|real| sandbox.read_real(path, real));
        }
        SYSTEM_SECRETS.split_whitespace().chain([home]).for_each(|path| sandbox.hide(path.as_ref()));
        Some(sandbox)
    }

    pub fn home(&self) -> &Path {
        &self.home
    }

    /// Whether showing `path` would show the whole home folder, or one that all programs share.
    pub fn is_too_wide(&self, path: &Path) -> bool {
        let folders = SHARED.iter().map(Path::new).chain([&*self.home]);
        folders.flat_map(|it| [Ok(it.to_owned()), it.canonicalize()]).flatten().any(|it| it.starts_with(path))
    }

    /// Lets commands read `path`, if it is there and is not too wide.
    pub fn read(&mut self, path: &Path) {
        let real = path.canonicalize().into_iter().filter(|real| real.is_dir() || real.is_file());
        for real in Vec::from_iter(real.filter(|real| path.is_absolute() && !self.is_too_wide(real))) {
            self.read_real(path, real);
        }
    }

    /// Shows `real` at its own path, and at `path`, which leads there through links.
    fn read_real(&mut self, path: &Path, real: PathBuf) {
        self.mount(&real, Holds::Readable(real.clone()));
        if real != path && !path.iter().any(|part| part == "..") {
            self.mount(path, Holds::Readable(real));
        }
    }

    /// Shows the real path `from` at `at`, to read and not to write.
    pub fn show(&mut self, from: &Path, at: &Path) {
        self.mount(at, Holds::ReadOnly(from.to_owned()));
    }

    /// Shows the real path `from` at `at`, to write.
    pub fn write(&mut self, from: &Path, at: &Path) {
        self.mount(at, Holds::Writable(from.to_owned()));
    }

    pub fn hide(&mut self, path: &Path) {
        path.canonicalize().iter().for_each(|real| self.mount(real, Holds::Nothing));
    }

    /// Shows `folder` at some path that no other mount covers, and gives that path.
    pub fn borrow(&mut self, folder: &Path, name: &str) -> PathBuf {
        let at = if ON_MAC { folder.to_owned() } else { Path::new("/proofrun").join(name) };
        self.show(folder, &at);
        at
    }

    fn mount(&mut self, at: &Path, holds: Holds) {
        self.mounts.push(Mount { at: at.to_owned(), holds });
    }

    /// The mounts that change what is seen, outermost first.
    pub(super) fn layers(&self, hidden: impl IntoIterator<Item = PathBuf>) -> Vec<Mount> {
        let hidden = hidden.into_iter().map(|at| Mount { at, holds: Holds::Nothing });
        let mut all = Vec::from_iter(self.mounts.iter().cloned().chain(hidden));
        all.sort_by_key(|mount| mount.at.iter().count());
        let mut layers = Vec::<Mount>::new();
        for mount in all {
            let is_reached = layers.iter().rfind(|it| mount.at.starts_with(&it.at)).is_some_and(|outer| {
                match &outer.holds {
                    Holds::Readable(_) => true,
                    Holds::ReadOnly(from) | Holds::Writable(from) => *from == outer.at,
                    Holds::Nothing => false,
                }
            });
            let is_needed = match &mount.holds {
                Holds::Readable(_) => !is_reached,
                Holds::Nothing => is_reached,
                // Nothing can be put in the place of what a real folder lacks.
                Holds::ReadOnly(from) | Holds::Writable(from) => {
                    *from == mount.at || !is_reached || mount.at.exists()
                }
            };
            layers.extend(is_needed.then_some(mount));
        }
        layers
    }
}

#[cfg(test)]
pub(super) mod tests {
    use super::*;

    pub fn sandbox() -> Sandbox {
        let mut sandbox =
            Sandbox { program: "box".into(), home: "/usr/me".into(), mounts: Vec::new(), network: false };
        for (at, holds) in [
            ("/usr/me/app/.git", Holds::ReadOnly("/usr/me/app/.git".into())),
            ("/usr/me/app/.venv", Holds::Readable("/usr/me/app/.venv".into())),
            ("/usr/me/app/state", Holds::Nothing),
            ("/usr/me/app", Holds::Writable("/usr/me/app".into())),
            ("/usr/me/.npm", Holds::Writable("/state/npm".into())),
            ("/usr/me/.nvm", Holds::Readable("/usr/me/.nvm".into())),
            ("/usr/me", Holds::Nothing),
            ("/usr/bin", Holds::Readable("/usr/bin".into())),
            ("/usr", Holds::Readable("/usr".into())),
            ("/state", Holds::Nothing),
        ] {
            sandbox.mount(at.as_ref(), holds);
        }
        sandbox
    }

    #[test]
    fn a_deeper_mount_comes_later_and_one_that_changes_nothing_is_dropped() {
        let layers = sandbox().layers(["/usr/a.sock".into(), "/run/b.sock".into()]);
        assert_eq!(
            Vec::from_iter(layers.iter().map(|it| it.at.display().to_string())).join(" "),
            "/usr /usr/me /usr/a.sock /usr/me/app /usr/me/.npm /usr/me/.nvm /usr/me/app/.git /usr/me/app/state"
        );
    }

    #[test]
    fn the_home_folder_and_shared_ones_are_never_shown_whole() {
        for (path, wide) in
            [("/", true), ("/usr/me", true), ("/var", true), ("/tmp", true), ("/tmp/a", false)]
        {
            assert_eq!(sandbox().is_too_wide(path.as_ref()), wide, "{path}");
        }
    }
}
