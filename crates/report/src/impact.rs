//! What reaches each changed function, for a terminal.

use proofrun_receipt::{Impact, count, list};

use crate::plain;

/// The most names on one line. JSON has them all.
const MOST: usize = 8;

pub fn impact(functions: &[Impact]) -> String {
    let mut out = String::new();
    let mut put = |line: String| out += &(plain(&line).replace('\n', " ") + "\n");
    for function in functions {
        put(format!("{}  {}", function.name, function.source_ref));
        let callers = |direct: bool| {
            let some = function.callers.iter().filter(|caller| (caller.depth == 1) == direct);
            Vec::from_iter(some.map(|caller| format!("{} ({})", caller.name, caller.source_ref)))
        };
        let nothing = if function.unknown.is_some() { "could not tell" } else { "none" };
        for (label, names, is_always_shown) in [
            ("Callers", &callers(true), true),
            ("Indirect", &callers(false), false),
            ("Tests", &function.tests, true),
            ("Tools", &function.tools, false),
            ("Unknown", &Vec::from_iter(function.unknown.clone()), false),
        ] {
            if !names.is_empty() || is_always_shown {
                put(format!(
                    "  {label:10}{}",
                    if names.is_empty() { nothing.into() } else { list(names, MOST) }
                ));
            }
        }
        put(String::new());
    }
    let unsure = functions.iter().filter(|function| function.unknown.is_some()).count();
    let rest = if unsure == 0 { String::new() } else { format!("; calls may be missing for {unsure}") };
    format!("{out}{}{rest}.", count(functions.len(), "changed function"))
}

#[cfg(test)]
mod tests {
    use proofrun_receipt::Location;

    use super::*;

    #[test]
    fn none_is_said_only_when_nothing_is_unknown_and_names_stay_text() {
        let function = |unknown: Option<&str>| Impact {
            name: "f\x1b[2J\n  Callers".into(),
            source_ref: Location::line("a.py", 1),
            callers: Vec::new(),
            tests: vec!["test_a.py".into()],
            tools: Vec::new(),
            unknown: unknown.map(String::from),
        };
        assert_eq!(
            impact(&[function(None)]),
            "f   Callers  a.py:1\n  Callers   none\n  Tests     test_a.py\n\n1 changed function."
        );
        assert!(impact(&[function(Some("why"))]).contains("  Callers   could not tell\n"));
    }
}
