//! The tools of one project: a folder with a manifest, less the projects inside it.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::sync::Arc;

use globset::GlobSet;
use proofrun_lang::paths::{ancestors, extension, file_name, folder_of};
use proofrun_lang::{is_project_file, is_vendored};

use crate::account::{Account, Unread};
use crate::snapshot::{EntryKind, Snapshot};
use crate::tool::Tool;
use crate::{classify, reading, signs, source, trust};

/// The folders that hold a project. The root always counts as one.
pub struct Projects<'s> {
    folders: HashSet<&'s str>,
}

impl<'s> Projects<'s> {
    pub fn of(snapshots: &[&'s Snapshot]) -> Self {
        let manifests = snapshots.iter().flat_map(|snapshot| {
            let paths = snapshot.entries().iter().map(|entry| entry.path.as_str());
            paths.filter(|path| is_project_file(path) && !is_vendored(path) && !snapshot.is_test(path))
        });
        // A build may leave a manifest of its own in its output.
        let is_output = |folder: &&str| folder.split('/').any(|part| matches!(part, "dist" | "build"));
        Self { folders: manifests.map(folder_of).filter(|folder| !is_output(folder)).collect() }
    }

    /// The nearest project around `path`, unless it is in none.
    pub fn around<'p>(&self, path: &'p str) -> Option<&'p str> {
        ancestors(path).find(|folder| self.folders.contains(folder))
    }

    pub fn folders(&self) -> impl Iterator<Item = &'s str> {
        self.folders.iter().copied()
    }

    /// The paths of a project that lie under `region`.
    pub fn members(&self, snapshot: &'s Snapshot, project: &str, region: &str) -> Vec<&'s str> {
        let files = snapshot.under(region).iter().filter(|entry| entry.kind == EntryKind::File);
        files
            .map(|entry| entry.path.as_str())
            .filter(|path| self.around(path).unwrap_or_default() == project)
            .collect()
    }
}

/// Whether a file that a change leaves alone is searched for tools.
pub fn is_searched(snapshot: &Snapshot, path: &str) -> bool {
    let is_data =
        matches!(extension(path).as_str(), "json" | "jsonc" | "jsonl" | "yaml" | "yml" | "snap" | "golden");
    let is_own_code = || {
        classify::language(path).is_some()
            && !snapshot.is_test(path)
            && classify::cleared_by_name(path).is_none()
    };
    (is_data || is_own_code()) && !is_vendored(path)
}

#[derive(Default)]
pub struct Surface {
    pub tools: Vec<Tool>,
    /// Registrations that could not be read.
    pub unresolved: Vec<Unread>,
    /// A server with no tool. It is no gap of a change, but an empty listing should say so.
    pub bare_server: Option<Unread>,
    /// How each data file that was parsed for its tools fared.
    pub accounts: BTreeMap<String, Account>,
    /// The files that were evaluated, and what each imports.
    imports: BTreeMap<String, BTreeSet<String>>,
    /// The text of the files that use an SDK.
    users: Vec<Arc<str>>,
}

impl Surface {
    /// Reads the tools of `paths`, which belong to one project.
    pub fn read(snapshot: &Snapshot, paths: &[&str], sources: &GlobSet) -> Self {
        let mut surface = Self::default();
        let (mut code, mut others): (Vec<&str>, _) =
            paths.iter().partition(|path| classify::language(path).is_some());
        code.retain(|path| is_searched(snapshot, path));
        others.retain(|path| trust::host_of(path).is_none());
        snapshot.read_all(code.iter().chain(&others).copied());
        let texts = code.into_iter().filter_map(|path| Some((path, snapshot.text(path).ok()?)));
        let (mut languages, mut roots) = (HashSet::new(), Vec::new());
        for (path, text) in texts {
            let shows_signs = signs::source_shows_signs(&text);
            if shows_signs || signs::mentions_tools(&text) {
                roots.push(path.to_owned());
            }
            if shows_signs {
                languages.insert(classify::language(path));
                surface.users.push(text);
            }
        }
        roots.retain(|path| languages.contains(&classify::language(path)));
        let resolved = source::resolve(snapshot, &roots);
        (surface.tools, surface.unresolved, surface.imports) =
            (resolved.tools, resolved.unresolved, resolved.imports);
        surface.bare_server = resolved.bare_server;
        for path in surface.imports.keys() {
            let damage = snapshot.text(path).ok().and_then(|text| reading::damage(snapshot, path, &text));
            surface.unresolved.extend(damage);
        }

        for path in others {
            let is_used = || surface.uses(path, sources);
            let may_hold_tools =
                |text: Arc<str>| signs::shows_schema(&text) || (signs::shows_openapi(&text) && is_used());
            if snapshot.text(path).is_ok_and(may_hold_tools) {
                let reading = reading::read(snapshot, path, &is_used);
                surface.tools.extend(reading.tools);
                surface.accounts.insert(path.to_owned(), reading.account);
            }
        }
        surface
    }

    /// Whether the policy lists `path`, or code that has to do with tools imports or names it.
    pub fn uses(&self, path: &str, sources: &GlobSet) -> bool {
        sources.is_match(path)
            || match classify::language(path) {
                Some(_) => self.imports.contains_key(path),
                None => self.users.iter().any(|text| text.contains(file_name(path))),
            }
    }

    /// Whether any code here has to do with tools.
    pub fn has_code(&self) -> bool {
        !self.users.is_empty()
    }

    /// `path` and everything that it imports, directly or not.
    pub fn reach<'a>(&'a self, path: &'a str) -> HashSet<&'a str> {
        let (mut reached, mut pending) = (HashSet::new(), vec![path]);
        while let Some(path) = pending.pop() {
            if reached.insert(path) {
                pending.extend(self.imports.get(path).into_iter().flatten().map(String::as_str));
            }
        }
        reached
    }
}
