//! What a check left open, as work for an agent.

use proofrun_receipt::node::Setback;
use proofrun_receipt::{Checked, count, name_of};

use super::mutants;

const MOST: usize = 30;

/// Its first line stands by itself, for a line of progress.
pub fn unfinished(checked: &Checked) -> String {
    let findings = checked.findings.iter().filter(|finding| finding.needs_review()).map(|finding| {
        let place = finding.source_ref.as_ref().map_or(String::new(), |place| format!("{place}: "));
        format!("- {place}{} [{}]\n", finding.message, finding.rule)
    });
    let gaps = checked.closable_gaps().map(|gap| {
        let place = gap.source_ref.as_ref().map_or_else(|| gap.subject.clone(), ToString::to_string);
        format!(
            "- {place}: {} [{}]\n",
            gap.detail.as_deref().unwrap_or("nothing checks it"),
            name_of(&gap.reason)
        )
    });
    let open = Vec::from_iter(findings.chain(gaps));
    let mut text = format!("The command passes, with {} left open\n\n", count(open.len(), "thing"));
    text.extend(open.into_iter().take(MOST));
    let survivors = checked.evidence.as_ref().map_or(&[][..], |evidence| &evidence.survivors);
    if !survivors.is_empty() {
        text += "\nEach of these wrong versions of the code was tried, and the tests still passed:\n\n";
        let line = |it| format!("{}  ({})\n", mutants::edit(it), mutants::hint(it));
        text.extend(survivors.iter().take(MOST).map(|it| format!("- {}  {}", it.source_ref, line(it))));
        text += "\nAdd or strengthen tests so that they would fail, by asserting what the code should do. If a version \
                 behaves just like the original, leave it and say so.\n";
    }
    text + "\nKeep the behaviour that the goal asks for. What no test or finishing touch can close, leave as it is and \
            name in a caveat: a person will look at it.\n"
}

/// How to resolve the conflicts that `setback` names.
pub fn conflicts(setback: &Setback) -> String {
    let Setback::Conflicts { branch, marked, whole } = setback else { return String::new() };
    let mut task = format!(
        "\n\n{branch} has gained other work since yours began, and the files now hold both. Keep what each side meant."
    );
    if !marked.is_empty() {
        task += &format!(
            "\n\nThese hold git's conflict markers, with {branch} above the row of `=` and your work below it. \
             Leave no marker:\n- {}",
            marked.join("\n- ")
        );
    }
    if !whole.is_empty() {
        task += &format!(
            "\n\nThese hold one side alone, since the other deleted or moved them or they cannot be merged as text. \
             Bring over what is missing, or delete what should be gone:\n- {}",
            whole.join("\n- ")
        );
    }
    task
}
