//! The receipt as SARIF 2.1.0: a result for each finding, each gap, each survivor and a failed command.

use std::collections::BTreeSet;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use proofrun_receipt::{Level, Location, Receipt, name_of};
use serde_json::{Value, json};

use crate::wording::mutants;

/// What a path must not hold as a relative URI.
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~').remove(b'/');

/// `waived` names what approved or accepted the result.
fn result(rule: &str, level: &str, message: &str, place: &Location, waived: Option<&String>) -> Value {
    let (path, line) = (utf8_percent_encode(&place.path, ESCAPED).to_string(), place.line.unwrap_or(1));
    // In a SARIF message, square brackets make a link and braces a placeholder.
    let text = message.replace('[', "\\[").replace(']', "\\]").replace('{', "{{").replace('}', "}}");
    let location = json!({"artifactLocation": {"uri": path}, "region": {"startLine": line.max(1)}});
    let mut result = json!({"ruleId": rule, "level": level, "message": {"text": text}, "locations": [{"physicalLocation": location}]});
    if let Some(by) = waived {
        result["level"] = "note".into();
        result["suppressions"] = json!([{"kind": "external", "status": "accepted", "justification": by}]);
    }
    result
}

pub fn sarif(receipt: &Receipt) -> Value {
    let checked = &receipt.checked;
    let files = checked.change.as_ref().map_or(&[][..], |change| &change.files);
    // Code scanning wants a file for every result, even one about the change as a whole.
    let anywhere = files.first().map_or(".", String::as_str);
    let place = |source_ref: &Option<Location>, subject: &String| {
        source_ref
            .clone()
            .unwrap_or_else(|| Location::file(if files.contains(subject) { subject } else { anywhere }))
    };
    let failed = checked.command.iter().filter(|run| !run.passed());
    let failed =
        failed.map(|_| result("verify-failed", "error", &receipt.headline, &Location::file(anywhere), None));
    let findings = checked.findings.iter().map(|finding| {
        let level = match finding.level {
            Level::Block => "error",
            Level::Review => "warning",
            Level::Note => "note",
        };
        let message = finding
            .remedy
            .iter()
            .fold(finding.message.clone(), |message, remedy| format!("{message}\n{remedy}"));
        result(
            finding.rule.name(),
            level,
            &message,
            &place(&finding.source_ref, &finding.subject),
            finding.approved_by.as_ref(),
        )
    });
    let gaps = checked.ledger.excluded().iter().map(|gap| {
        let message = format!("Not checked: {}: {}", gap.subject, gap.detail.as_deref().unwrap_or_default());
        result(
            &name_of(&gap.reason),
            "warning",
            &message,
            &place(&gap.source_ref, &gap.subject),
            gap.accepted_by.as_ref(),
        )
    });
    let survivors = checked.evidence.iter().flat_map(|evidence| &evidence.survivors).map(|survivor| {
        let message = format!("No test notices {} ({})", mutants::edit(survivor), mutants::hint(survivor));
        result("survivor", "note", &message, &survivor.source_ref, None)
    });
    let results: Vec<_> = failed.chain(findings).chain(gaps).chain(survivors).collect();
    let rules: BTreeSet<_> = results.iter().filter_map(|result| result["ruleId"].as_str()).collect();
    let rules: Vec<_> =
        rules.into_iter().map(|id| json!({"id": id, "shortDescription": {"text": id}})).collect();
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {"name": "proofrun", "version": env!("CARGO_PKG_VERSION"), "rules": rules}},
            "results": results,
            "properties": {"verdict": receipt.verdict, "headline": receipt.headline, "approval": receipt.approval},
        }],
    })
}
