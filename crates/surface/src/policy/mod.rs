//! `proofrun.toml`: what a team has decided in advance.
//!
//! The policy in force is the base's. The head's copy is read only so that a change which declares
//! its own controls goes to review instead of being blocked; it can never pass anything.

mod file;
mod shipgate;

use globset::GlobSet;
use proofrun_receipt::surface::Obstacle;
use proofrun_receipt::{Bar, Checked, Effect, Level, Stage, name_of};

use crate::account::Unread;
use crate::error::Error;
use crate::snapshot::Snapshot;
use crate::tool::{Tool, rank};
pub use file::Policy;
use file::globs;

const FILE: &str = "proofrun.toml";

fn read(snapshot: &Snapshot) -> Result<Policy, Unread> {
    let Some(path) = [FILE, shipgate::FILE].into_iter().find(|path| snapshot.entry(path).is_some()) else {
        return Ok(Policy::default());
    };
    let text = snapshot.text(path).map_err(|why| Unread::new(path, None, why))?;
    let policy = if path == FILE { Policy::parse(&text) } else { shipgate::import(&text) };
    policy.map_err(|(line, error)| Unread::new(path, Some(line), Obstacle::Policy(error)))
}

/// The policy of the base and that of the head.
#[derive(Debug)]
pub struct Policies {
    pub(crate) base: Policy,
    pub(crate) head: Policy,
    /// Why the head's could not be read.
    pub(crate) unreadable: Option<Unread>,
    sources: GlobSet,
    head_sources: GlobSet,
}

impl Policies {
    /// A broken policy in the base is an error, unless the change is what mends it.
    pub fn read(base: &Snapshot, head: &Snapshot) -> Result<Self, Error> {
        let (base, head, unreadable) = match (read(base), read(head)) {
            (Err(_), Err(Unread { at, why: Obstacle::Policy(error) })) => {
                return Err(Error::Policy(format!("{at}: {error}")));
            }
            (Err(_), Err(Unread { at, why })) => {
                return Err(Error::Policy(format!(
                    "{at}: it cannot be read as text ({})",
                    name_of(&why.reason())
                )));
            }
            (base, Ok(head)) => (base.unwrap_or_default(), head, None),
            (Ok(base), Err(why)) => (base, Policy::default(), Some(why)),
        };
        let invalid = |error: globset::Error| Error::Policy(error.to_string());
        let sources = globs(&base.sources).map_err(invalid)?;
        let head_sources = globs(base.sources.iter().chain(&head.sources)).map_err(invalid)?;
        Ok(Self { base, head, unreadable, sources, head_sources })
    }

    pub fn bar(&self) -> Option<Bar> {
        self.base.require
    }

    pub(crate) fn source_set(&self) -> &GlobSet {
        &self.sources
    }

    /// A change can add a source, and cannot hide one.
    pub(crate) fn head_source_set(&self) -> &GlobSet {
        &self.head_sources
    }

    /// Whether a declaration that claims to be complete lacks `tool`, in both base and head.
    pub(crate) fn leaves_out(&self, tool: &Tool) -> bool {
        let binds = |policy: &Policy| policy.imported.as_ref().and_then(|imported| imported.binds(tool));
        binds(&self.base) == Some(false) && binds(&self.head) != Some(true)
    }

    /// Raises tools to the effect that the base declares for them. A declaration lowers nothing.
    pub(crate) fn declare_effects(&self, tools: &mut [Tool]) {
        let Some(imported) = &self.base.imported else { return };
        for tool in tools {
            if let Some(&effect) =
                imported.effects.get(&tool.name).filter(|effect| rank(**effect) > rank(tool.effect()))
            {
                tool.hints.read_only = Some(false);
                tool.hints.destructive = (effect == Effect::Destructive).then_some(true);
            }
        }
    }

    /// Sets the levels of the findings and accepts the gaps, of both halves of the check.
    pub fn apply<W>(&self, checked: &mut Checked<W>) {
        for finding in &mut checked.findings {
            // A finding that its rule has already softened is never raised again.
            if let Some(&level) = self.base.rules.get(finding.rule.name()) {
                let is_softened = finding.level < finding.rule.level();
                finding.level = if is_softened { level.min(finding.level) } else { level };
            }
            if finding.level == Level::Block
                && self.head.rules.get(finding.rule.name()).is_some_and(|level| *level < Level::Block)
            {
                finding.level = Level::Review;
            }
        }
        checked.findings.sort_by_key(|finding| std::cmp::Reverse(finding.level));
        for accept in &self.base.accept {
            let Ok(paths) = globs(&accept.paths) else { continue };
            checked.ledger.accept(|gap| {
                let place = gap.source_ref.as_ref().map(|place| &place.path);
                let is_named = paths.is_match(&gap.subject)
                    || (gap.stage == Stage::Binding && place.is_some_and(|path| paths.is_match(path)));
                (gap.stage == accept.stage && is_named).then(|| format!("{FILE}: {}", accept.reason))
            });
        }
    }
}
