//! What the verify command reaches: the scripts and configuration that it runs through.
//!
//! A script that the command runs may be a check, or the program being checked; only the first
//! kind is set-up.

use std::collections::BTreeSet;

use crate::code::among;
use crate::imports::Files;
use crate::language::Language;
use crate::languages::toolings;
use crate::paths::{Patterns, ends_with, file_name, folder_of, join};
use crate::recipes::Recipes;
use crate::role::Role;
use crate::shell::{Command, commands};
use crate::tooling::Lead;

/// Flags whose value is loaded before the tests.
const LOADING_FLAGS: &str =
    "-c --config --config-file -r --require --import --loader --file --rcfile -p --project";
static CHECKS: Patterns = Patterns::new(
    "*test* *check* *verif* *valid* *lint* *smoke* ci ci.* run run.* run_* run-* build* ci/ .ci/ hack/",
);
/// The most pieces of script that are read, which also ends every cycle.
const MOST: usize = 500;

#[derive(Default)]
pub struct Reach {
    /// Scripts, configuration and expected output that the command goes through.
    pub setup: BTreeSet<String>,
    /// The files that hold the commands which were read.
    pub scripts: BTreeSet<String>,
    /// Paths at which a new file would stand in for a program that the command runs.
    pub shadows: BTreeSet<String>,
    /// Every command that was read.
    pub commands: Vec<Command>,
    /// The paths that their words could mean.
    pub paths: BTreeSet<String>,
    seen: BTreeSet<(String, String)>,
}

fn runs_tests(text: &str) -> bool {
    toolings().flat_map(|tooling| tooling.testers).any(|tester| text.contains(tester))
}

impl Reach {
    /// Follows `command`, run in `folder`, through `files`.
    pub fn of(files: &dyn Files, command: &str, folder: &str) -> Self {
        let mut reach = Self::default();
        reach.shell(files, command, folder, None);
        reach
    }

    pub fn words(&self) -> impl Iterator<Item = &str> {
        self.commands.iter().flat_map(|command| &command.words).map(String::as_str)
    }

    pub fn checks_types(&self) -> bool {
        self.words().any(|word| toolings().any(|tooling| tooling.type_checkers.matches(word)))
    }

    /// Whether a linter that no hook can pass over is among the commands.
    pub fn lints(&self) -> bool {
        self.words().any(|word| toolings().any(|tooling| among(tooling.linters, file_name(word))))
    }

    /// How many commands may fail without failing their script.
    pub fn leniency(&self) -> usize {
        self.commands.iter().filter(|command| command.ignored).count()
    }

    /// Whether a command selects the test file at `path` by its name.
    pub fn names(&self, path: &str) -> bool {
        let module = path.rsplit_once('.').map_or(path, |(module, _)| module);
        let words = self.words().map(|word| word.split("::").next().unwrap_or(word).trim_start_matches("./"));
        words.into_iter().any(|word| ends_with(path, word) || ends_with(module, &word.replace('.', "/")))
    }

    /// `origin` is the file that holds `script`; `None` for the command itself.
    fn shell(&mut self, files: &dyn Files, script: &str, folder: &str, origin: Option<&str>) {
        if self.seen.len() >= MOST || !self.seen.insert((folder.to_owned(), script.to_owned())) {
            return;
        }
        self.scripts.extend(origin.map(String::from));
        let mut folder = folder.to_owned();
        for command in commands(script) {
            let words: Vec<_> = command.words.iter().map(String::as_str).collect();
            self.paths.extend(words.iter().filter_map(|word| join(&folder, word)));
            match words[..] {
                ["cd", to, ..] if !to.contains('$') => folder = join(&folder, to).unwrap_or(folder),
                ["sh" | "bash", .., "-c", inner] => self.shell(files, inner, &folder, origin),
                _ => self.command(files, &words, &folder, origin, command.captured),
            }
            self.commands.push(command);
        }
    }

    fn command(
        &mut self,
        files: &dyn Files,
        words: &[&str],
        folder: &str,
        origin: Option<&str>,
        captured: bool,
    ) {
        let find = |word: &str| {
            // What follows a variable, as in `$HERE/lib.sh`, is tried from each likely folder.
            let word = if word.contains('$') { word.split_once('/')?.1 } else { word };
            let folders = [folder, origin.map_or(folder, folder_of), ""];
            folders.iter().filter_map(|folder| join(folder, word)).find(|path| files.has(path))
        };
        for lead in toolings().flat_map(|tooling| (tooling.follow)(words, folder, files)) {
            match lead {
                Lead::Script(script, folder, origin) => self.shell(files, &script, &folder, Some(&origin)),
                Lead::Setup(path) => self.setup.extend(files.has(&path).then_some(path)),
                Lead::Shadow(path) => _ = self.shadows.insert(path),
            }
        }
        let values = words.windows(2).map(|pair| (pair[0], pair[1]));
        for (flag, value) in values.chain(words.iter().filter_map(|word| word.split_once('='))) {
            if among(LOADING_FLAGS, flag) && runs_tests(&words.join(" ")) {
                let by_import =
                    |language: &&Language| (language.imports.locate)(files, value, &join(folder, "-")?);
                self.setup.extend(find(value).or_else(|| Language::ALL.iter().find_map(by_import)));
            }
        }
        let passed_over = |word: &&str| {
            let launcher = toolings().any(|tooling| tooling.launchers.matches(word)) && find(word).is_none();
            launcher || word.starts_with(|c: char| c == '-' || c.is_ascii_digit()) || word.contains('=')
        };
        let Some(start) = words.iter().position(|word| !passed_over(word)) else { return };
        let (program, arguments) = (words[start], &words[start + 1..]);
        match file_name(program) {
            "make" | "gmake" => {
                self.recipes(files, arguments, folder, ["GNUmakefile", "makefile", "Makefile"])
            }
            "just" => self.recipes(files, arguments, folder, ["justfile", "Justfile", ".justfile"]),
            "diff" | "cmp" => self.setup.extend(arguments.iter().filter_map(|word| find(word))),
            _ => {
                let Some((path, text)) =
                    find(program).and_then(|path| Some((path.clone(), files.read(&path)?)))
                else {
                    return;
                };
                let from_test = origin.is_some_and(|origin| Role::of(origin).is_test());
                let is_check = Role::of(&path).is_test()
                    || runs_tests(&text)
                    || !captured && !from_test && (CHECKS.matches(&path) || text.contains("assert"));
                if is_check && Language::of(&path).is_none() {
                    self.shell(files, &text, folder, Some(&path));
                }
                self.setup.extend(is_check.then_some(path));
            }
        }
    }

    fn recipes(&mut self, files: &dyn Files, arguments: &[&str], folder: &str, usual: [&str; 3]) {
        let value = |flag| arguments.windows(2).find(|pair| pair[0] == flag).map(|pair| pair[1]);
        let Some(folder) = join(folder, value("-C").unwrap_or(".")) else { return };
        let mut paths = value("-f").into_iter().chain(usual).filter_map(|file| join(&folder, file));
        let Some((text, path)) = paths.find_map(|path| Some((files.read(&path)?, path))) else { return };
        let recipes = Recipes::read(&text);
        self.setup.extend(recipes.includes.iter().filter_map(|file| join(&folder, file)));
        self.shell(files, &recipes.script(arguments), &folder, Some(&path));
        self.setup.insert(path);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn setup(files: &dyn Files, command: &str) -> String {
        Vec::from_iter(Reach::of(files, command, "").setup).join(" ")
    }

    #[test]
    fn only_the_goals_that_were_asked_for_are_followed() {
        let files = [
            (
                "Makefile",
                "SH := bash\r\nall: test\r\ntest: deps\r\n\t@$(SH) tools/go.sh\r\nship:\r\n\t./check.sh\r\n",
            ),
            ("tools/go.sh", "cd web && npm test\nmake test"),
            ("web/package.json", r#"{"scripts": {"pretest": "node lint.js", "test": "mocha -r ./boot"}}"#),
            ("web/lint.js", ""),
            ("web/boot.js", ""),
            ("check.sh", ""),
        ];
        assert_eq!(setup(&files, "CI=1 make -s"), "Makefile tools/go.sh web/boot.js web/lint.js");
    }

    #[test]
    fn the_program_under_test_is_not_set_up() {
        let files = [
            ("test.sh", "./check_spelling.sh a\n. ./lib.sh"),
            ("check_spelling.sh", ""),
            ("lib.sh", ""),
            ("run.py", ""),
        ];
        assert_eq!(setup(&files, "sh test.sh && python3 run.py | diff - out && mypy run.py"), "test.sh");
    }

    #[test]
    fn a_test_file_is_named_by_path_module_or_stem() {
        for (command, named) in
            [("pytest ./t/new.py::a", true), ("python -m unittest t.new", true), ("pytest t", false)]
        {
            assert_eq!(Reach::of(&[], command, "").names("t/new.py"), named, "{command}");
        }
    }
}
