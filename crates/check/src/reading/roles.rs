//! The role of each changed file: from the command and the imports first, and then from its name.

use std::collections::{BTreeMap, BTreeSet};

use proofrun_lang::imports::Files;
use proofrun_lang::paths::{ancestors, file_name, folder_of, stem};
use proofrun_lang::{
    Clearance, Language, Reach, Role, is_code, is_project_file, is_test_helper, pattern, toolings,
};

use super::tree::Tree;
use super::uses::{Uses, uses};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cast {
    pub role: Role,
    /// It is housekeeping, unless the command turns out to check it.
    pub optional: bool,
    /// It stands among the tests, and the change makes source import it.
    pub imported: bool,
    /// It is source that tests may lean on, and so a check as well.
    pub helps_tests: bool,
}

/// What the name of a file says, and the folder of examples, docs or benchmarks that holds it.
fn by_name(path: &str, projects: &BTreeSet<&str>, folder: &str) -> (Role, Option<String>) {
    let below = |top: &str| path.strip_prefix(top).and_then(|rest| rest.strip_prefix('/'));
    // A command that runs inside such a folder makes it the project.
    let own = below(folder).filter(|_| Role::is_aside(&format!("{folder}/-"))).unwrap_or(path);
    let inner = ancestors(path).filter(|up| projects.contains(up)).filter_map(below);
    let within = inner.chain([own]).filter(|rest| rest.len() <= own.len()).filter(|it| Role::is_aside(it));
    let Some(rest) = within.max_by_key(|rest| rest.len()) else { return (Role::of(own), None) };
    let top = rest.split_once('/').map(|(top, _)| top).filter(|top| !top.starts_with('.'));
    (Role::of(rest), top.map(|top| format!("{}{top}/", &path[..path.len() - rest.len()])))
}

/// What is asked of every changed file.
struct Casting<'a> {
    base: &'a Tree<'a>,
    head: &'a Tree<'a>,
    reach: &'a Reach,
    /// Who uses the files in doubt at base, and at head.
    then: Uses<'a>,
    now: Uses<'a>,
    /// The folders of examples, docs or benchmarks that the command or its tests look into.
    reached: BTreeSet<&'a str>,
    checks_types: bool,
    runs_docs: bool,
}

/// `folder` is where the command runs.
pub fn cast(
    [base, head]: [&Tree; 2],
    paths: &[String],
    reach: &Reach,
    folder: &str,
) -> BTreeMap<String, Cast> {
    let projects = base.below("").filter(|path| is_project_file(path)).map(folder_of).collect();
    let named: Vec<_> = paths.iter().map(|path| (path.as_str(), by_name(path, &projects, folder))).collect();
    let mut asked = BTreeSet::new();
    // Without a command, all that matters is which code belongs to the tests.
    let matters = |role| role == Role::Support || !reach.commands.is_empty();
    for (path, (role, aside)) in named.iter().filter(|(_, (role, _))| matters(*role)) {
        let is_doubtful = match role {
            Role::Support | Role::Housekeeping => Language::of(path).is_some(),
            Role::Source => !is_code(path) || declares_tests([base, head], path),
            Role::Cleared(Clearance::Docs) => {
                is_prompt(path, aside.is_some()) || lost_examples([base, head], path)
            }
            Role::Cleared(Clearance::Media) => base.has(path),
            Role::Fixture => true,
            Role::Cleared(_) | Role::Declarations | Role::Dependencies | Role::Manifest => false,
            Role::Test | Role::Setup | Role::Recipe => false,
        };
        asked.extend(is_doubtful.then_some(*path));
        asked.extend(aside.as_deref().filter(|_| *role == Role::Housekeeping));
    }
    let asked = Vec::from_iter(asked);
    let old = Vec::from_iter(asked.iter().copied().filter(|path| base.has(path)));
    let (then, now) = (uses(base, &old), uses(head, &asked));
    let is_reached = |aside: &&str| {
        now.by_tests.contains(aside)
            || reach.paths.iter().any(|path| format!("{path}/").starts_with(aside))
            || base.below(aside.trim_end_matches('/')).any(|path| Role::of(path) == Role::Test)
    };
    let reached = asked.iter().copied().filter(|path| path.ends_with('/')).filter(is_reached).collect();
    let settings = base.below(folder).filter(|path| folder_of(path) == folder && Role::of(path).is_setup());
    let mut said = settings.filter_map(|path| base.read(path)).chain(reach.words().map(Into::into));
    let runs_docs = said.any(|text| toolings().flat_map(|it| it.doc_runners).any(|word| text.contains(word)));
    let casting =
        Casting { base, head, reach, then, now, reached, runs_docs, checks_types: reach.checks_types() };
    named
        .iter()
        .map(|(path, (role, aside))| ((*path).to_owned(), casting.one(path, *role, aside.as_deref())))
        .collect()
}

/// A file keeps the role that it had, so that no change can lift a check out of the base checks.
fn first<'t>([base, head]: [&'t Tree<'t>; 2], path: &str) -> &'t Tree<'t> {
    if base.has(path) { base } else { head }
}

fn declares_tests(trees: [&Tree; 2], path: &str) -> bool {
    let source = first(trees, path).source(path);
    source.is_some_and(|source| !source.has_inline_tests() && !source.tests().is_empty())
}

/// Whether a document could be something that a program reads.
fn is_prompt(path: &str, is_aside: bool) -> bool {
    !is_aside
        && stem(path).contains(char::is_lowercase)
        && Clearance::of(&stem(path).to_uppercase()).is_none()
}

/// Whether a document lost or changed a line of an example, which a runner may execute.
fn lost_examples([base, head]: [&Tree; 2], path: &str) -> bool {
    let examples = |tree: &Tree| {
        let blocks = pattern!(r"(?ms)^ *```.*?^ *```|^ *>>> .*?(?:^\s*$|\z)");
        let text = tree.read(path);
        let lines =
            text.iter().flat_map(|text| blocks.find_iter(text)).flat_map(|block| block.as_str().lines());
        BTreeSet::from_iter(lines.map(|line| line.trim().to_owned()))
    };
    !examples(base).is_subset(&examples(head))
}

impl Casting<'_> {
    fn only_types(&self, path: &str) -> bool {
        let sides = [self.base, self.head].into_iter().filter(|tree| tree.has(path));
        sides
            .map(|tree| tree.source(path))
            .all(|it| it.is_some_and(|it| (it.language.syntax.only_types)(&it)))
    }

    fn one(&self, path: &str, role: Role, aside: Option<&str>) -> Cast {
        let Self { base, head, reach, now, .. } = self;
        let (trees, is_new) = ([*base, *head], !base.has(path));
        let (tree, used) = (first(trees, path), if is_new { now } else { &self.then });
        let (in_source, in_tests) = (used.by_source.contains(path), used.by_tests.contains(path));
        let is_reached = aside.is_some_and(|aside| self.reached.contains(aside));
        let is_read = is_reached || in_tests || reach.paths.contains(path);
        // A site that tests look into is the product, and so is any folder that source imports from.
        let is_product =
            aside.is_some_and(|it| now.by_source.contains(it) || is_reached && it.ends_with("website/"));
        let language = Language::of(path);
        let in_package = || {
            language
                .and_then(|it| (it.imports.submodule)(tree, folder_of(path)))
                .is_some_and(|it| tree.has(&it))
        };
        let (role, optional) = match role {
            Role::Support if reach.setup.contains(path) => (Role::Test, false),
            Role::Source | Role::Housekeeping | Role::Cleared(_) if reach.setup.contains(path) => {
                (Role::Recipe, false)
            }
            Role::Source if is_new && reach.shadows.contains(path) => (Role::Setup, false),
            // A new project in an old folder takes that folder's tests out of the build around it.
            Role::Dependencies
                if is_new
                    && is_project_file(path)
                    && path.contains('/')
                    && base.has_folder(folder_of(path)) =>
            {
                (Role::Setup, false)
            }
            Role::Setup if is_project_file(path) && path.contains('/') && in_package() => {
                (Role::Source, false)
            }
            Role::Housekeeping if is_product => (Role::of(&format!("-/{}", file_name(path))), false),
            Role::Housekeeping if now.by_source.contains(path) => (Role::Source, false),
            Role::Cleared(Clearance::Docs)
                if now.by_source.contains(path) && is_prompt(path, aside.is_some()) =>
            {
                (Role::Source, false)
            }
            Role::Cleared(Clearance::Docs)
                if (in_source || is_read || self.runs_docs) && lost_examples(trees, path) =>
            {
                (Role::Fixture, true)
            }
            Role::Cleared(Clearance::Media) if in_tests && !in_source => (Role::Fixture, true),
            Role::Support | Role::Fixture if in_source => (Role::Source, false),
            Role::Source if language.is_some_and(|it| (it.syntax.inline.is_test_module)(tree, path)) => {
                (Role::Support, false)
            }
            // The next three parse the file, and matter only to a command.
            Role::Source if reach.commands.is_empty() => (Role::Source, false),
            Role::Source if !in_source && !is_read && declares_tests(trees, path) => (Role::Test, false),
            Role::Source if self.only_types(path) && self.checks_types => (Role::Declarations, true),
            Role::Source if self.only_types(path) => (Role::Housekeeping, false),
            Role::Declarations if !self.checks_types => (Role::Housekeeping, false),
            Role::Housekeeping if is_read => match Role::of(file_name(path)) {
                plain if plain.is_setup() => (plain, true),
                _ if is_code(path) => (Role::Source, true),
                _ => (Role::Fixture, true),
            },
            role => (role, role == Role::Declarations || role.is_test() && aside.is_some() && !is_product),
        };
        let helps_tests = if is_code(path) { is_test_helper(path) } else { in_tests && !in_source };
        let imported = role == Role::Support && now.by_source.contains(path);
        Cast { role, optional, imported, helps_tests: helps_tests && !is_new && head.has(path) }
    }
}

#[cfg(test)]
mod tests {
    use proofrun_git::Side;

    use super::super::tree::Written;
    use super::*;

    const BASE: &[(&str, &str)] = &[
        (
            "app/main.py",
            "from app.tests.rules import limit\nopen('app/prompts/first.md')\nopen('config.json')",
        ),
        ("app/tests/rules.py", ""),
        ("app/prompts/first.md", ""),
        ("tests/helper.py", ""),
        ("tests/data/config.json", ""),
        ("tests/test_a.py", "run('examples/a.py')"),
        ("checks/price.py", "def test_price(): pass"),
        ("ci/all.sh", "pytest"),
        ("web/package.json", "{}"),
        ("web/types.ts", "export type A = 1"),
        ("stock/a.go", "package a"),
    ];

    #[test]
    fn the_command_and_the_imports_come_before_the_name() {
        for (path, text, role, optional) in [
            ("app/tests/rules.py", "a", Role::Source, false),
            ("app/prompts/first.md", "a", Role::Source, false),
            ("app/prompts/other.md", "a", Role::Cleared(Clearance::Docs), false),
            ("tests/helper.py", "a", Role::Support, false),
            ("tests/data/config.json", "1", Role::Fixture, false),
            ("checks/price.py", "", Role::Test, false),
            ("ci/all.sh", "true", Role::Recipe, false),
            ("examples/b.py", "a", Role::Source, true),
            ("benchmarks/b.py", "a", Role::Housekeeping, false),
            ("web/examples/a.js", "a", Role::Housekeeping, false),
            ("web/bench/a.js", "a", Role::Housekeeping, false),
            ("app/bench/a.py", "a", Role::Source, false),
            ("web/types.ts", "export type A = 2", Role::Housekeeping, false),
            ("web/types.ts", "export const a = 2", Role::Source, false),
            ("stock/go.mod", "module b", Role::Setup, false),
        ] {
            let change = Written(BASE, &[(path, text)]);
            let [base, head] = [Side::Base, Side::Head].map(|side| Tree::new(&change, side));
            let found = cast([&base, &head], &[path.into()], &Reach::of(&base, "sh ci/all.sh", ""), "")[path];
            assert_eq!((found.role, found.optional), (role, optional), "{path}");
        }
    }
}
