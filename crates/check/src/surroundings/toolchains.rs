//! Finding the installation that a program belongs to, wherever the person put it.

use std::collections::BTreeSet;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use proofrun_lang::toolings;

use crate::ignored::Kind;

/// The files and folders that a sandbox shows so that programs run.
pub struct Toolchains<'a> {
    home: &'a Path,
    pub found: BTreeSet<PathBuf>,
}

impl<'a> Toolchains<'a> {
    pub fn new(home: &'a Path) -> Self {
        Self { home, found: BTreeSet::new() }
    }

    /// A folder on `PATH`, with what its links lead to.
    pub fn add_folder(&mut self, folder: &Path) {
        self.found.insert(folder.to_owned());
        self.add_above(folder);
        let entries = fs::read_dir(folder).into_iter().flatten().flatten();
        for link in entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_symlink())) {
            self.add_program(&link.path());
        }
    }

    /// A program, at each step of the links that lead to it.
    pub fn add_program(&mut self, path: &Path) {
        if !path.metadata().is_ok_and(|found| found.is_file() && found.permissions().mode() & 0o111 != 0) {
            return;
        }
        let next = |link: &PathBuf| Some(link.parent()?.join(fs::read_link(link).ok()?));
        for step in std::iter::successors(Some(path.to_owned()), next).take(8) {
            if !["/usr/bin", "/usr/lib", "/usr/share", "/bin", "/etc"].iter().any(|it| step.starts_with(it)) {
                step.parent().into_iter().for_each(|folder| self.add_above(folder));
                self.found.insert(step);
            }
        }
    }

    /// Installed packages, with the interpreter that they were installed for.
    pub fn add_packages(&mut self, folder: &Path) {
        // The tree may hold a link to anywhere, so only what is itself a folder of packages counts.
        if folder.canonicalize().is_ok_and(|real| Kind::of(&real) == Kind::Dependencies) {
            self.found.extend(folder.canonicalize());
            toolings().flat_map(|it| it.interpreters).for_each(|name| self.add_program(&folder.join(name)));
        }
    }

    /// The installation whose programs are in `folder`. The folder above a `bin` is one only if it
    /// holds libraries too: `~/.cargo` and `~/.docker` hold logins.
    fn add_above(&mut self, folder: &Path) {
        let packages = folder.ancestors().filter(|it| Kind::of(it) == Kind::Dependencies).last();
        let prefix = folder.parent().filter(|_| folder.ends_with("bin") || folder.ends_with("shims"));
        match (packages, prefix) {
            (Some(packages), _) if self.found.insert(packages.to_owned()) => self.add_packages(packages),
            (None, Some(prefix)) if prefix == self.home || prefix == self.home.join(".local") => {
                self.found.insert(prefix.join("lib"));
            }
            (None, Some(prefix)) => {
                let has = |name| prefix.join(name).exists();
                self.found.extend((has("libexec") || has("lib") && !has(".git")).then(|| prefix.to_owned()));
            }
            (Some(_), _) | (None, None) => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::symlink;

    use super::*;

    #[test]
    fn an_installation_is_shown_and_the_logins_beside_a_program_are_not() {
        let top = tempfile::tempdir().unwrap();
        let home = top.path().canonicalize().unwrap();
        let files = ".docker/bin/docker .docker/config.json py/bin/python3 py/lib/os.py .local/bin/x .local/lib/y \
            .local/share/tool/pyvenv.cfg .local/share/tool/bin/tool .ssh/key app/bin/run app/lib/a app/.git/HEAD";
        for file in files.split_whitespace().map(|name| home.join(name)) {
            fs::create_dir_all(file.parent().unwrap()).unwrap();
            fs::write(&file, "").unwrap();
            fs::set_permissions(&file, fs::Permissions::from_mode(0o700)).unwrap();
        }
        symlink(home.join("py/bin/python3"), home.join(".local/share/tool/bin/python")).unwrap();
        symlink(home.join(".local/share/tool/bin/tool"), home.join(".local/bin/tool")).unwrap();
        symlink(home.join(".ssh"), home.join("app/node_modules")).unwrap();
        let mut toolchains = Toolchains::new(&home);
        [".docker/bin", ".local/bin", "app/bin"].iter().for_each(|it| toolchains.add_folder(&home.join(it)));
        toolchains.add_packages(&home.join("app/node_modules"));
        let is_shown = |name: &str| toolchains.found.iter().any(|it| home.join(name).starts_with(it));
        let hidden = Vec::from_iter(files.split_whitespace().filter(|name| !is_shown(name)));
        assert_eq!(hidden, [".docker/config.json", ".ssh/key", "app/lib/a", "app/.git/HEAD"]);
    }
}
