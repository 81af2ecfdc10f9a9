//! The scratch copy in which controls run.
//!
//! It lives in the cache, one for each repository, and stays there so that its build cache is warm
//! for the next check. Nothing in it is a link into the person's tree, and every layout starts by
//! undoing whatever the last run left, so a check that was killed needs no cleaning up.

mod mirror;
mod relocate;

use std::collections::BTreeSet;
use std::fs;
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use proofrun_git::{Git, Mode};
use proofrun_process::{Job, Lock, create_private_dir};
use proofrun_receipt::digest;

use self::mirror::{Mirror, remove};
use self::relocate::Relocation;
use crate::change::{Layout, Version};
use crate::ignored::{self, Kind};
use crate::paths::{matches, parent};
use crate::reach::Files;
use crate::role::Role;
use crate::tree::Tree;
use crate::verify::log_folder;
use crate::wire::Wires;
use crate::{Error, Request, Result, signals};

pub struct Scratch<'a> {
    pub wires: Wires,
    /// Ignored files that were too large to copy.
    pub left_out: Vec<String>,
    request: &'a Request<'a>,
    /// The repository's folder in the cache.
    home: PathBuf,
    root: PathBuf,
    /// Where the command runs, and the Cargo workspace nearest to it, relative to the root.
    folder: String,
    workspace: String,
    relocation: Relocation,
    /// What git does not hold and the command may need, copied from the person's tree.
    carried: BTreeSet<String>,
    submodules: BTreeSet<String>,
    dependencies_copied: bool,
    _lock: Lock,
}

impl<'a> Scratch<'a> {
    /// Waits for the repository's scratch copy to be free, and readies it for `head`.
    pub fn open(request: &'a Request<'a>, head: &Tree, ignore_rules_changed: bool) -> Result<Self> {
        let repo = request.repo;
        let original = repo.root().canonicalize()?;
        // Worktrees of one repository share a copy; a folder outside git has a git folder for each run.
        let identity = if original.join(".git").exists() { repo.common_dir() } else { &original };
        let home = request.cache.join(digest(identity.as_os_str().as_bytes()));
        let lock = lock(request, &home)?;
        let home = home.canonicalize()?;
        let name = identity.ancestors().filter_map(Path::file_name).find(|name| *name != ".git");
        let root = home.join("tree").join(name.unwrap_or("root".as_ref()));
        remove(&home.join("wires"))?;
        for folder in [&root, &home.join("wires"), &home.join("python")] {
            create_private_dir(folder)?;
        }

        let submodules = head.files.iter().filter(|(_, entry)| entry.mode == Mode::Submodule);
        let submodules: BTreeSet<_> = submodules.map(|(path, _)| path.clone()).collect();
        let mut carried = ignored::listed(repo)?;
        let state = request.cache.parent().unwrap_or(request.cache);
        carried.retain(|path| {
            // A change must not pass through runner configuration that it has hidden from git.
            let hidden = ignore_rules_changed && Role::of(path) == Role::Setup;
            let source = original.join(path);
            !hidden
                && !head.has(path)
                && !head.has_folder(path)
                && Kind::of(&source) != Kind::Cache
                && !state.starts_with(source)
        });
        let folder = signals::relative(repo, request.folder)?;
        let scratch = Self {
            wires: Wires::inside(&home.join("wires"))?,
            left_out: Vec::new(),
            relocation: Relocation::new(request, &original, &folder, &root),
            workspace: workspace(head, &folder),
            carried: carried.into_iter().chain(submodules.iter().cloned()).collect(),
            submodules,
            dependencies_copied: false,
            request,
            home,
            root,
            folder,
            _lock: lock,
        };
        scratch.relocation.write_python_hook(&scratch.home.join("python"))?;
        scratch.make_repository()?;
        Ok(scratch)
    }

    /// Tests call git too. They find a repository of the copy's own, which borrows the person's
    /// objects and has the same history.
    fn make_repository(&self) -> Result<()> {
        let (repo, git_dir) = (self.request.repo, self.root.join(".git"));
        for entry in
            fs::read_dir(&git_dir).into_iter().flatten().flatten().filter(|e| e.file_name() != "index")
        {
            remove(&entry.path())?;
        }
        let format = repo.git(["rev-parse", "--show-object-format"]).text()?;
        let init =
            Git::new(&self.root, ["init", "--quiet", "--template=", &format!("--object-format={format}")]);
        init.env("GIT_DEFAULT_REF_FORMAT", "files").text()?;
        fs::write(
            git_dir.join("objects/info/alternates"),
            repo.common_dir().join("objects").as_os_str().as_bytes(),
        )?;
        let refs =
            ["for-each-ref", "--format=%(objectname) %(refname)", "refs/heads", "refs/remotes", "refs/tags"];
        fs::write(git_dir.join("packed-refs"), repo.git(refs).bytes()?)?;
        if let Some(commit) = repo.resolve("HEAD")? {
            fs::write(git_dir.join("HEAD"), commit + "\n")?;
        }
        if let Ok(boundary) = fs::read(repo.common_dir().join("shallow")) {
            fs::write(git_dir.join("shallow"), boundary)?;
        }
        Ok(())
    }

    /// A call on the copy's files and index, with the person's filters and line-end settings.
    fn git(&self, args: &[&str]) -> Git {
        let settings = ["core.sparseCheckout", "core.splitIndex", "core.ignoreStat", "submodule.recurse"];
        let off = settings.iter().flat_map(|setting| ["-c".to_owned(), format!("{setting}=false")]);
        Git::new(&self.root, off.chain(args.iter().map(|arg| (*arg).to_owned())))
            .env("GIT_DIR", self.request.repo.git_dir())
            .env("GIT_WORK_TREE", &self.root)
            .env("GIT_INDEX_FILE", self.root.join(".git/index"))
    }

    /// Makes the copy hold `layout`. Only files that differ are written, so builds stay incremental.
    pub fn lay(&mut self, layout: &Layout) -> Result<()> {
        let Request { repo, base, head, .. } = *self.request;
        let stored = layout.files.iter().filter_map(|(path, version)| match version {
            Version::Stored(entry) => Some((path.as_str(), entry.as_ref())),
            Version::Text(_) => None,
        });
        let tree = repo.edited(if layout.from_base { base } else { head }, stored)?;
        self.git(&["read-tree", "--reset", "-u", &tree]).text()?;
        for litter in self.git(&["ls-files", "-z", "--others", "--directory"]).fields()? {
            self.sweep(litter.trim_end_matches('/'))?;
        }
        self.carry()?;
        for (path, version) in &layout.files {
            if let Version::Text(text) = version {
                self.overwrite(path, text)?;
            }
        }
        Ok(())
    }

    /// Removes what a run left, except the caches of tools that track their own inputs.
    fn sweep(&self, path: &str) -> io::Result<()> {
        let place = self.root.join(path);
        let warm = || match Kind::of(&place) {
            Kind::Dependencies => self.dependencies_copied,
            Kind::Cache => matches("target .gradle .tox .nox .zig-cache", path),
            Kind::Other => false,
        };
        if self.carried.contains(path) || warm() {
            return Ok(());
        }
        if !place.symlink_metadata().is_ok_and(|found| found.is_dir()) {
            return remove(&place);
        }
        for entry in fs::read_dir(&place)? {
            self.sweep(&format!("{path}/{}", entry?.file_name().to_string_lossy()))?;
        }
        // It stays if it holds something that was kept.
        let _ = fs::remove_dir(&place);
        Ok(())
    }

    fn carry(&mut self) -> Result<()> {
        let mut mirror = Mirror::new(&self.relocation, !self.dependencies_copied, self.request.stop_file);
        for path in &self.carried {
            // A folder that this layout lacks, or has as a link, gets nothing.
            let folder = self.root.join(parent(path));
            if folder.canonicalize().is_ok_and(|real| real == folder) {
                mirror.copy(path, self.submodules.contains(path))?;
            }
        }
        (self.left_out, self.dependencies_copied) = (mirror.left_out, true);
        Ok(())
    }

    /// The old file is removed first, which proves that it was there and never follows a link.
    fn overwrite(&self, path: &str, text: &str) -> io::Result<()> {
        let place = self.root.join(path);
        let named = |error: io::Error| {
            io::Error::new(error.kind(), format!("cannot change {}: {error}", place.display()))
        };
        let found = place.symlink_metadata().map_err(named)?;
        fs::remove_file(&place).and_then(|()| fs::write(&place, text)).map_err(named)?;
        if found.is_file() { fs::set_permissions(&place, found.permissions()) } else { Ok(()) }
    }

    /// Whether `text` names the person's tree by an absolute path.
    pub fn points_home(&self, text: &str) -> bool {
        self.relocation.apply(text) != text
    }

    /// The job that runs `command` here, with build caches of the copy's own.
    pub fn job(&self, name: &str, command: &str, timeout: Duration) -> Result<Job> {
        let Request { env, logs, stop_file, .. } = *self.request;
        let text = |path: PathBuf| path.to_string_lossy().into_owned();
        let cwd = self.root.join(&self.folder);
        fs::create_dir_all(&cwd)?;
        let command = self.relocation.apply(&relocate::without_target_dir(command)).into_owned();
        let mut job = Job::shell(&log_folder(logs, name)?, env, &command, &cwd, timeout);
        job.stop_file = stop_file.map(Path::to_owned);
        for (name, value) in env.iter().filter(|(_, value)| self.points_home(value)) {
            job.env.entry(name.to_owned()).or_insert(Some(self.relocation.apply(value).into_owned()));
        }
        for name in ["CARGO_TARGET_DIR", "CARGO_BUILD_BUILD_DIR"] {
            job.set(name, text(self.root.join(&self.workspace).join("target")));
        }
        job.set("GOCACHE", text(self.home.join("go")));
        let inherited =
            env.get("PYTHONPATH").map_or(String::new(), |paths| format!(":{}", self.relocation.apply(paths)));
        job.set("PYTHONPATH", text(self.home.join("python")) + &inherited);
        job.unset(&["PYTHONPYCACHEPREFIX", "CARGO_BUILD_TARGET_DIR"]);
        Ok(job)
    }
}

fn lock(request: &Request, home: &Path) -> Result<Lock> {
    let mut said = false;
    loop {
        create_private_dir(home)?;
        if let Some(lock) = Lock::take(&home.join("lock"))? {
            return Ok(lock);
        }
        if request.stop_file.is_some_and(Path::exists) {
            return Err(Error::Stopped);
        }
        if !std::mem::replace(&mut said, true) {
            (request.progress)("waiting for another check of this repository");
        }
        std::thread::sleep(Duration::from_millis(100));
    }
}

/// The outermost folder with a Cargo manifest, preferring one that holds `folder`.
fn workspace(head: &Tree, folder: &str) -> String {
    let manifests =
        head.files.keys().filter(|path| crate::paths::name(path) == "Cargo.toml").map(|path| parent(path));
    manifests
        .min_by_key(|its| (!Path::new(folder).starts_with(its), its.len()))
        .unwrap_or_default()
        .to_owned()
}
