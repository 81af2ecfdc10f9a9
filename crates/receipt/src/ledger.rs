//! The account of everything that a stage saw.
//!
//! A [`Ledger`] can only be had by closing an [`OpenLedger`], which refuses while one of its
//! subjects has no entry. Its `observed` count is derived, so it cannot disagree with the lists.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Location;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Stage {
    /// What the agents of a run did.
    Run,
    Build,
    Trigger,
    Discovery,
    Scope,
    Parse,
    Binding,
    #[serde(untagged)]
    #[schemars(skip)]
    Later(crate::Later),
}

/// How a subject was analysed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum How {
    Executed,
    Loaded,
    CrossChecked,
    CommandPassed,
    Cleared,
    Parsed,
    Screened,
    /// An agent was denied a tool, and a command verified its work all the same.
    Denied,
    #[serde(untagged)]
    #[schemars(skip)]
    Later(crate::Later),
}

macro_rules! reasons {
    ($($reason:ident,)*) => {
        /// Why a subject was not analysed.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
        #[serde(rename_all = "kebab-case")]
        pub enum Reason {
            $($reason,)*
            #[serde(untagged)]
            #[schemars(skip)]
            Later(crate::Later),
        }

        impl Reason {
            /// Each has a heading of its name in `docs/gaps.md`.
            pub const ALL: &[Self] = &[$(Self::$reason),*];
        }
    };
}

reasons! {
    NoCommand,
    CommandFailed,
    NoChange,
    BuildAppeared,
    NotReproducible,
    NoTestsRan,
    NotChecked,
    NotTested,
    NotExecuted,
    IgnoredEdit,
    CommandWrote,
    OverBudget,
    NoControls,
    ToolDenied,
    Unclassified,
    Unparsed,
    UnsupportedLanguage,
    UnresolvedName,
    TooLarge,
    Opaque,
    Capped,
    ScopeAmbiguous,
    Unbound,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Analysed<W = String> {
    pub stage: Stage,
    pub subject: String,
    pub how: How,
    /// The rule that cleared the subject, or what ran.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub detail: Option<W>,
}

/// An exclusion. It counts against the verdict until something accepts it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Gap<W = String> {
    pub stage: Stage,
    pub subject: String,
    pub reason: Reason,
    /// `path` or `path:line`.
    pub source_ref: Option<Location>,
    /// The build answer, flag, policy entry or approval that accepted the gap.
    pub accepted_by: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub detail: Option<W>,
}

impl<W> Analysed<W> {
    pub fn map<V>(self, word: impl FnOnce(W) -> V) -> Analysed<V> {
        Analysed { stage: self.stage, subject: self.subject, how: self.how, detail: self.detail.map(word) }
    }
}

impl<W> Gap<W> {
    pub fn map<V>(self, word: impl FnOnce(W) -> V) -> Gap<V> {
        let Self { stage, subject, reason, source_ref, accepted_by, detail } = self;
        Gap { stage, subject, reason, source_ref, accepted_by, detail: detail.map(word) }
    }
}

/// One stage's account while it is being written.
#[derive(Debug)]
#[must_use = "close the ledger to have its entries counted"]
pub struct OpenLedger<W = String> {
    stage: Stage,
    owed: BTreeSet<String>,
    entries: Ledger<W>,
}

#[derive(Debug, PartialEq, thiserror::Error)]
#[error("stage {} left no entry for {}", crate::name_of(.stage), crate::list(.subjects, 5))]
pub struct Unaccounted {
    pub stage: Stage,
    pub subjects: Vec<String>,
}

impl<W> OpenLedger<W> {
    /// Opens `stage` with the subjects that it owes an entry. Further subjects may be entered too.
    pub fn new(stage: Stage, subjects: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { stage, owed: subjects.into_iter().map(Into::into).collect(), entries: Ledger::default() }
    }

    pub fn analyse(&mut self, subject: &str, how: How, detail: Option<W>) {
        self.owed.remove(subject);
        self.entries.analysed.push(Analysed { stage: self.stage, subject: subject.to_owned(), how, detail });
    }

    /// Enters a gap, and returns it so that its place or its acceptance can be filled in.
    pub fn exclude(&mut self, subject: &str, reason: Reason, detail: impl Into<W>) -> &mut Gap<W> {
        self.owed.remove(subject);
        self.entries.excluded.push_mut(Gap {
            stage: self.stage,
            subject: subject.to_owned(),
            reason,
            source_ref: None,
            accepted_by: None,
            detail: Some(detail.into()),
        })
    }

    pub fn map<V>(self, word: impl FnMut(W) -> V) -> OpenLedger<V> {
        OpenLedger { stage: self.stage, owed: self.owed, entries: self.entries.map(word) }
    }

    pub fn close(self) -> Result<Ledger<W>, Unaccounted> {
        if self.owed.is_empty() {
            Ok(self.entries)
        } else {
            Err(Unaccounted { stage: self.stage, subjects: self.owed.into_iter().collect() })
        }
    }
}

/// A closed account. Entries can be added from other closed ledgers, and never removed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(into = "Counted<W>", bound(serialize = "W: Clone + Serialize"))]
pub struct Ledger<W = String> {
    analysed: Vec<Analysed<W>>,
    excluded: Vec<Gap<W>>,
}

#[derive(Serialize, JsonSchema)]
struct Counted<W> {
    /// Always the lengths of the two lists added.
    observed: usize,
    analysed: Vec<Analysed<W>>,
    excluded: Vec<Gap<W>>,
}

impl<W> From<Ledger<W>> for Counted<W> {
    fn from(ledger: Ledger<W>) -> Self {
        Self { observed: ledger.observed(), analysed: ledger.analysed, excluded: ledger.excluded }
    }
}

impl<W> Default for Ledger<W> {
    fn default() -> Self {
        Self { analysed: Vec::new(), excluded: Vec::new() }
    }
}

impl<W> Ledger<W> {
    pub fn map<V>(self, mut word: impl FnMut(W) -> V) -> Ledger<V> {
        Ledger {
            analysed: self.analysed.into_iter().map(|entry| entry.map(&mut word)).collect(),
            excluded: self.excluded.into_iter().map(|gap| gap.map(&mut word)).collect(),
        }
    }

    pub fn observed(&self) -> usize {
        self.analysed.len() + self.excluded.len()
    }

    pub fn analysed(&self) -> &[Analysed<W>] {
        &self.analysed
    }

    pub fn excluded(&self) -> &[Gap<W>] {
        &self.excluded
    }

    pub fn open_gaps(&self) -> impl Iterator<Item = &Gap<W>> {
        self.excluded.iter().filter(|gap| gap.accepted_by.is_none())
    }

    pub fn merge(&mut self, other: Self) {
        self.analysed.extend(other.analysed);
        self.excluded.extend(other.excluded);
    }

    /// Offers each open gap to `by`, which names what accepts it. An accepted gap stays listed.
    pub fn accept(&mut self, mut by: impl FnMut(&Gap<W>) -> Option<String>) {
        for gap in self.excluded.iter_mut().filter(|gap| gap.accepted_by.is_none()) {
            gap.accepted_by = by(gap);
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn it_closes_only_when_every_subject_has_an_entry(fates in prop::collection::vec(0..5u8, 0..8)) {
            let subjects: Vec<_> = (0..fates.len()).map(|n| format!("f{n}")).collect();
            let mut open: OpenLedger = OpenLedger::new(Stage::Build, &subjects);
            let mut dropped = Vec::new();
            for (subject, fate) in subjects.iter().zip(&fates) {
                match fate {
                    0 => dropped.push(subject.clone()),
                    1 | 2 => open.analyse(subject, How::Loaded, None),
                    _ => _ = open.exclude(subject, Reason::NotChecked, ""),
                }
            }
            match open.close() {
                Err(refusal) => prop_assert!(!dropped.is_empty() && refusal.subjects == dropped),
                Ok(ledger) => {
                    prop_assert!(dropped.is_empty());
                    let json = serde_json::to_value(&ledger).unwrap();
                    prop_assert_eq!(&json["observed"], subjects.len());
                    prop_assert_eq!(serde_json::from_value::<Ledger>(json).unwrap(), ledger);
                }
            }
        }
    }
}
