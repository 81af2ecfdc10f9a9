//! How commands run in one tree: their environment, turned towards a worktree if it is one, and
//! their sandbox if they have one.

mod builds;
mod confined;
mod downloads;
mod toolchains;
mod worktree;

use std::path::{Path, PathBuf};
use std::time::Duration;

use proofrun_git::Repo;
use proofrun_lang::tooling::Variables;
use proofrun_lang::toolings;
use proofrun_process::{Access, Env, GIT_VARIABLES, Job, Sandbox, create_private_dir};
use proofrun_receipt::{Confinement, digest};

use self::builds::keep_build_apart;
use self::confined::{Confined, is_needed, passed};
pub use self::confined::{Owner, probe};
pub use self::worktree::Worktree;
use crate::carry::Relocation;
use crate::error::Result;

pub struct Surroundings {
    env: Env,
    root: PathBuf,
    /// All that a command gets, before the hooks of its tree or copy.
    variables: Variables,
    /// For a worktree, its checkout comes first.
    relocations: Vec<Relocation>,
    hooks: Option<PathBuf>,
    /// A build folder that the tree shares with no other.
    build: Option<PathBuf>,
    walls: Option<Walls>,
}

struct Walls {
    confinement: Confinement,
    confined: Confined,
    submodules: Vec<PathBuf>,
}

/// One command, and where its output goes.
#[derive(Clone, Copy)]
pub struct Errand<'a> {
    pub command: &'a str,
    pub cwd: &'a Path,
    pub folder: &'a Path,
    pub timeout: Duration,
}

/// The repository's folder in `cache`. Its worktrees share it, and a folder outside git has a git
/// folder for each run.
pub(crate) fn cache_of(repo: &Repo, cache: &Path) -> Result<PathBuf> {
    Ok(cache.join(digest(identity(repo)?.as_os_str().as_encoded_bytes())))
}

pub(crate) fn identity(repo: &Repo) -> Result<PathBuf> {
    let root = repo.root().canonicalize()?;
    Ok(if root.join(".git").exists() { repo.common_dir().to_owned() } else { root })
}

impl Surroundings {
    /// Those of the person's own shell, for the tree at `root`.
    pub fn of_checkout(env: &Env, root: &Path) -> Self {
        let own = env.iter().filter(|(name, _)| !GIT_VARIABLES.contains(name));
        let variables = Variables(own.map(|(name, value)| (name.into(), value.into())).collect());
        let (env, root) = (env.clone(), root.to_owned());
        Self { env, root, variables, relocations: Vec::new(), hooks: None, build: None, walls: None }
    }

    pub fn of_worktree(env: &Env, worktree: &Worktree) -> Result<Self> {
        let mut surroundings = Self::of_checkout(env, worktree.root);
        surroundings.build = Some(worktree.own.join("build"));
        let Some(notes) = worktree.notes()? else { return Ok(surroundings) };
        surroundings.hooks = Some(worktree.hooks());
        surroundings.relocations.push(Relocation::new(
            env,
            worktree.checkout,
            worktree.folder,
            worktree.root,
        ));
        surroundings
            .relocations
            .extend(notes.copied.iter().map(|(from, to)| Relocation::new(env, from, "", to)));
        let all = std::mem::take(&mut surroundings.variables.0).into_iter().chain(notes.variables);
        // The person's own programs may be in no commit, and so only in the checkout.
        let searched = |folder: &str| {
            Some(surroundings.moved(folder)).filter(|it| Path::new(it).exists()).unwrap_or(folder.into())
        };
        let moved = |(name, value): (String, String)| match &*name {
            "PATH" => (name, Vec::from_iter(value.split(':').map(searched)).join(":")),
            _ => (name, surroundings.moved(&value)),
        };
        surroundings.variables = Variables(all.map(moved).collect());
        Ok(surroundings)
    }

    /// The same in a sandbox, if there is a `confinement`. It shows the programs that `commands` name.
    pub fn confined(
        mut self,
        confinement: Option<&Confinement>,
        repo: &Repo,
        commands: &[&str],
        owner: Owner,
        cache: &Path,
    ) -> Result<Self> {
        let Some(confinement) = confinement.cloned() else { return Ok(self) };
        let commands = Vec::from_iter(commands.iter().map(|command| self.moved(command)));
        let (commands, kept) =
            (Vec::from_iter(commands.iter().map(String::as_str)), cache_of(repo, cache)?.join("sandbox"));
        self.variables = passed(self.variables, &self.env, &confinement);
        let (env, state) = (self.env.with(self.variables.0.clone()), cache.parent().unwrap_or(cache));
        let confined = Confined::new(env, repo, &commands, owner, &kept, state)?;
        self.build.get_or_insert_with(|| kept.join(digest(self.root.as_os_str().as_encoded_bytes())));
        self.walls = Some(Walls { confinement, confined, submodules: repo.submodules()? });
        Ok(self)
    }

    pub fn confinement(&self) -> Option<&Confinement> {
        self.walls.as_ref().map(|walls| &walls.confinement)
    }

    /// The way from the checkout to this tree, if it is a worktree.
    pub(crate) fn origin(&self) -> Option<&Relocation> {
        self.relocations.first()
    }

    pub(crate) fn has_variable(&self, name: &str) -> bool {
        self.variables.0.get(name).is_some_and(|value| !value.is_empty())
    }

    fn moved(&self, text: &str) -> String {
        self.relocations.iter().fold(text.to_owned(), |text, relocation| relocation.apply(&text).into_owned())
    }

    /// The variables of a command in the tree itself, and the build folder if they name it.
    fn in_tree(&self) -> (Variables, Option<&Path>) {
        let mut variables = self.variables.clone();
        if let Some(hooks) = &self.hooks {
            toolings().for_each(|tooling| (tooling.redirect)(&mut variables, hooks));
        }
        let build =
            self.build.as_deref().filter(|own| keep_build_apart(&mut variables, &self.env, &self.root, own));
        (variables, build)
    }

    /// Turns the toolchains of `job`, which is not confined and is otherwise left alone, towards this tree.
    pub fn steer(&self, job: &mut Job) {
        let changed =
            self.in_tree().0.0.into_iter().filter(|(name, value)| self.env.get(name) != Some(value));
        changed
            .filter(|(name, value)| is_needed(name) && !value.is_empty())
            .for_each(|(name, value)| job.set(name, value));
    }

    /// The job of a command in the tree. One that `installs` has the network, and the project's packages.
    pub fn job(&self, errand: Errand, installs: bool, adjust: impl FnOnce(&mut Variables)) -> Result<Job> {
        let (mut variables, build) = self.in_tree();
        let mut sandbox = None;
        if let Some(Walls { confinement, confined, submodules }) = &self.walls {
            let network = confinement.network || installs;
            let sandbox = sandbox.insert(confined.around(&self.root, submodules, network, &mut variables));
            self.hooks.iter().for_each(|hooks| sandbox.read(hooks));
            if let Some(build) = build {
                create_private_dir(build)?;
                sandbox.write(build, build);
            }
            if installs {
                confined.open_installed(sandbox);
            }
        }
        adjust(&mut variables);
        Ok(self.assemble(Errand { command: &self.moved(errand.command), ..errand }, variables, sandbox))
    }

    /// The job of a command in the copy that `relocation` leads to. It may also write in `wires`.
    pub(crate) fn trial(
        &self,
        errand: Errand,
        relocation: &Relocation,
        wires: &[&Path],
        adjust: impl FnOnce(&mut Variables),
    ) -> Job {
        let mut variables = self.variables.clone();
        variables.0.values_mut().for_each(|value| *value = relocation.apply(value).into_owned());
        let sandbox = self.walls.as_ref().map(|Walls { confinement, confined, .. }| {
            let mut sandbox = confined.around(&relocation.to, &[], confinement.network, &mut variables);
            wires.iter().for_each(|folder| sandbox.write(folder, folder));
            sandbox
        });
        adjust(&mut variables);
        let command = self.moved(errand.command);
        self.assemble(Errand { command: &relocation.apply(&command), ..errand }, variables, sandbox)
    }

    fn assemble(&self, errand: Errand, variables: Variables, sandbox: Option<Sandbox>) -> Job {
        let Errand { command, cwd, folder, timeout } = errand;
        let mut job =
            Job::new(folder, self.env.shell(command), cwd, timeout, Access::without_secrets(&self.env));
        job.unset(&Vec::from_iter(
            self.env.iter().map(|(name, _)| name).filter(|it| !variables.0.contains_key(*it)),
        ));
        for (name, value) in variables.0 {
            // What is inherited keeps its bytes, which need not be text.
            if name != "PWD" && (sandbox.is_some() || self.env.iter().all(|old| old != (&name, &value))) {
                job.set(name, value);
            }
        }
        if let Some(mut sandbox) = sandbox {
            sandbox.read(folder);
            job.access = Access::Within(sandbox.into());
        }
        job
    }
}
