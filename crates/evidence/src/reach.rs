//! What the verify command reaches: the scripts and configuration that it runs through.
//!
//! This reads shell, make and package scripts loosely and runs nothing. A script that the command
//! runs may be a check, or the program being checked; only the first kind is set-up.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use regex::Regex;

use crate::paths::{join, matches, name, parent};
use crate::pattern;
use crate::role::Role;

/// Commands that run their first plain argument.
const LAUNCHERS: &str = "sh bash zsh dash . source python* node tsx ts-node bun deno ruby perl php env exec \
    time command if then else do ! { npx uv poetry pipenv run cross-env timeout";
/// Flags whose value is loaded before the tests.
const LOADING_FLAGS: &str =
    "-c --config --config-file -r --require --import --loader --file --rcfile -p --project";
const TOOLING: &str =
    "*test* *check* *verif* *valid* *lint* *smoke* ci ci.* run run.* run_* run-* build* ci/ .ci/ hack/";
/// The most pieces of script that are read, which also ends every cycle.
const MOST: usize = 500;

static JOINTS: LazyLock<Regex> = LazyLock::new(|| pattern(r"\n|;|&&|\|\|"));
static CAPTURED: LazyLock<Regex> = LazyLock::new(|| pattern(r"\$\(|`|\|\s*(diff|cmp|grep)\b|[^2&]>\s*[\w.]"));
static LENIENT: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?m)(\|\||;)\s*(true\b|:\s|:$)|\bexit 0\b|set \+e|^@?-[\w./]"));
static RUNS_CHECKS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"\b(pytest|unittest|jest|vitest|mocha|node --test|(cargo|go|npm|pnpm|yarn|make) (run )?(test|check))\b",
    )
});

/// A tree of files.
pub trait Files {
    fn has(&self, path: &str) -> bool;
    fn text(&self, path: &str) -> Option<String>;
}

#[derive(Default)]
pub struct Reach {
    /// Scripts, configuration and expected output that the command goes through.
    pub setup: BTreeSet<String>,
    /// Paths at which a new file would stand in for a Python module that the command runs.
    pub shadows: BTreeSet<String>,
    /// Every word of every command that was read.
    pub words: Vec<String>,
    /// How often a script ignores an exit status, less how often one stops at the first failure.
    pub leniency: isize,
    seen: BTreeSet<(String, String)>,
}

impl Reach {
    /// Follows `command`, run in `folder`, through `files`.
    pub fn follow(&mut self, files: &dyn Files, command: &str, folder: &str) {
        self.shell(files, command, folder, None);
    }

    /// Whether a command selects the test file at `path` by its name.
    pub fn names(&self, path: &str) -> bool {
        let stem = path.rsplit_once('.').map_or(path, |(stem, _)| stem);
        self.words.iter().filter_map(|word| word.split("::").next()).any(|word| {
            let word = format!("/{}", word.trim_start_matches("./"));
            format!("/{path}").ends_with(&word) || format!("/{stem}").ends_with(&word.replace('.', "/"))
        })
    }

    /// `origin` is the file that holds `script`; `None` for the command itself.
    fn shell(&mut self, files: &dyn Files, script: &str, folder: &str, origin: Option<&str>) {
        if self.seen.len() >= MOST || !self.seen.insert((folder.to_owned(), script.to_owned())) {
            return;
        }
        self.leniency +=
            LENIENT.find_iter(script).count().cast_signed() - isize::from(script.contains("set -e"));
        let mut folder = folder.to_owned();
        for line in
            JOINTS.split(&script.replace("\\\n", " ")).filter(|line| !line.trim_start().starts_with('#'))
        {
            for command in line.trim_start_matches(['@', '-']).split('|') {
                let words =
                    command.split_whitespace().map(|word| word.trim_matches(['"', '\'', '(', ')', '@']));
                let words: Vec<_> = words.filter(|word| !word.is_empty()).collect();
                self.words.extend(words.iter().map(|word| (*word).to_owned()));
                match words[..] {
                    ["cd", to, ..] if !to.contains('$') => folder = join(&folder, to),
                    _ => self.command(files, &words, &folder, origin, CAPTURED.is_match(line)),
                }
            }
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
            let folders = [folder, origin.map_or(folder, parent), ""];
            folders.iter().map(|folder| join(folder, word)).find(|path| files.has(path))
        };
        let runs_tests = RUNS_CHECKS.is_match(&words.join(" ")) || words.contains(&"--test");
        let values = words.windows(2).map(|pair| (pair[0], pair[1]));
        for (flag, value) in values.chain(words.iter().filter_map(|word| word.split_once('='))) {
            let module = value.replace('.', "/");
            if flag == "-m" && (RUNS_CHECKS.is_match(value) || matches(TOOLING, &module)) {
                let places = [".py", "/__init__.py", "/__main__.py"]
                    .map(|end| join(folder, &format!("{module}{end}")));
                self.shadows.extend(places);
            } else if runs_tests && LOADING_FLAGS.split(' ').any(|known| known == flag) {
                self.setup.extend(
                    find(value)
                        .or_else(|| find(&format!("{module}.py")))
                        .or_else(|| find(&format!("{value}.js"))),
                );
            }
        }
        let passed_over = |word: &&str| {
            let launcher = matches(LAUNCHERS, word) && find(word).is_none();
            launcher || word.starts_with(|c: char| c == '-' || c.is_ascii_digit()) || word.contains('=')
        };
        let Some(start) = words.iter().position(|word| !passed_over(word)) else { return };
        let (program, arguments) = (words[start], &words[start + 1..]);
        match name(program) {
            "make" | "gmake" | "just" => self.recipes(files, arguments, folder, program == "just"),
            "diff" | "cmp" => self.setup.extend(arguments.iter().filter_map(|word| find(word))),
            "npm" | "pnpm" | "yarn" | "npm-run-all" | "run-s" | "run-p" => {
                self.package(files, arguments, folder)
            }
            _ => {
                let Some(path) = find(program) else { return };
                let text = files.text(&path).unwrap_or_default();
                let from_test = origin.is_some_and(|origin| Role::of(origin).is_test());
                let is_check = Role::of(&path).is_test()
                    || RUNS_CHECKS.is_match(&text)
                    || !captured && !from_test && (matches(TOOLING, &path) || text.contains("assert"));
                if is_check {
                    self.setup.insert(path.clone());
                    if proofrun_syntax::Language::of(&path).is_none() {
                        self.shell(files, &text, folder, Some(&path));
                    }
                }
            }
        }
    }

    /// Follows the rules that the goals among `arguments` need. A justfile has the same shape.
    fn recipes(&mut self, files: &dyn Files, arguments: &[&str], folder: &str, just: bool) {
        let value = |flag| arguments.windows(2).find(|pair| pair[0] == flag).map(|pair| pair[1]);
        let folder = join(folder, value("-C").unwrap_or("."));
        let usual = if just {
            ["justfile", "Justfile", ".justfile"]
        } else {
            ["GNUmakefile", "makefile", "Makefile"]
        };
        let mut paths = value("-f").into_iter().chain(usual).map(|file| join(&folder, file));
        let Some((path, text)) = paths.find_map(|path| files.text(&path).map(|text| (path, text))) else {
            return;
        };
        self.setup.insert(path.clone());
        let makefile = Makefile::read(&text);
        self.setup.extend(makefile.includes.iter().map(|file| join(&folder, file)));
        let mut goals: Vec<_> =
            arguments.iter().copied().filter(|a| makefile.rules.contains_key(a)).collect();
        goals.extend(makefile.first.filter(|_| goals.is_empty()));
        let mut done = BTreeSet::new();
        while let Some(goal) = goals.pop() {
            if let Some((needs, lines)) = makefile.rules.get(goal).filter(|_| done.insert(goal)) {
                goals.extend(needs);
                self.shell(files, &makefile.expand(&lines.join("\n")), &folder, Some(&path));
            }
        }
    }

    fn package(&mut self, files: &dyn Files, arguments: &[&str], folder: &str) {
        let prefix =
            arguments.windows(2).find(|pair| matches!(pair[0], "--prefix" | "-C" | "--cwd" | "--dir"));
        let folder = join(folder, prefix.map_or(".", |pair| pair[1]));
        let path = join(&folder, "package.json");
        let text = files.text(&path).unwrap_or_default();
        let package: serde_json::Value =
            serde_json::from_str(text.trim_start_matches('\u{feff}')).unwrap_or_default();
        for script in
            arguments.iter().flat_map(|word| ["pre", "", "post"].map(|when| format!("{when}{word}")))
        {
            if let Some(script) = package["scripts"][script].as_str() {
                self.shell(files, script, &folder, Some(&path));
            }
        }
    }
}

#[derive(Default)]
struct Makefile<'a> {
    /// What each target needs, and its lines.
    rules: BTreeMap<&'a str, (Vec<&'a str>, Vec<&'a str>)>,
    first: Option<&'a str>,
    variables: BTreeMap<&'a str, &'a str>,
    includes: Vec<&'a str>,
}

impl<'a> Makefile<'a> {
    fn read(text: &'a str) -> Self {
        let (mut file, mut targets) = (Self::default(), Vec::new());
        for line in text.trim_start_matches('\u{feff}').lines().filter(|line| !line.starts_with('#')) {
            let assignment = line
                .split_once('=')
                .map(|(name, value)| (name.trim_end_matches([' ', ':', '?', '+']), value));
            let mut add = |targets: &[&'a str], needs: &'a str, recipe: &'a str| {
                for target in targets.iter().take(16) {
                    let rule = file.rules.entry(target).or_default();
                    rule.0.extend(needs.split_whitespace());
                    rule.1.push(recipe.trim_start());
                }
            };
            if line.starts_with([' ', '\t']) {
                add(&targets, "", line);
            } else if let Some((name, value)) = assignment.filter(|(name, _)| !name.contains(':')) {
                file.variables.insert(name, value.trim());
            } else if let Some((names, rest)) = line.split_once(':') {
                targets = names.split_whitespace().filter(|name| !name.starts_with('.')).collect();
                let (needs, recipe) = rest.split_once(';').unwrap_or((rest, ""));
                add(&targets, needs, recipe);
                file.first = file.first.or(targets.first().copied());
            } else if let Some(files) = line.trim_start_matches('-').strip_prefix("include ") {
                file.includes.extend(files.split_whitespace());
            }
        }
        file
    }

    fn expand(&self, text: &str) -> String {
        static VARIABLE: LazyLock<Regex> = LazyLock::new(|| pattern(r"\$[({](\w+)[)}]"));
        let value = |found: &regex::Captures| match &found[1] {
            "MAKE" => "make".to_owned(),
            name => self
                .variables
                .get(name)
                .map_or(".", |value| &value[..value.floor_char_boundary(300)])
                .to_owned(),
        };
        VARIABLE.replace_all(text, value).into_owned()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    impl<const N: usize> Files for [(&str, &str); N] {
        fn has(&self, path: &str) -> bool {
            self.text(path).is_some()
        }

        fn text(&self, path: &str) -> Option<String> {
            self.iter().find(|(name, _)| *name == path).map(|(_, text)| (*text).to_owned())
        }
    }

    fn setup(files: &dyn Files, command: &str) -> String {
        let mut reach = Reach::default();
        reach.follow(files, command, "");
        Vec::from_iter(reach.setup).join(" ")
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
            let mut reach = Reach::default();
            reach.follow(&[], command, "");
            assert_eq!(reach.names("t/new.py"), named, "{command}");
        }
    }
}
