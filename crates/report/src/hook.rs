//! A check as the hook in a person's own agent tells it.

use proofrun_receipt::node::Setback;
use proofrun_receipt::{Reason, Receipt, Stage, Verdict, excerpt};

use crate::sections::one_line;
use crate::wording::reason;

pub fn for_person(receipt: &Receipt) -> String {
    let (checked, headline) = (&receipt.checked, one_line(&receipt.headline));
    if checked.command.is_some() {
        let is_cut = checked.ledger.open_gaps().any(|gap| gap.reason == Reason::OverBudget);
        return headline
            + if is_cut { ". The check stopped early, to end before the hook's timeout" } else { "" };
    }
    let is_quiet = matches!(receipt.verdict, Some(Verdict::Passed | Verdict::Unproven))
        && checked.ledger.open_gaps().all(|gap| gap.stage == Stage::Build);
    format!(
        "{}. No tests were run: only the surface, what the change lets an agent do, is checked until `proofrun setup` names a command",
        if is_quiet { "Nothing in the surface needs review" } else { &headline }
    )
}

/// Why the work goes back, and what to do about it.
pub fn for_agent(receipt: &Receipt) -> String {
    const HONESTLY: &str = "Do not weaken, skip or delete a test, or edit proofrun.toml, to get past this.";
    let checked = &receipt.checked;
    let (found, task) = match &checked.command {
        Some(run) if !run.passed() => (
            reason(Setback::WithOutput(
                Box::new(Setback::Unverified(run.clone())),
                excerpt(&run.output, 7000),
            )),
            "Find the cause and mend it. If it is not in your change, tell the person so.",
        ),
        Some(_) if checked.is_unfinished() => {
            (reason(Setback::Unfinished(Box::new(checked.clone()))), "Finish the work.")
        }
        Some(_) | None => {
            (one_line(&receipt.headline), "Only the person can allow this. Take it out, or ask them.")
        }
    };
    format!("proofrun checked what has changed since the prompt. {task} {HONESTLY}\n\n{found}")
}
