//! What an agent's repair on the tip has dropped, of the run's own work or of what had landed meanwhile.
//!
//! Both sides had passed, and the easiest way to make them pass together is to take one out.

use std::collections::BTreeSet;

use proofrun_check::is_lock_file;
use proofrun_git::Repo;
use proofrun_receipt::{Fact, Finding, Location, Rule, RunFact};

use super::conflicts::read;
use super::task::{Done, Task};

fn words(text: Option<&str>) -> BTreeSet<&str> {
    text.iter()
        .flat_map(|text| text.split(|c: char| !c.is_alphanumeric() && c != '_'))
        .filter(|word| !word.is_empty())
        .collect()
}

/// Whether `now` has nothing of what `side` did to a file that was `base`, and that the `other` side may have
/// changed too. Words are compared, since a resolution joins two lines into one. `elsewhere` are those of the
/// change's other files, to which the edit may have moved.
fn is_dropped([base, side, other, now]: [Option<&str>; 4], elsewhere: &BTreeSet<&str>) -> bool {
    let known = &words(base) | &words(other);
    let (own, kept) = (&words(side) - &known, &words(now) - &known);
    match own.is_empty() {
        true => side != base && side != other && now == other,
        // A new word is something written in its place.
        false => kept.is_empty() && !own.is_subset(elsewhere),
    }
}

impl Task<'_> {
    /// For the change from `tip` to `head`, less the files in `named`, which have a finding already.
    pub(super) fn dropped(
        &self,
        repo: &Repo,
        [tip, head]: [&str; 2],
        named: &[String],
    ) -> Done<Vec<Finding<Fact>>> {
        let course = &self.order.course;
        let Some(passed) =
            course.passed.as_ref().and_then(|it| it.change.as_ref()).filter(|_| course.is_reworked)
        else {
            return Ok(Vec::new());
        };
        let changed = repo.diff(tip, head)?.into_iter().map(|delta| delta.path);
        let paths = Vec::from_iter(BTreeSet::from_iter(changed.chain(passed.files.iter().cloned())));
        let [base, ours, theirs, now] =
            [&passed.base, &passed.head, tip, head].map(|tree| read(repo, tree, &paths));
        let trees = [base?, ours?, theirs?, now?];
        let text = |tree: usize, path: &String| trees[tree].get(path).map(|(_, text)| &**text);
        // Only what the repair wrote can be where something went.
        let written = paths
            .iter()
            .flat_map(|path| &words(text(3, path)) - &(&words(text(1, path)) | &words(text(2, path))));
        let (written, mut findings) = (BTreeSet::from_iter(written), Vec::new());
        for file in paths.iter().filter(|path| !named.contains(path) && !is_lock_file(path)) {
            let [base, ours, theirs, now] = [0, 1, 2, 3].map(|tree| text(tree, file));
            let is_own = is_dropped([base, ours, theirs, now], &written);
            if is_own || is_dropped([base, theirs, ours, now], &written) {
                let fact = RunFact::DroppedOnTip { file: file.clone(), is_own };
                findings.push(Finding::new(Rule::LandingDropsWork, file, fact).at(Location::file(file)));
            }
        }
        Ok(findings)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_edit_is_dropped_only_if_it_is_neither_kept_nor_replaced_nor_moved() {
        for (files, elsewhere, wanted) in [
            ("[a]|[a, b]|[a, c]|[a, c, b]", "", false),
            ("[a]|[a, b]|[a, c]|[a, c]", "", true),
            ("[a]|[a, b]|[a, c]|[c, a]", "", true),
            ("n = 1|n = 2|n = 1|n = 3", "", false),
            ("-|def f|-|-", "def g", true),
            ("-|def f|-|-", "def f g", false),
            ("a b|a|a b|a b", "", true),
            ("a b|-|a b c|a b c", "", true),
            ("a|a b|a b|a b", "", false),
            ("a|a|a b|a b", "", false),
        ] {
            let sides = Vec::from_iter(files.split('|').map(|text| Some(text).filter(|it| *it != "-")));
            assert_eq!(is_dropped(sides.try_into().unwrap(), &words(Some(elsewhere))), wanted, "{files}");
        }
    }
}
