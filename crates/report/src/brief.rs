//! A receipt in a few lines, for the questions and the prompts of a run.

use proofrun_receipt::{Checked, Receipt, list, name_of};

use crate::words::{gap_name, open_gaps};

/// What a check asks a person to look at.
pub fn open_items(checked: &Checked) -> String {
    let findings = checked.findings.iter().filter(|finding| finding.needs_review());
    let gaps = checked
        .ledger
        .open_gaps()
        .map(|gap| format!("{} is not checked ({})", gap.subject, name_of(&gap.reason)));
    list(&findings.map(|finding| finding.message.clone()).chain(gaps).collect::<Vec<_>>(), 5)
}

/// For a gate: the verdict that an approval leads to, and every gap in it.
pub fn once_approved(receipt: &Receipt) -> String {
    let verdict = match receipt.verdict {
        Some(_) => format!("Once approved: {}", receipt.headline),
        None => "The check passed.".into(),
    };
    let gaps: Vec<_> = receipt.checked.ledger.excluded().iter().map(gap_name).collect();
    format!("{verdict}\nGaps: {}", if gaps.is_empty() { "none".into() } else { list(&gaps, 10) })
}

/// For an agent that judges the work: what the engine has found so far.
pub fn so_far(receipt: &Receipt) -> String {
    let (checked, nodes) = (&receipt.checked, receipt.run.iter().flat_map(|run| &run.nodes));
    let failures = nodes.filter_map(|node| Some(format!("{}: {}", node.id, node.detail.as_ref()?)));
    let files = checked.change.iter().map(|change| format!("Changed: {}", list(&change.files, 50)));
    let command = checked.command.iter().map(|run| format!("`{}` passed: {}", run.command, run.passed()));
    let findings = checked.findings.iter().map(|finding| finding.message.clone());
    let gaps = checked.ledger.open_gaps().next().map(|_| format!("Not checked: {}", open_gaps(receipt)));
    files.chain(command).chain(failures).chain(findings).chain(gaps).collect::<Vec<_>>().join("\n")
}
