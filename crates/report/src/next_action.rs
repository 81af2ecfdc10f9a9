//! What to do next, in a line that ends with the command to type.

use proofrun_receipt::{Gap, Level, Next, Parent, Reason, Receipt, Verdict, WaitKind, shell_word};

use crate::words::open_gaps;

const OPT_OUT: &str = "--accept-no-build-evidence";

/// `id` is how a command names the run.
pub(crate) fn next_action(receipt: &Receipt, next: &Next, id: &str) -> String {
    let guess = |suggestion: &Option<String>| shell_word(suggestion.as_deref().unwrap_or("CMD")).into_owned();
    match next {
        Next::Choose { suggestion } => format!(
            "Nothing was spent; a person, not an agent, chooses between `proofrun setup`, {OPT_OUT} and a \
             command such as: --verify-cmd {}",
            guess(suggestion)
        ),
        Next::Recheck { again, suggestion, parent } => recheck(receipt, again, &guess(suggestion), parent),
        Next::Nothing => "This run's edits were undone; nothing is left to do.".into(),
        Next::Answer { node, kind, approve } => {
            let reject =
                format!("or send it back with --reject {node} --note TEXT in place of --approve {node}");
            match kind {
                WaitKind::Checkpoint => {
                    format!("Answer the agent's question: {approve} --note 'YOUR ANSWER'")
                }
                WaitKind::Review if receipt.verdict == Some(Verdict::Unproven) => {
                    let (gaps, ask) =
                        (open_gaps(receipt), ask_the_server(receipt, "`proofrun setup --tools-cmd CMD`"));
                    format!("{ask}Nothing checked {gaps}; to accept that ({reject}): {approve}")
                }
                WaitKind::Review => {
                    format!("Read `proofrun show {id} --diff`; if it is intended ({reject}): {approve}")
                }
                WaitKind::Gate | WaitKind::Limit | WaitKind::Later(_) => {
                    format!("To go on (or use --reject {node} --note TEXT): {approve}")
                }
            }
        }
        Next::Follow => format!("Follow it with: proofrun watch {id}"),
        Next::LookAgain => format!("The fleet has it in hand; see how it stands with: proofrun show {id}"),
        Next::Sleep { resume } => format!("Sleep through the usage limit and go on with: {resume}"),
        Next::Retry { read, can_undo, can_mend, resume } => {
            let read = read
                .as_ref()
                .map_or("You can".into(), |node| format!("Read `proofrun show {id} {node}`, then"));
            let undo = format!("take the edits back with `proofrun undo {id}`, or ");
            let undo = if *can_undo { &undo } else { "" };
            let mend = if *can_mend { "mend it yourself and " } else { "" };
            format!("{read} {undo}{mend}try again with: {resume}")
        }
        Next::Land { put_off: Some(why), land } => format!("It has not landed: {why}. Then: {land}"),
        Next::Land { put_off: None, land } => {
            format!("Read the change with `proofrun show {id} --diff`, and land it with: {land}")
        }
        Next::Unamended { read, land } => format!(
            "The amendment changed nothing; `proofrun show {id} {}` may say why{}",
            read.as_deref().unwrap_or("NODE"),
            String::from_iter(land.iter().map(|land| format!(". To land it all the same: {land}")))
        ),
        Next::MendBranch { branch, land } => {
            format!(
                "{} fails without this change too; mend that, then: {land}",
                branch.as_deref().unwrap_or("The branch")
            )
        }
        Next::ReadChange => format!("Read the change with: proofrun show {id} --diff"),
        Next::ReadOutput => format!("Read a node's output with: proofrun show {id} NODE"),
        Next::GoOn { resume } => format!("Go on with: {resume}"),
    }
}

fn recheck(receipt: &Receipt, again: &str, guess: &str, parent: &Parent) -> String {
    let (checked, gaps) = (&receipt.checked, open_gaps(receipt));
    let open = |reason| checked.ledger.open_gaps().any(|gap| gap.reason == reason);
    let declarable =
        checked.findings.iter().any(|found| found.remedy.is_some() && found.level == Level::Block);
    let approve = format!("{again} --approve {}", receipt.approval.as_deref().unwrap_or_default());
    let ask = ask_the_server(receipt, "--tools-cmd CMD");
    match receipt.verdict {
        Some(Verdict::Passed) => "Nothing is open; the change is ready to merge.".into(),
        Some(Verdict::Review) if gaps.is_empty() => {
            format!("Read the findings; if they are intended, run: {approve}")
        }
        Some(Verdict::Review) => {
            format!("{ask}Read the findings and {gaps}; to accept them all, run: {approve}")
        }
        Some(Verdict::Unproven) if open(Reason::NoCommand) => {
            format!("No command checked {gaps}; opt out with {OPT_OUT}, or run: {again} --verify-cmd {guess}")
        }
        Some(Verdict::Unproven) if open(Reason::NoChange) => {
            format!("Nothing differs from the base (no-change){}", for_the_last_commit(parent))
        }
        Some(Verdict::Unproven) => format!("{ask}Close {gaps}, or accept that with: {approve}"),
        Some(Verdict::Failed) if declarable => {
            format!("Declare the controls shown, or take the tool out, then run: {again}")
        }
        Some(Verdict::Failed | Verdict::Refused) | None => format!("Fix what failed, then run: {again}"),
    }
}

/// A first sentence, if a server's own list may close a gap and none was asked for. `how` would ask.
fn ask_the_server(receipt: &Receipt, how: &str) -> String {
    let is_unread = |gap: &Gap| [Reason::UnresolvedName, Reason::UnsupportedLanguage].contains(&gap.reason);
    match receipt.checked.asked.is_none() && receipt.checked.ledger.open_gaps().any(is_unread) {
        true => format!("If the unread tools are an MCP server's, have it list them with {how}. "),
        false => String::new(),
    }
}

fn for_the_last_commit(parent: &Parent) -> String {
    match parent {
        Parent::Here(name) => format!("; for the last commit, add: --base {name}"),
        Parent::Unfetched(name) => format!(
            "; for the last commit of this shallow clone, run `git fetch --deepen=1`, then add: --base {name}"
        ),
        Parent::Absent => ", and there is no earlier commit; edit something, then check again.".into(),
    }
}
