//! Turns what points at the person's tree towards the scratch copy.

use std::borrow::Cow;
use std::io;
use std::path::{Component, Path, PathBuf};
use std::sync::LazyLock;

use proofrun_receipt::shell_word;
use regex::{Captures, Regex};

use crate::{Request, pattern};

pub struct Relocation {
    pub from: PathBuf,
    pub to: PathBuf,
    /// Every spelling of `from`, between two characters that cannot continue a name.
    spellings: Regex,
}

impl Relocation {
    /// `folder` is where the command runs, relative to `from`.
    pub fn new(request: &Request, from: &Path, folder: &str, to: &Path) -> Self {
        let real = from.to_string_lossy().into_owned();
        // A shell keeps the path by which it came, links and all.
        let typed = request
            .env
            .get("PWD")
            .and_then(|pwd| pwd.strip_suffix(folder))
            .map(|pwd| pwd.trim_end_matches('/'));
        let typed = typed.filter(|root| Path::new(root).canonicalize().is_ok_and(|its| its == from));
        let below_home = request
            .env
            .get("HOME")
            .and_then(|home| real.strip_prefix(home))
            .filter(|rest| rest.starts_with('/'));
        let short = below_home
            .into_iter()
            .flat_map(|rest| ["~", "$HOME", "${HOME}"].map(|home| format!("{home}{rest}")));
        Self::between(short.chain(typed.map(String::from)).chain([real.clone()]), from, to)
    }

    fn between(spellings: impl IntoIterator<Item = String>, from: &Path, to: &Path) -> Self {
        let spellings: Vec<_> = spellings.into_iter().map(|spelling| regex::escape(&spelling)).collect();
        let spellings = pattern(&format!(r"(?m)(^|[^\w./-])(?:{})($|[^\w.-])", spellings.join("|")));
        Self { from: from.to_owned(), to: to.to_owned(), spellings }
    }

    pub fn apply<'t>(&self, text: &'t str) -> Cow<'t, str> {
        self.spellings
            .replace_all(text, |found: &Captures| format!("{}{}{}", &found[1], self.to.display(), &found[2]))
    }

    /// The same for a launcher. A `#!` line can hold neither a space nor a long path, so Python is
    /// started through the shell, as pip does it.
    pub fn script(&self, text: &str) -> String {
        let moved = self.apply(text);
        match moved.strip_prefix("#!").and_then(|rest| rest.split_once('\n')) {
            Some((python, rest)) if Path::new(python).starts_with(&self.to) && python.contains("/python") => {
                format!("#!/bin/sh\n'''exec' {} \"$0\" \"$@\"\n' '''\n{rest}", shell_word(python))
            }
            _ => moved.into_owned(),
        }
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

    /// Writes the module that redirects an editable install in an environment outside the tree.
    pub fn write_python_hook(&self, folder: &Path) -> io::Result<()> {
        let roots = serde_json::json!([self.from.to_string_lossy(), self.to.to_string_lossy()]);
        let hook = include_str!("sitecustomize.py").replace(r#""", """#, &roots.to_string());
        super::remove(&folder.join("__pycache__"))?;
        std::fs::write(folder.join("sitecustomize.py"), hook)
    }
}

/// `command` less any build folder that it names for Cargo, which would be shared with the original.
pub fn without_target_dir(command: &str) -> Cow<'_, str> {
    static NAMED: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r#"(CARGO_TARGET_DIR=|--target-dir[= ])("[^"]*"|'[^']*'|[/~$.][^\s;&|)]*)"#)
    });
    NAMED.replace_all(command, "$1\"$$CARGO_TARGET_DIR\"")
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

    #[test]
    fn a_named_build_folder_gives_way() {
        let own = without_target_dir("CARGO_TARGET_DIR=/t cargo test --target-dir ~/t; ls");
        assert_eq!(
            own,
            r#"CARGO_TARGET_DIR="$CARGO_TARGET_DIR" cargo test --target-dir "$CARGO_TARGET_DIR"; ls"#
        );
    }
}
