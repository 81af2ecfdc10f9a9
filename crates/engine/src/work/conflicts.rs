//! The conflicts of a merge with the branch's tip, and which of them are still open.
//!
//! git forgets a conflict as soon as its file is added, so they are told from the files themselves.

use std::collections::{BTreeMap, BTreeSet};

use proofrun_check::is_lock_file;
use proofrun_git::{Entry, Mode, Repo};
use proofrun_graph::Cause;
use proofrun_receipt::node::Setback;
use proofrun_receipt::{Fact, Finding, Location, Rule, RunFact};
use proofrun_report::reason;
use proofrun_run::{Conflict, Ending};

use super::ending::judged;
use super::task::{Done, Task};

#[derive(Default)]
pub(super) struct Open {
    /// The files that hold a marker.
    pub marked: Vec<String>,
    /// Those that hold none, and are as the merge left them.
    pub whole: Vec<String>,
}

/// How many lines could be git's markers. A heading may be underlined with just such a row.
fn lookalikes(text: &str) -> usize {
    let is_one = |line: &&str| {
        let Some(sign) = line.chars().next().filter(|sign| "<|=>".contains(*sign)) else { return false };
        let rest = line.trim_start_matches(sign);
        match (sign, line.len() - rest.len()) {
            ('=', width) => width == 7 && rest.trim().is_empty(),
            (_, width) => width >= 7 && (rest.is_empty() || rest.starts_with(' ')),
        }
    };
    text.trim_start_matches('\u{feff}').lines().filter(is_one).count()
}

/// The entry and the text of each of `paths` that `tree` has.
pub(super) fn read(repo: &Repo, tree: &str, paths: &[String]) -> Done<BTreeMap<String, (Entry, String)>> {
    let (mut blobs, mut found, paths) = (repo.blobs()?, BTreeMap::new(), BTreeSet::from_iter(paths));
    for (path, entry) in repo.files(tree)?.into_iter().filter(|(path, _)| paths.contains(path)) {
        let bytes = if entry.mode == Mode::Submodule { Vec::new() } else { blobs.read(&entry.id)? };
        found.insert(path, (entry, String::from_utf8_lossy(&bytes).into_owned()));
    }
    Ok(found)
}

/// The `merged` tree, and its conflicts in `paths`. If a command `regenerates` lock files, one in conflict
/// is the tip's, since no tool reads one with markers.
pub(super) fn note(
    repo: &Repo,
    merged: &str,
    paths: &[String],
    [base, tip, work]: [&str; 3],
    regenerates: bool,
) -> Done<(String, Vec<Conflict>)> {
    let (base, tip, work) = (read(repo, base, paths)?, read(repo, tip, paths)?, read(repo, work, paths)?);
    let locks = tip.iter().filter(|(path, _)| regenerates && is_lock_file(path));
    let locks = Vec::from_iter(locks.map(|(path, (entry, _))| (std::path::PathBuf::from(path), entry)));
    let tree = repo.edited(merged, locks.iter().map(|(path, entry)| (path, Some(*entry))))?;
    let left = read(repo, &tree, paths)?;
    let conflict = |path: &String| {
        let [base, tip, work] =
            [&base, &tip, &work].map(|side| side.get(path).map_or(0, |it| lookalikes(&it.1)));
        let lookalikes = (tip + work).saturating_sub(base).max(tip).max(work);
        Conflict { path: path.clone(), left: left.get(path).map(|it| it.0.id.clone()), lookalikes }
    };
    Ok((tree, paths.iter().map(conflict).collect()))
}

impl Task<'_> {
    pub(super) fn open_conflicts(&self, repo: &Repo, tree: &str) -> Done<Open> {
        let mut open = Open::default();
        let Some(placement) = self.order.course.placement.as_ref().filter(|it| !it.conflicts.is_empty())
        else {
            return Ok(open);
        };
        // A file may have been moved, markers and all.
        let edited = repo.diff(&placement.commit, tree)?.into_iter().map(|delta| delta.path);
        let paths = Vec::from_iter(placement.conflicts.iter().map(|it| it.path.clone()).chain(edited));
        let now = read(repo, tree, &paths)?;
        for (path, (_, text)) in &now {
            let conflict = placement.conflicts.iter().find(|it| it.path == *path);
            // A formatter may have bent a marker out of shape, and leaves its label.
            if placement.labels.iter().any(|label| text.contains(label))
                || conflict.is_some_and(|it| lookalikes(text) > it.lookalikes)
            {
                open.marked.push(path.clone());
            }
        }
        let is_as_left = |it: &&Conflict| now.get(&it.path).map(|(entry, _)| &entry.id) == it.left.as_ref();
        let whole = placement.conflicts.iter().filter(is_as_left).map(|it| it.path.clone());
        open.whole = whole.filter(|path| !open.marked.contains(path)).collect();
        Ok(open)
    }

    /// The check's ending, if an agent has to resolve something first. No approval gets past a marker.
    pub(super) fn for_the_agent(&self, Open { marked, whole }: &Open) -> Done<Option<Ending>> {
        if marked.is_empty() && (whole.is_empty() || self.order.course.has_seen_conflicts) {
            return Ok(None);
        }
        let why = Setback::Conflicts {
            branch: self.target()?.into(),
            marked: marked.clone(),
            whole: whole.clone(),
        };
        Ok(Some(judged(Cause::VerifyFailed, why.clone(), reason(Setback::ToResolve(Box::new(why))))))
    }
}

impl Open {
    /// To keep one side may be right, and is a person's to say.
    pub fn findings(&self) -> impl Iterator<Item = Finding<Fact>> {
        self.whole.iter().map(|file| {
            let fact = RunFact::ConflictLeft { file: file.clone() };
            Finding::new(Rule::LandingDropsWork, file, fact).at(Location::file(file))
        })
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_row_of_a_marker_counts_and_a_longer_rule_does_not() {
        let text = "\u{feff}<<<<<<< a\r\nx\r\n||||||| b\r\n=======\r\n>>>>>>>\r\n==========\r\n>>> x\r\n";
        assert_eq!(super::lookalikes(text), 4);
    }
}
