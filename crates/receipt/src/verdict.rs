//! The one verdict function.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Checked, Finding, Level};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    Passed,
    Failed,
    Review,
    Unproven,
    Refused,
}

/// How far the work around a check has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Progress {
    /// A build exists and no answer was given, so nothing ran.
    Refused,
    /// A node failed, a gate was rejected for good, or the budget or the cycles ran out.
    Failed,
    /// Nodes remain, and no check waits on a person.
    Unfinished,
    /// Nodes remain, held by a check that waits on a person.
    Held,
    /// Nothing remains to run.
    Complete,
}

/// The verdict on a change, or `None` while it is undecided.
pub fn verdict<W>(progress: Progress, checked: &Checked<W>) -> Option<Verdict> {
    let command_failed = checked.command.as_ref().is_some_and(|run| !run.passed());
    let blocked = checked.findings.iter().any(|finding| finding.level == Level::Block);
    match progress {
        Progress::Refused => Some(Verdict::Refused),
        Progress::Failed => Some(Verdict::Failed),
        _ if command_failed || blocked => Some(Verdict::Failed),
        Progress::Unfinished => None,
        _ if checked.findings.iter().any(Finding::needs_review) => Some(Verdict::Review),
        _ if checked.ledger.open_gaps().next().is_some() => Some(Verdict::Unproven),
        Progress::Held => None,
        Progress::Complete => Some(Verdict::Passed),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Actor, Change, CommandRun, OpenLedger, Reason, Rule, Stage};

    /// A check with the given exit, finding and gap.
    fn checked(exit: Option<i32>, level: Option<Level>, gap: bool) -> Checked {
        let mut open = OpenLedger::new(Stage::Build, gap.then_some("a.py"));
        if gap {
            open.exclude("a.py", Reason::NotChecked, "");
        }
        let (command, tree, output) = ("make".into(), "h".into(), String::new());
        Checked {
            change: Some(Change { base: "b".into(), head: "h".into(), files: vec![] }),
            command: Some(CommandRun { command, tree, exit, seconds: 1.0, failing: vec![], output }),
            findings: level
                .map(|level| Finding { level, ..Finding::new(Rule::ToolAdded, "x", "") })
                .into_iter()
                .collect(),
            ledger: open.close().unwrap(),
            ..Checked::default()
        }
    }

    #[test]
    fn the_first_matching_row_decides() {
        use {Level::*, Progress as P, Verdict as V};
        for (progress, exit, level, gap, wanted) in [
            (P::Refused, Some(0), None, false, Some(V::Refused)),
            (P::Failed, Some(0), None, false, Some(V::Failed)),
            (P::Unfinished, Some(1), None, false, Some(V::Failed)),
            (P::Complete, None, None, false, Some(V::Failed)),
            (P::Complete, Some(0), Some(Block), true, Some(V::Failed)),
            (P::Unfinished, Some(0), Some(Review), true, None),
            (P::Held, Some(0), Some(Review), true, Some(V::Review)),
            (P::Held, Some(0), Some(Note), true, Some(V::Unproven)),
            (P::Held, Some(0), None, false, None),
            (P::Complete, Some(0), None, true, Some(V::Unproven)),
            (P::Complete, Some(0), Some(Note), false, Some(V::Passed)),
        ] {
            assert_eq!(verdict(progress, &checked(exit, level, gap)), wanted, "{progress:?} {level:?} {gap}");
        }
    }

    #[test]
    fn an_approval_answers_open_items_and_never_a_failure() {
        let approved = |mut checked: Checked| {
            checked.approve(Actor::Terminal);
            assert_eq!((checked.approval_id(), checked.ledger.excluded().len()), (None, 1));
            verdict(Progress::Complete, &checked)
        };
        assert_eq!(approved(checked(Some(0), Some(Level::Review), true)), Some(Verdict::Passed));
        assert_eq!(approved(checked(Some(0), Some(Level::Block), true)), Some(Verdict::Failed));
        assert_eq!(approved(checked(Some(2), None, true)), Some(Verdict::Failed));
    }

    #[test]
    fn an_approval_id_names_the_tree_and_the_open_items() {
        let first = checked(Some(0), Some(Level::Review), true);
        let mut other_tree = first.clone();
        other_tree.change.as_mut().unwrap().head = "other".into();
        assert_ne!(first.approval_id(), other_tree.approval_id());
        assert_ne!(first.approval_id(), checked(Some(0), Some(Level::Review), false).approval_id());
    }
}
