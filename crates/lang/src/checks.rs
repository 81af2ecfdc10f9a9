//! Whether a command runs checks, and which, as far as its words say.

use std::collections::BTreeSet;

use crate::checkers::Checkers;
use crate::code::among;
use crate::paths::file_name;
use crate::{Language, other};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    Tests,
    /// Tests, and perhaps more.
    Suite,
    Lint,
    /// Its name does not say which.
    Unstated,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Check {
    pub language: Option<&'static Language>,
    /// The program or the task, without whatever launches it.
    pub name: String,
    pub purpose: Purpose,
    /// Its flags of each kind, with their values.
    pub keeping: BTreeSet<String>,
    pub skipping: BTreeSet<String>,
    /// Its other arguments, some of which may be paths.
    pub operands: Vec<String>,
}

/// Programs that only handle what they are given, and words that make any command no check.
const INERT: &str = "echo printf cd cp mv rm ln mkdir touch chmod ls cat grep sed find test which type export \
                     git gh curl wget tar";
const PREPARING: &str = "install i add uninstall remove update upgrade sync download component clean setup init \
                         upload publish report reporter results --version --help --notest --install-only \
                         --benchmark-only --codspeed";
/// Flags whose value names a set of dependencies or a place, and no task.
const NAMING: &str =
    "--group --only-group --extra --with --features --profile --target --cwd --prefix --filter -C";

/// What the name of a task or a script says, as in `test:unit` or `ci/run-lint.sh`.
fn stated(task: &str) -> Option<Purpose> {
    let task = file_name(task).to_ascii_lowercase();
    let parts = || task.split(|c: char| !c.is_ascii_alphanumeric());
    let says = |column| parts().any(|part| among(column, part));
    let ends_in_test =
        |part: &str| part.trim_end_matches('s').ends_with("test") && !among("latest attest", part);
    let tests = says("spec e2e unit integration") || parts().any(ends_in_test);
    match (tests, says("lint linter linting typecheck typechecks typing types vet style mypy audit")) {
        _ if says("install setup prepare deps build generate fix upload publish report clean") => None,
        (true, false) => Some(Purpose::Suite),
        (false, true) => Some(Purpose::Lint),
        (true, true) => Some(Purpose::Unstated),
        (false, false) => {
            says("check checks verify validate ci cov cover coverage").then_some(Purpose::Unstated)
        }
    }
}

fn tables() -> impl Iterator<Item = (Option<&'static Language>, &'static Checkers)> {
    let known = Language::ALL.iter().map(|language| (Some(*language), language.checkers));
    known.chain([(None, &other::checkers::CHECKERS)])
}

impl Check {
    pub fn of(words: &[String]) -> Option<Self> {
        let names: Vec<_> =
            words.iter().map(|word| file_name(word).split('@').next().unwrap_or(word)).collect();
        let may_name = |at: &usize| *at == 0 || !among(NAMING, &words[at - 1]);
        if among(INERT, words.first()?) || words.iter().any(|word| among(PREPARING, word)) {
            return None;
        }
        let program = (0..words.len()).filter(may_name).find_map(|at| {
            let is_it = |entry: &str| match entry.split_once(':') {
                Some((before, word)) => word == names[at] && names[..at].contains(&before),
                None => entry == names[at],
            };
            tables().find_map(|(language, table)| {
                [
                    (Purpose::Tests, table.tests),
                    (Purpose::Suite, table.suites),
                    (Purpose::Lint, table.linters),
                ]
                .into_iter()
                .find(|(_, column)| column.split_ascii_whitespace().any(is_it))
                .map(|(purpose, _)| (at, language, table, purpose))
            })
        });
        let task = |from: usize| {
            // `ci` is also how dependencies are installed.
            let is_task = |at: &usize| !words[*at].starts_with('-') && (*at, &*words[*at]) != (1, "ci");
            (from..words.len())
                .filter(may_name)
                .filter(is_task)
                .find_map(|at| Some((at, stated(&words[at])?)))
        };
        let (at, language, table, purpose) = match program {
            Some((at, language, table, Purpose::Suite)) => {
                let linter =
                    (at + 1..words.len()).filter(may_name).find(|at| among(table.linters, names[*at]));
                let named = task(at + 1).or(linter.map(|at| (at, Purpose::Lint)));
                let is_other = |word: &String| word.starts_with("doc") && !word.starts_with("doctest");
                let whole = (!words[at..].iter().any(is_other)).then_some((at, Purpose::Suite));
                let (at, purpose) = named.or(whole)?;
                (at, language, table, purpose)
            }
            Some(found) => found,
            None => {
                let (at, purpose) = task(0)?;
                let drives = |table: &Checkers| names[..at].iter().any(|name| among(table.drivers, name));
                let is_script = words[at].contains('/') && at == 0 || words[0].starts_with('$');
                let script = is_script.then_some((None, &other::checkers::CHECKERS));
                let (language, table) = tables().find(|(_, table)| drives(table)).or(script)?;
                (at, language, table, purpose)
            }
        };
        let (name, [keeping, skipping]) = (names[at].to_owned(), Default::default());
        let mut check = Self { language, name, purpose, keeping, skipping, operands: Vec::new() };
        check.read_arguments(table, &words[at + 1..]);
        Some(check)
    }

    fn read_arguments(&mut self, table: &Checkers, arguments: &[String]) {
        let mut rest = arguments.iter().peekable();
        if among(table.keeping, "*") && self.purpose == Purpose::Tests {
            self.keeping.extend(rest.next_if(|word| !word.starts_with(['-', '$'])).cloned());
        }
        while let Some(word) = rest.next() {
            let (flag, attached) = word.split_once('=').map_or((&**word, None), |(a, b)| (a, Some(b)));
            let kind = match (among(table.keeping, flag), among(table.skipping, flag)) {
                (true, _) => &mut self.keeping,
                (false, true) => &mut self.skipping,
                (false, false) => {
                    self.operands.extend((!word.starts_with('-')).then(|| word.clone()));
                    continue;
                }
            };
            let is_value = |next: &&String| !next.starts_with('-') && !next.ends_with("...");
            match attached.or_else(|| rest.next_if(is_value).map(String::as_str)) {
                // A value that varies deals the tests out among several runs.
                Some(value) if value.starts_with('$') => {}
                Some(value) => _ = kind.insert(format!("{flag} {value}")),
                None => _ = kind.insert(flag.to_owned()),
            }
        }
    }

    /// Whether this may do the work of `other`, by other means.
    pub fn may_replace(&self, other: &Self) -> bool {
        match self.purpose {
            Purpose::Suite | Purpose::Unstated => true,
            Purpose::Tests => other.purpose != Purpose::Lint,
            Purpose::Lint => matches!(other.purpose, Purpose::Lint | Purpose::Unstated),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(command: &str) -> Option<Check> {
        Check::of(&shlex::split(command).unwrap())
    }

    #[test]
    fn a_check_is_known_whatever_launches_it() {
        for (command, name, purpose) in [
            ("uv run --group lint python -m pytest tests", "pytest", Purpose::Tests),
            ("cargo +nightly test --all", "test", Purpose::Tests),
            ("pnpm -r run test:unit", "test:unit", Purpose::Suite),
            ("tox run -e typing", "typing", Purpose::Lint),
            ("npx eslint@9 .", "eslint", Purpose::Lint),
            ("make smoketest", "smoketest", Purpose::Suite),
            ("yarn test:types", "test:types", Purpose::Unstated),
            ("tox -e pyright", "pyright", Purpose::Lint),
            ("scripts/check", "check", Purpose::Unstated),
            ("npm run ci", "ci", Purpose::Unstated),
        ] {
            assert_eq!(check(command).map(|it| (it.name, it.purpose)), Some((name.into(), purpose)));
        }
        for command in [
            "echo pytest",
            "pip install pytest",
            "npm ci",
            "test -f a",
            "pytest --version",
            "zip tests",
            "tox -e docs",
        ] {
            assert_eq!(check(command), None, "{command}");
        }
    }

    #[test]
    fn only_flags_after_the_program_select() {
        let check = check("python -m pytest -q -m 'not slow' --ignore=a -k $SHARD tests").unwrap();
        assert_eq!(Vec::from_iter(check.keeping), ["-m not slow"]);
        assert_eq!(Vec::from_iter(check.skipping), ["--ignore a"]);
        assert_eq!(check.operands, ["tests"]);
    }
}
