//! What a shipped change says of itself. The agents' words are quoted, and never mixed with ours.

use proofrun_receipt::{Receipt, Remarks, clip, list, plain};

use crate::markdown::{escaped, quoted, section};
use crate::sections::{CAVEATS, one_line, sections};
use crate::words::gap_name;

const WIDTH: usize = 72;

/// The agents' title as it stands, or else the start of the goal.
pub fn subject(goal: &str, remarks: &Remarks) -> String {
    let first = || clip(plain(goal).trim().lines().next().unwrap_or("proofrun"), WIDTH).into_owned();
    remarks.title.clone().unwrap_or_else(first)
}

/// `receipt` is there once the change has been judged. `source` names the run.
pub fn commit_message(goal: &str, remarks: &Remarks, receipt: Option<&Receipt>, source: &str) -> String {
    // Quoted lines cannot be read as trailers, nor as the end of the message.
    let quote = |text: &str| {
        let lines = textwrap::wrap(text, textwrap::Options::new(WIDTH - 2).break_words(false));
        lines.iter().map(|line| format!("\n> {line}").trim_end().to_owned()).collect::<String>()
    };
    let mut parts = vec![subject(goal, remarks)];
    let goal = plain(&clip(goal.trim(), 4000));
    parts.extend((goal != parts[0]).then(|| format!("The goal:{}", quote(&goal))));
    let said = Vec::from_iter(said(remarks).map(|text| quote(&text)));
    parts.extend((!said.is_empty()).then(|| format!("In the agent's own words:{}", said.join("\n>"))));
    if let Some(receipt) = receipt {
        let gaps = Vec::from_iter(receipt.checked.ledger.excluded().iter().map(gap_name));
        let gaps = (!gaps.is_empty()).then(|| format!("Not checked: {}", list(&gaps, 10)));
        parts.extend(
            [receipt.headline.clone()]
                .into_iter()
                .chain(gaps)
                .map(|it| textwrap::fill(&one_line(&it), WIDTH)),
        );
    }
    parts.push(source.to_owned());
    parts.join("\n\n")
}

fn said(remarks: &Remarks) -> impl Iterator<Item = String> {
    remarks.summary.iter().cloned().chain(remarks.caveats.iter().map(|caveat| format!("Caveat: {caveat}")))
}

/// The description of a pull request: what and why, the evidence, and what was not checked.
pub fn pull_request(goal: &str, remarks: &Remarks, receipt: &Receipt, issue: Option<u64>) -> String {
    let closes = String::from_iter(issue.map(|number| format!("Closes #{number}.\n\n")));
    let mut out = format!("## What and why\n\n{closes}The goal:\n\n{}", quoted(goal));
    let said = Vec::from_iter(said(remarks).take(20).map(|text| quoted(&text)));
    if !said.is_empty() {
        out += &format!("\nIn the agent's own words, which nothing has checked:\n\n{}", said.join(">\n"));
    }
    let mut sections = sections(receipt);
    sections.retain(|it| ![CAVEATS, "Nodes", "Branches", "Ledger", "Waiting", "Cost"].contains(&it.label));
    let (unchecked, evidence): (Vec<_>, Vec<_>) = sections
        .iter()
        .partition(|it| ["Unnoticed", "Not checked", "Accepted", "Cleared"].contains(&it.label));
    out += &format!("\n## Evidence\n\n{}\n", escaped(&one_line(&receipt.headline)));
    out.extend(evidence.into_iter().map(section));
    out += "\n## What was not checked\n";
    out += if unchecked.is_empty() { "\nEvery changed file is accounted for, with no gap.\n" } else { "" };
    out.extend(unchecked.into_iter().map(section));
    out.extend(
        receipt
            .run
            .iter()
            .map(|run| format!("\nproofrun run `{}`, cost {}\n", run.id, escaped(&crate::cost(run)))),
    );
    out
}
