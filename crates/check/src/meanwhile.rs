//! Whose are the edits that appear while the command runs? They are the command's only if it makes
//! them in a copy too.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use proofrun_git::{Delta, Repo};
use proofrun_lang::toolings;

use crate::error::Result;
use crate::ignored::is_derived;
use crate::request::Request;

/// The working tree once a check is over.
pub struct Aftermath {
    /// The tree at the start, with what the command wrote.
    pub disk: String,
    /// The paths that somebody else edited, and the tree with their edits.
    pub foreign: Vec<String>,
    pub last: String,
    /// The head with the command's files, if they are to join the change before it is judged.
    pub(crate) adopted: Option<String>,
}

impl Aftermath {
    pub(crate) fn of(repo: &Repo, disk: String, adopted: Option<String>) -> Result<Self> {
        let last = repo.snapshot()?.tree;
        let foreign = beyond_caches(repo, repo.diff(&disk, &last)?)?.into_iter().map(|it| it.path).collect();
        Ok(Self { disk, foreign, last, adopted })
    }
}

/// Less the edits to caches. What is committed is no cache, unless it is bytecode beside its source.
pub fn beyond_caches(repo: &Repo, edits: Vec<Delta>) -> Result<Vec<Delta>> {
    let (mut derived, mut rest): (Vec<_>, Vec<_>) =
        edits.into_iter().partition(|it| is_derived(repo, &it.name));
    let is_bytecode =
        |path: &Path| toolings().flat_map(|it| it.beside).any(|name| path.iter().any(|it| it == *name));
    derived.retain(|edit| edit.base.is_some() && !is_bytecode(&edit.name));
    if !derived.is_empty() {
        let committed = BTreeMap::from_iter(repo.files(&repo.committed()?)?);
        rest.extend(derived.into_iter().filter(|edit| committed.contains_key(&edit.path)));
    }
    Ok(rest)
}

/// What one run in a copy edited. `None` if it ended otherwise than the verify run, and so tells nothing.
pub type Seen = Option<Vec<Delta>>;

/// `before`, with those edits since that the command made. `rehearse` gets the paths in question.
pub fn with_own_edits(
    request: &Request,
    before: &str,
    mut rehearse: impl FnMut(Vec<String>) -> Result<Seen>,
) -> Result<String> {
    let repo = request.repo;
    let after = repo.snapshot()?.tree;
    if after == before || request.options.no_controls {
        return Ok(after);
    }
    let litter = repo.diff(request.head, before)?.into_iter().filter(|delta| delta.base.is_none());
    let litter = BTreeSet::from_iter(litter.map(|delta| delta.name));
    let in_question = |mut edits: Vec<Delta>| {
        edits.retain(|edit| !litter.contains(&edit.name));
        beyond_caches(repo, edits)
    };
    let edits = in_question(repo.diff(before, &after)?)?;
    let paths = Vec::from_iter(edits.iter().map(|edit| edit.path.clone()));
    let rehearse = || rehearse(paths.clone())?.map(in_question).transpose();
    let foreign = if edits.is_empty() { edits } else { unexplained(edits, rehearse)? };
    Ok(repo.edited(&after, foreign.iter().map(|edit| (&edit.name, edit.base.as_ref())))?)
}

/// Those of `edits` that the command is not seen to make.
fn unexplained(mut edits: Vec<Delta>, mut rehearse: impl FnMut() -> Result<Seen>) -> Result<Vec<Delta>> {
    let by_name = |all: Vec<Delta>| BTreeMap::from_iter(all.into_iter().map(|it| (it.name.clone(), it)));
    let Some(mut first) = rehearse()?.map(by_name) else {
        // A new file that is taken for the command's is in no change, and `undo` leaves it too.
        edits.retain(|edit| edit.base.is_some());
        return Ok(edits);
    };
    let (mut foreign, mut unequal, mut unpaired) = (Vec::new(), Vec::new(), Vec::new());
    for edit in edits {
        match first.remove(&edit.name) {
            Some(twin) if edit.base.is_none() || twin.head == edit.head => {}
            Some(twin) => unequal.push((edit, twin.head)),
            None if edit.base.is_none() => unpaired.push(edit),
            None => foreign.push(edit),
        }
    }
    // A file whose name holds the time, or chance, has a twin whose name differs in its digits or is as long.
    let shapes: [fn(&Delta) -> String; 2] =
        [|it| it.path.replace(char::is_numeric, ""), |it| it.path.replace(char::is_alphanumeric, "x")];
    let mut spare = Vec::from_iter(first.into_values().filter(|it| it.base.is_none()));
    for shape in shapes {
        let mut twins = BTreeMap::<_, Vec<_>>::new();
        spare.into_iter().for_each(|it| twins.entry(shape(&it)).or_default().push(it));
        unpaired.retain(|edit| twins.get_mut(&shape(edit)).and_then(Vec::pop).is_none());
        spare = twins.into_values().flatten().collect();
    }
    foreign.extend(unpaired);
    // Content that differs between two copies says nothing about who else wrote the file.
    let second = if unequal.is_empty() { None } else { rehearse()?.map(by_name) };
    for (edit, once) in unequal {
        let again = second.as_ref().and_then(|second| second.get(&edit.name));
        foreign.extend(again.is_none_or(|again| again.head == once).then_some(edit));
    }
    Ok(foreign)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::wrote::tests::edits;

    #[test]
    fn an_edit_is_the_commands_only_if_a_copy_shows_it() {
        for (here, copies, foreign) in [
            ("a.py:1:2 notes.md::1 old.py:1:", &[Some("")][..], "a.py old.py notes.md"),
            ("a.py:1:2 report.xml::1", &[Some("a.py:1:2 report.xml::9")], ""),
            ("run-12.log::1 run-13.log::1 notes.md::1", &[Some("run-77.log::1")], "run-13.log notes.md"),
            ("a.py:1:3", &[Some("a.py:1:2"), Some("a.py:1:2")], "a.py"),
            ("stamp.txt:1:2", &[Some("stamp.txt:1:3"), Some("stamp.txt:1:4")], ""),
            ("tmp.aB3::1 test_new.py::1", &[Some("tmp.Zq7::1 _version.py::1")], "test_new.py"),
            ("a.py:1:3", &[Some("a.py:1:2"), None], "a.py"),
            ("a.py:1:2 report.xml::1", &[None], "a.py"),
        ] {
            let mut copies = copies.iter();
            let found = unexplained(edits(here), || Ok(copies.next().unwrap().map(edits))).unwrap();
            assert_eq!(Vec::from_iter(found.iter().map(|it| &*it.path)).join(" "), foreign, "{here}");
            assert_eq!(copies.len(), 0, "{here}");
        }
    }
}
