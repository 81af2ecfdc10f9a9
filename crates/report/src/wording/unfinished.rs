//! The words of the signs of unfinished work.

use proofrun_receipt::unfinished::{Hollow, Silenced, Stub, Unfinished};
use proofrun_receipt::{clip, count, list};

pub fn words(fact: Unfinished) -> String {
    match fact {
        Unfinished::Hollow { tests, of } => {
            let named = Vec::from_iter(
                tests.iter().map(|(name, why)| format!("{} {}", clip(name, 80), hollow(*why))),
            );
            let share = match tests.len() == of {
                true => "no new test can".into(),
                false => format!("{} of {} cannot", tests.len(), count(of, "new test")),
            };
            format!("{share} fail through the project's code: {}", list(&named, 3))
        }
        Unfinished::ConflictMarker => "this new line marks a merge conflict that nobody resolved".into(),
        Unfinished::Stub { function, form: Stub::Refuses } => {
            format!("{function} is new, and only says that it is not implemented")
        }
        Unfinished::Stub { function, form: Stub::Placeholder } => {
            format!("{function} is new, and is a placeholder under a to-do")
        }
        Unfinished::Suppression { directive, extent } => {
            let effect = match extent {
                Silenced::WholeFile => "silences a checker for the whole file",
                Silenced::Complaint => "silences a checker that the command runs, and the code is as it was",
                Silenced::Line => "is a new suppression",
            };
            format!("`{}` {effect}", clip(&directive, 80))
        }
        Unfinished::Undeclared { package, manifest } => {
            format!(
                "{package} is newly imported and {manifest} does not declare it, so a clean install may lack it"
            )
        }
        Unfinished::NotCommitted { file } => {
            format!("a new import means {file}, which git ignores, so a fresh clone lacks it")
        }
        Unfinished::Secret { kind } => format!("a new line holds what looks like {kind}"),
        Unfinished::NeverCalled { function } => {
            format!("{function} is new, no test ran it, and nothing names it")
        }
        Unfinished::StillUsed { function, from } => {
            format!("{function} is gone from {from}, and this unchanged file still uses it")
        }
    }
}

fn hollow(why: Hollow) -> &'static str {
    match why {
        Hollow::NoAssertion => "asserts nothing",
        Hollow::Constant => "asserts only what is always true",
        Hollow::Swallowed => "catches its own failure",
        Hollow::OwnMock => "asserts only on its own mock",
        Hollow::OwnCopy => "asserts only on its own copy of the code",
    }
}
