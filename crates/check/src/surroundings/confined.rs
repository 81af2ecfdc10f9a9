//! What the sandbox of one project holds: its toolchains, their settings, caches, and a tree.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::Duration;

use proofrun_git::Repo;
use proofrun_lang::needs::{Needs, When, expand, names_a_credential, without_credentials, without_logins};
use proofrun_lang::paths::file_name;
use proofrun_lang::tooling::Variables;
use proofrun_lang::{marks, shell, toolings};
use proofrun_process::{Access, Env, Exit, Job, Runner, Sandbox, create_private_dir, head, write_atomically};
use proofrun_receipt::{Confinement, digest};

use super::downloads::lend;
use super::toolchains::Toolchains;
use crate::error::{Error, Result};
use crate::ignored;
use crate::signals::signals;

/// Whose caches a command gets. An agent's shell has its own, so that no check reads what it wrote.
#[derive(Clone, Copy, PartialEq)]
pub enum Owner {
    Engine,
    Agent,
}

pub struct Confined {
    sandbox: Sandbox,
    env: Env,
    /// The names of the project's build markers.
    markers: Vec<String>,
}

/// Fails unless a command starts in a sandbox for the tree at `root`. One that is asked for is never gone without.
pub fn probe(env: &Env, runner: &Runner, confinement: &Confinement, root: &Path) -> Result<()> {
    let (mut sandbox, folder) = (system(env, root)?, tempfile::tempdir()?);
    sandbox.network = confinement.network;
    let argv = ["/bin/sh", "-c", "echo inside"].map(String::from).into();
    let job =
        Job::new(folder.path(), argv, "/".as_ref(), Duration::from_secs(60), Access::Within(sandbox.into()));
    let exit = runner.run(&job)?.exit;
    let said = head(&job.stdout(), 500)?.trim().to_owned();
    match exit {
        Exit::Code(0) if said.ends_with("inside") => Ok(()),
        exit => {
            let why = if said.is_empty() { format!("{} {exit}", Sandbox::PROGRAM) } else { said };
            Err(Error::NoSandbox { remedy: Sandbox::remedy(&why), why })
        }
    }
}

fn system(env: &Env, root: &Path) -> Result<Sandbox> {
    let why = format!("{} is not on PATH", Sandbox::PROGRAM);
    let sandbox = Sandbox::new(env).ok_or(Error::NoSandbox { why, remedy: Sandbox::remedy("") })?;
    if sandbox.is_too_wide(root) {
        let why = format!("{} holds your home folder, or one that all programs share", root.display());
        return Err(Error::NoSandbox { why, remedy: "work in a folder of the project's own" });
    }
    Ok(sandbox)
}

/// Whether a toolchain reads the variable.
pub fn is_needed(name: &str) -> bool {
    toolings().any(|tooling| tooling.needs.variables.matches(name)) && !names_a_credential(name)
}

/// Those of `variables` that a confined command gets.
pub fn passed(variables: Variables, env: &Env, confinement: &Confinement) -> Variables {
    let kept = variables.0.into_iter().filter(|(name, _)| !env.secrets().contains(name));
    let kept = kept.filter_map(|(name, value)| match confinement.pass_env.contains(&name) {
        true => Some((name, value)),
        false => is_needed(&name).then(|| (name, without_logins(&value))),
    });
    Variables(kept.collect())
}

impl Confined {
    /// For `commands` in `repo`, which get `env`. All that it keeps goes into the folder `kept`.
    pub fn new(
        env: Env,
        repo: &Repo,
        commands: &[&str],
        owner: Owner,
        kept: &Path,
        state: &Path,
    ) -> Result<Self> {
        let markers = signals(Some(repo), repo.root())?.into_iter().map(|it| file_name(&it.path).to_owned());
        let mut confined = Self { sandbox: system(&env, repo.root())?, env, markers: markers.collect() };
        for path in confined.places(|needs| needs.homes).iter().map(PathBuf::as_path).chain([state]) {
            confined.sandbox.hide(path);
        }
        confined.show_toolchains(repo, commands)?;
        confined.show_settings(repo, &kept.join("settings"))?;
        confined.give_caches(repo.root(), owner, kept)?;
        // Tests call git, and a copy borrows its objects.
        [repo.common_dir(), &repo.objects()].iter().for_each(|folder| confined.sandbox.read(folder));
        Ok(confined)
    }

    fn places(&self, column: impl Fn(&Needs) -> &str) -> Vec<PathBuf> {
        let places = toolings().flat_map(|tooling| expand(column(&tooling.needs), |name| self.env.get(name)));
        places.map(PathBuf::from).collect()
    }

    fn show_toolchains(&mut self, repo: &Repo, commands: &[&str]) -> Result<()> {
        let home = self.sandbox.home().to_owned();
        let mut toolchains = Toolchains::new(&home);
        expand("${PATH}", |name| self.env.get(name)).iter().for_each(|it| toolchains.add_folder(it.as_ref()));
        for command in commands.iter().flat_map(|script| shell::commands(script)) {
            let named = command.words.iter().flat_map(|word| expand(word, |name| self.env.get(name)));
            named.for_each(|program| toolchains.add_program(program.as_ref()));
        }
        let in_tree = ignored::listed(repo)?.into_iter().map(|path| repo.root().join(path));
        let named = self.places(|needs| needs.toolchains);
        in_tree.chain(named.iter().cloned()).for_each(|folder| toolchains.add_packages(&folder));
        let outside = toolchains.found.iter().chain(&named).filter(|path| !path.starts_with(repo.root()));
        outside.for_each(|path| self.sandbox.read(path));
        Ok(())
    }

    fn show_settings(&mut self, repo: &Repo, kept: &Path) -> Result<()> {
        // A remote's address may hold a token.
        let modules = repo.common_dir().join("modules").read_dir().into_iter().flatten().flatten();
        let gits =
            modules.map(|it| it.path()).chain([repo.common_dir().to_owned()]).map(|it| it.join("config"));
        for file in &Vec::from_iter(
            self.places(|needs| needs.settings).into_iter().chain(gits).filter(|file| file.is_file()),
        ) {
            let shown = without_credentials(&head(file, 1 << 20)?);
            let copy = kept.join(digest(&shown));
            if !copy.exists() {
                create_private_dir(kept)?;
                write_atomically(&copy, shown.as_bytes())?;
            }
            self.sandbox.show(&copy, file);
        }
        Ok(())
    }

    fn give_caches(&mut self, root: &Path, owner: Owner, kept: &Path) -> Result<()> {
        let name = |place: &Path| digest(place.as_os_str().as_encoded_bytes());
        let of = |owner| kept.join(if owner == Owner::Agent { "agent" } else { "engine" });
        let mut caches = self.places(|needs| needs.caches);
        caches.retain(|cache| !cache.starts_with(root) && !self.sandbox.is_too_wide(cache));
        for cache in &caches {
            create_private_dir(&of(owner).join(name(cache)))?;
            self.sandbox.write(&of(owner).join(name(cache)), cache);
        }
        for lock in self.places(|needs| needs.locks) {
            create_private_dir(&of(owner))?;
            File::options().create(true).append(true).open(of(owner).join(name(&lock)))?;
            self.sandbox.write(&of(owner).join(name(&lock)), &lock);
        }
        let used = toolings().filter(|tooling| self.markers.iter().any(|marker| marks(tooling, marker)));
        for place in Vec::from_iter(used.flat_map(|it| expand(it.needs.downloads, |name| self.env.get(name))))
        {
            let holders =
                caches.iter().filter_map(|cache| Some((cache, Path::new(&place).strip_prefix(cache).ok()?)));
            let Some((cache, part)) = holders.min_by_key(|(_, part)| part.iter().count()) else { continue };
            // An agent also gets what the prepare command has downloaded. Commands write there, so no link is followed.
            let prepared =
                of(Owner::Engine).canonicalize().map(|it| it.join(name(cache)).join(part)).into_iter();
            let prepared = prepared
                .filter(|it| owner == Owner::Agent && it.canonicalize().is_ok_and(|real| real == *it));
            for lender in Path::new(&place).canonicalize().into_iter().chain(prepared) {
                let seen_at = self.sandbox.borrow(&lender, &name(&lender));
                lend(&lender, &seen_at, &of(owner).join(name(cache)), part)?;
            }
        }
        Ok(())
    }

    /// The sandbox in which the tree at `root` can be written, less its git folders.
    pub fn around(
        &self,
        root: &Path,
        submodules: &[PathBuf],
        network: bool,
        variables: &mut Variables,
    ) -> Sandbox {
        let mut sandbox = self.sandbox.clone();
        sandbox.network = network;
        sandbox.write(root, root);
        let is_real = |path: &Path| path.canonicalize().is_ok_and(|real| real == path);
        for folder in
            submodules.iter().map(|path| root.join(path)).chain([root.to_owned()]).filter(|it| is_real(it))
        {
            // A mount cannot be renamed, so no other folder can take the place of these.
            folder
                .ancestors()
                .take_while(|above| *above != root)
                .for_each(|above| sandbox.write(above, above));
            match folder.join(".git") {
                git if is_real(&git) => sandbox.show(&git, &git),
                _ if folder != root => sandbox.show(&folder, &folder),
                _ => {}
            }
        }
        for (when, name, value) in toolings().flat_map(|tooling| tooling.needs.sets) {
            let applies = match when {
                When::Offline => !network,
                When::With(marker) => self.markers.iter().any(|it| it == marker),
            };
            if applies && !variables.0.contains_key(*name) {
                variables
                    .set(name, expand(value, |name| self.env.get(name)).pop().unwrap_or((*value).into()));
            }
        }
        sandbox
    }

    /// Lets a prepare command install the project's packages where they are.
    pub fn open_installed(&self, sandbox: &mut Sandbox) {
        let folders = self.places(|needs| needs.installed).into_iter().flat_map(|it| it.canonicalize());
        let packages = folders.filter(|it| ignored::Kind::of(it) == ignored::Kind::Dependencies);
        packages.for_each(|folder| sandbox.write(&folder, &folder));
    }
}
