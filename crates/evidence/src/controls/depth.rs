//! Depth: which of the changed functions ran under the command.

use proofrun_receipt::{count, list};

use super::Observed;
use super::clean::{Changed, Traced};
use super::sabotage::Sabotaged;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fate {
    Ran,
    NotRun,
    NotJudged(&'static str),
}

/// A changed function, and what became of it.
pub type Judged<'a> = (&'a Changed, Fate);

impl Observed<'_> {
    pub(super) fn fates<'t>(&self, traced: &'t Traced) -> Vec<Judged<'t>> {
        // A silent wire means "not run" only if it could have reported, or the file is never read.
        let language = |traced: &Traced| traced.file.head.as_ref().map(|code| code.ecosystem.title);
        let trusted = || {
            self.sabotaged.get(&*traced.file.path) == Some(&Sabotaged::Unnoticed)
                || language(traced).is_some_and(|language| self.canaries.reporting.contains(language))
                || self.clean.traced.iter().any(|other| language(other) == language(traced) && other.seen())
        };
        let silent =
            if trusted() { Fate::NotRun } else { Fate::NotJudged("no tripwire reported in the whole run") };
        let fate = |function: &Changed| match function.wire {
            Err(why) => Fate::NotJudged(why),
            Ok(_) if function.ran() => Fate::Ran,
            Ok(_) => silent,
        };
        traced.functions.iter().map(|function| (function, fate(function))).collect()
    }
}

/// "5 of 7 changed functions ran under your command; not run: …", naming up to `most` of each kind.
pub fn sentence(functions: &[Judged], most: usize) -> Option<String> {
    let ran = functions.iter().filter(|(_, fate)| *fate == Fate::Ran).count();
    let mut sentence =
        format!("{ran} of {} ran under your command", count(functions.len(), "changed function"));
    let mut fates: Vec<Fate> = Vec::new();
    for (_, fate) in functions {
        if !fates.contains(fate) {
            fates.push(*fate);
        }
    }
    for wanted in fates {
        let names = functions.iter().filter(|(_, fate)| *fate == wanted).map(|(function, _)| &function.name);
        let names = list(&Vec::from_iter(names), most);
        sentence += &match wanted {
            Fate::Ran if most == usize::MAX => format!("; ran: {names}"),
            Fate::Ran => String::new(),
            Fate::NotRun => format!("; not run: {names}"),
            Fate::NotJudged(why) => format!("; not judged: {names} ({why})"),
        };
    }
    (!functions.is_empty()).then_some(sentence)
}
