//! The words for mutants, and for how deep the tests go.

use std::collections::BTreeMap;

use proofrun_receipt::{Depth, JudgedFunction, Lines, Strength, Survivor, Unjudged, count, list};

/// The headline's clause for a change whose source the tests ran.
pub fn tested(strength: Strength, failing: &[String], lines: Lines, passes_without: bool) -> String {
    let Lines { noticed, survived, untried } = lines;
    let (tried, left) = (count(noticed + survived, "changed line"), format!(" ({untried} more not tried)"));
    let notice = format!("; tests notice {noticed} of {tried}{}", if untried > 0 { &left } else { "" });
    let notice = if noticed + survived > 0 { &notice } else { "" };
    match (strength, failing) {
        (Strength::Proven, []) => format!("the tests fail without this change{notice}"),
        (Strength::Proven, [test]) => format!("{test} fails without this change{notice}"),
        (Strength::Proven, [test, more @ ..]) => {
            format!("{test} and {} fail without this change{notice}", count(more.len(), "other test"))
        }
        (Strength::Guarded, _) if passes_without => {
            format!("behaviour kept, as far as the tests tell{notice}")
        }
        (Strength::Guarded, _) => notice.trim_start_matches("; ").to_owned(),
        (Strength::Weak | Strength::Built | Strength::None | Strength::Later(_), _) if survived == 0 => {
            "no test is known to notice what changed".into()
        }
        (Strength::Weak | Strength::Built | Strength::None | Strength::Later(_), _) => {
            format!("no test notices its {tried}")
        }
    }
}

fn standing(function: &JudgedFunction) -> &'static str {
    match (function.level, function.reason) {
        (Depth::Checked, _) => "checked",
        (Depth::Executed, _) => "only run",
        (Depth::NotRun, _) => "not run",
        (Depth::NotJudged, None | Some(Unjudged::NothingToMutate)) => "not judged (nothing to mutate)",
        (Depth::Later(_), _) | (Depth::NotJudged, Some(Unjudged::Later(_))) => "not judged",
        (Depth::NotJudged, Some(Unjudged::NoPlace)) => "not judged (no probe can stand in it)",
        (Depth::NotJudged, Some(Unjudged::Rejected)) => {
            "not judged (the command fails with probes in the source)"
        }
        (Depth::NotJudged, Some(Unjudged::Silent)) => "not judged (no probe reported in the whole run)",
    }
}

/// At `most` so many names of each standing.
fn by_standing<'a>(functions: impl Iterator<Item = &'a JudgedFunction>, most: usize) -> Vec<String> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    functions.for_each(|it| groups.entry((it.level, standing(it))).or_default().push(&it.name));
    groups.into_iter().map(|((_, label), names)| format!("{label}: {}", list(&names, most))).collect()
}

pub fn depth(functions: &[JudgedFunction], most: usize) -> String {
    let (checked, rest): (Vec<_>, Vec<_>) = functions.iter().partition(|it| it.level == Depth::Checked);
    let all = count(functions.len(), "changed function");
    let start = format!("tests notice a wrong version of {} of {all}", checked.len());
    [vec![start], by_standing(rest.into_iter(), most)].concat().join("; ")
}

pub fn not_tested(functions: &[JudgedFunction]) -> String {
    let names = list(&Vec::from_iter(functions.iter().map(|it| &it.name)), 3);
    match functions
        .iter()
        .map(|it| it.level)
        .max()
        .filter(|_| functions.iter().all(|it| it.level == functions[0].level))
    {
        Some(Depth::Executed) => format!("tests run {names}, and none notices a wrong version"),
        Some(Depth::NotRun) => format!("{names} did not run under the command"),
        Some(Depth::Checked | Depth::NotJudged | Depth::Later(_)) | None => {
            by_standing(functions.iter(), 3).join("; ")
        }
    }
}

/// `n < 10 → n <= 10`.
pub fn edit(survivor: &Survivor) -> String {
    format!("{} → {}", survivor.original, survivor.mutant)
}

/// Which test to extend, or that one is to be written.
pub fn hint(survivor: &Survivor) -> String {
    match (&survivor.witness, survivor.ran) {
        (Some(test), true) => format!("{test} runs it, and still passes"),
        (Some(test), false) => format!("no test takes this path; nearest: {test}"),
        (None, true) => "the tests still pass".into(),
        (None, false) => "no test runs it".into(),
    }
}
