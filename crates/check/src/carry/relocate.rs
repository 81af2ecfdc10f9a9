//! Turns what points at the person's tree towards a scratch copy or a worktree.

use std::borrow::Cow;
use std::path::{Component, Path, PathBuf};

use proofrun_lang::toolings;
use proofrun_process::Env;
use regex::{Captures, Regex};

pub struct Relocation {
    pub from: PathBuf,
    pub to: PathBuf,
    /// Every spelling of `from`, between two characters that cannot continue a name.
    spellings: Regex,
}

impl Relocation {
    /// `folder` is where the command runs, relative to `from`.
    pub fn new(env: &Env, from: &Path, folder: &str, to: &Path) -> Self {
        let real = from.to_string_lossy().into_owned();
        // A shell keeps the path by which it came, links and all.
        let typed =
            env.get("PWD").and_then(|pwd| pwd.strip_suffix(folder)).map(|pwd| pwd.trim_end_matches('/'));
        let typed = typed.filter(|root| Path::new(root).canonicalize().is_ok_and(|its| its == from));
        let below_home =
            env.get("HOME").and_then(|home| real.strip_prefix(home)).filter(|rest| rest.starts_with('/'));
        let short = below_home
            .into_iter()
            .flat_map(|rest| ["~", "$HOME", "${HOME}"].map(|home| format!("{home}{rest}")));
        Self::between(short.chain(typed.map(String::from)).chain([real.clone()]), from, to)
    }

    fn between(spellings: impl IntoIterator<Item = String>, from: &Path, to: &Path) -> Self {
        let spellings: Vec<_> = spellings.into_iter().map(|spelling| regex::escape(&spelling)).collect();
        let spellings = Regex::new(&format!(r"(?m)(^|[^\w./-])(?:{})($|[^\w.-])", spellings.join("|")));
        let spellings = spellings.expect("escaped text is a valid pattern");
        Self { from: from.to_owned(), to: to.to_owned(), spellings }
    }

    pub fn apply<'t>(&self, text: &'t str) -> Cow<'t, str> {
        self.spellings
            .replace_all(text, |found: &Captures| format!("{}{}{}", &found[1], self.to.display(), &found[2]))
    }

    /// The same for an installed script.
    pub fn script(&self, text: &str) -> String {
        toolings().fold(self.apply(text).into_owned(), |text, tooling| (tooling.launcher)(text, &self.to))
    }

    /// The target for the copy of the link at `link`: inside the copy if the original's is inside
    /// the person's tree, else the very same place.
    pub fn link(&self, link: &Path, target: &Path) -> PathBuf {
        let mut place = link.parent().unwrap_or(link).to_owned();
        for part in target.components() {
            match part {
                Component::ParentDir => drop(place.pop()),
                part => place.push(part),
            }
        }
        match place.strip_prefix(&self.from) {
            Ok(_) if target.is_relative() => target.to_owned(),
            Ok(inside) => self.to.join(inside),
            Err(_) => place,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn relocation() -> Relocation {
        Relocation::between(["/app".to_owned()], Path::new("/app"), Path::new("/my cache/app"))
    }

    #[test]
    fn only_whole_paths_are_moved() {
        let moved = relocation().apply("/app/bin:/apple:/x/app:/app.old cd /app");
        assert_eq!(moved, "/my cache/app/bin:/apple:/x/app:/app.old cd /my cache/app");
        let launcher = relocation().script("#!/app/.venv/bin/python\nimport x\n");
        assert!(launcher.starts_with("#!/bin/sh\n'''exec' '/my cache/app/.venv/bin/python' "), "{launcher}");
    }

    #[test]
    fn no_link_leads_back_into_the_original() {
        let link = |target: &str| relocation().link(Path::new("/app/node_modules/a"), Path::new(target));
        assert_eq!(link("../packages/a"), Path::new("../packages/a"));
        assert_eq!(link("/app/packages/a"), Path::new("/my cache/app/packages/a"));
        assert_eq!(link("../../lib/a"), Path::new("/lib/a"));
    }
}
