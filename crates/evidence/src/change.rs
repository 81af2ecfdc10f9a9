//! A change split into its source and its checks, and the trees that can be made of the two.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use proofrun_git::{Delta, Entry};
use regex::Regex;

use crate::code::Code;
use crate::paths::{matches, parent};
use crate::reach::{Files, Reach};
use crate::role::Role;
use crate::tree::Tree;
use crate::{inline, manifest, pattern, signals};

/// A tree to run the command on.
#[derive(Default)]
pub struct Layout {
    /// Start from the base and not from the head.
    pub from_base: bool,
    pub files: BTreeMap<String, Version>,
}

#[derive(Clone)]
pub enum Version {
    /// What git holds; `None` removes the file.
    Stored(Option<Entry>),
    Text(String),
}

impl FromIterator<(String, Version)> for Layout {
    fn from_iter<I: IntoIterator<Item = (String, Version)>>(files: I) -> Self {
        Self { from_base: false, files: files.into_iter().collect() }
    }
}

pub struct File {
    pub path: String,
    pub role: Role,
    pub added: bool,
    pub deleted: bool,
    /// It lies in a folder that did not exist at base and has a build of its own.
    in_new_project: bool,
    /// Each side, where it exists and can be read.
    pub base: Option<Code>,
    pub head: Option<Code>,
    /// The file with its checks as they were at base, if those changed.
    pub old_checks: Option<Version>,
    /// The file with its source as it was at base, if that changed.
    pub old_source: Option<Version>,
}

pub struct Change {
    pub base: Tree,
    pub head: Tree,
    /// The changed files that no rule clears.
    pub files: Vec<File>,
    pub reach: Reach,
    /// Whether the scripts that the command reaches let more failures pass than they did.
    pub ignores_more_failures: bool,
    /// Every test that the changed files held at base, and hold at head, without its white space.
    pub old_tests: BTreeSet<String>,
    pub new_tests: BTreeSet<String>,
}

impl Change {
    /// Splits `deltas` as seen by `command`, which runs in `folder`.
    pub fn split(base: Tree, head: Tree, deltas: &[&Delta], command: &str, folder: &str) -> Self {
        let [mut reach, old] = [&head, &base].map(|tree| {
            let mut reach = Reach::default();
            reach.follow(tree, command, folder);
            reach
        });
        let ignores_more_failures = !old.setup.is_empty() && reach.leniency > old.leniency;
        reach.setup.extend(old.setup);
        let file = |delta: &&Delta| File {
            path: delta.path.clone(),
            role: role(delta, &reach),
            added: delta.base.is_none(),
            deleted: delta.head.is_none(),
            in_new_project: false,
            base: base.code(&delta.path),
            head: head.code(&delta.path),
            old_checks: None,
            old_source: None,
        };
        let mut files: Vec<_> = deltas.iter().map(file).collect();
        let old_tests = files.iter().flat_map(|file| essences(&file.base)).collect();
        let new_tests = files.iter().flat_map(|file| essences(&file.head)).collect();
        let mut change =
            Self { base, head, files: Vec::new(), reach, ignores_more_failures, old_tests, new_tests };
        let projects = change.new_projects(&files);
        for file in &mut files {
            change.divide(file);
            // Nothing at base can be run in place of a new project's checks, or of a new test file
            // that the command asks for by name or that inline tests have moved to.
            file.in_new_project = std::path::Path::new(&file.path)
                .ancestors()
                .any(|up| projects.contains(&*up.to_string_lossy()));
            let new_test = file.added && file.role.is_test();
            let took_inline_tests =
                file.path.ends_with(".rs") && !essences(&file.head).is_disjoint(&change.old_tests);
            if file.in_new_project || new_test && (took_inline_tests || change.reach.names(&file.path)) {
                file.old_checks = None;
            }
        }
        change.files = files;
        change
    }

    /// The folders that did not exist at base and have a build of their own.
    fn new_projects(&self, files: &[File]) -> BTreeSet<String> {
        let markers = files.iter().filter(|file| file.added && signals::row(&file.path).is_some());
        let folders = markers.map(|file| parent(&file.path));
        folders
            .filter(|folder| !folder.is_empty() && !self.base.has_folder(folder))
            .map(String::from)
            .collect()
    }

    fn divide(&self, file: &mut File) {
        let stored = Some(Version::Stored(self.base.files.get(&file.path).cloned()));
        let texts = || [&self.base, &self.head].map(|tree| tree.text(&file.path).unwrap_or_default());
        match file.role {
            Role::Cleared(_) | Role::Dependencies => {}
            Role::Manifest if file.deleted => file.old_checks = stored,
            Role::Manifest => {
                let [base, head] = texts();
                file.old_checks = match manifest::with_base_setup(&file.path, &base, &head) {
                    Some(merged) if merged == head => None,
                    Some(merged) if !merged.is_empty() => Some(Version::Text(merged)),
                    Some(_) => stored,
                    None => {
                        file.role = Role::Recipe;
                        stored
                    }
                };
            }
            Role::Recipe if !file.added && only_dependencies_differ(&file.path, &texts()) => {
                file.role = Role::Dependencies;
            }
            Role::Test | Role::Support | Role::Fixture | Role::Setup | Role::Recipe => {
                file.old_checks = stored
            }
            Role::Source => {
                file.old_source = stored;
                let Some(head) = file.head.as_ref().filter(|_| file.added || file.base.is_some()) else {
                    return;
                };
                let with_old_tests = inline::graft(head, file.base.as_ref());
                if with_old_tests == head.text {
                    return;
                }
                if !self.tests_only_moved(file) {
                    file.old_checks = Some(Version::Text(with_old_tests));
                }
                if let Some(base) = &file.base {
                    let with_new_tests = inline::graft(base, Some(head));
                    file.old_source = (with_new_tests != head.text).then_some(Version::Text(with_new_tests));
                }
            }
        }
    }

    /// Inline tests that followed their code to another file, word for word, can only build there.
    fn tests_only_moved(&self, file: &File) -> bool {
        let (old, new) = (essences(&file.base), essences(&file.head));
        let gained = new.difference(&old).any(|test| self.old_tests.contains(test));
        old.is_subset(&self.new_tests) && (gained || !old.is_subset(&new))
    }

    /// Head's source under base's tests and set-up.
    pub fn under_old_checks(&self) -> Layout {
        self.files.iter().filter_map(|file| Some((file.path.clone(), file.old_checks.clone()?))).collect()
    }

    /// Base's source under head's tests and set-up.
    pub fn with_old_source(&self) -> Layout {
        // A new project's manifest would not load without its source.
        let files = self.files.iter().filter(|file| !file.in_new_project);
        files.filter_map(|file| Some((file.path.clone(), file.old_source.clone()?))).collect()
    }

    pub fn setup_changed(&self) -> bool {
        self.files.iter().any(|file| file.is_setup() && file.old_checks.is_some())
    }
}

impl File {
    pub fn is_setup(&self) -> bool {
        matches!(self.role, Role::Manifest | Role::Setup | Role::Recipe)
    }
}

fn role(delta: &Delta, reach: &Reach) -> Role {
    match Role::of(&delta.path) {
        Role::Source if reach.setup.contains(&delta.path) => Role::Recipe,
        Role::Source if delta.base.is_none() && reach.shadows.contains(&delta.path) => Role::Setup,
        Role::Support if reach.setup.contains(&delta.path) => Role::Test,
        role => role,
    }
}

fn essences(code: &Option<Code>) -> BTreeSet<String> {
    code.iter().flat_map(|code| code.tests().into_iter().map(|test| test.essence(code))).collect()
}

/// Whether a recipe that also lists dependencies changed in nothing else.
fn only_dependencies_differ(path: &str, texts: &[String; 2]) -> bool {
    static DEPENDENCY: LazyLock<Regex> = LazyLock::new(|| {
        pattern(concat!(
            r"^\s*(</?(dependenc\w+|groupId|artifactId|version|scope|ItemGroup|PackageReference)\b.*",
            r#"|\w*(mplementation|api|Only)\b.*|\{:\w+, ".*|"[\w.-]+/[\w.-]+": "[\^~\d].*)?$"#
        ))
    });
    static REQUIREMENT: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r#"^\s*((\w+_requires?|extras_require|version)\s*=.*|["'][\w.-]+[^"'(]*["'],?|[\]}],?)?\s*$"#)
    });
    let listing = if matches("setup.py", path) { &REQUIREMENT } else { &DEPENDENCY };
    let [old, new] = [0, 1].map(|side| texts[side].lines().filter(|line| !listing.is_match(line)));
    matches("setup.py pom.xml *.gradle *.gradle.kts *proj mix.exs composer.json", path) && old.eq(new)
}
