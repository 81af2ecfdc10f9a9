//! `proofrun.toml`: what a team has decided in advance.
//!
//! The policy in force is the base's. The head's copy is read only so that a change which declares
//! its own controls goes to review instead of being blocked; it can never pass anything.

mod shipgate;

use std::collections::BTreeMap;

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};
use proofrun_receipt::{Checked, Effect, Level, Reason, Stage, list};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::reading::Unread;
use crate::snapshot::Snapshot;
use crate::tool::{Tool, rank};
use crate::{Error, data, rules};

const FILE: &str = "proofrun.toml";

/// The policy file. Every key is optional, and none holds a command.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Policy {
    /// Paths or globs of files that agents are given, such as an OpenAPI document.
    pub sources: Vec<String>,
    /// The controls of destructive tools, by tool name.
    pub tools: BTreeMap<String, Controls>,
    /// Gaps that are accepted in advance.
    pub accept: Vec<Accept>,
    /// Another level for a rule, by rule name.
    pub rules: BTreeMap<String, Level>,
    #[serde(skip)]
    pub(crate) imported: Option<shipgate::Imported>,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Controls {
    /// How a person agrees before the tool acts.
    pub approval: Option<String>,
    /// How what the tool did can be taken back.
    pub rollback: Option<String>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Accept {
    /// Globs from the repository's root; `*` stays within one folder.
    pub paths: Vec<String>,
    /// The stage whose gaps are accepted.
    #[serde(default = "build")]
    pub stage: Stage,
    /// Why; the receipt shows it.
    pub reason: String,
}

fn build() -> Stage {
    Stage::Build
}

/// A pattern also matches everything below a folder that it matches.
fn globs<'p>(patterns: impl IntoIterator<Item = &'p String>) -> Result<GlobSet, globset::Error> {
    let mut set = GlobSetBuilder::new();
    for pattern in patterns {
        let pattern = pattern.trim_start_matches("./").trim_matches('/');
        for pattern in [pattern.to_owned(), format!("{pattern}/**")] {
            set.add(GlobBuilder::new(&pattern).literal_separator(true).build()?);
        }
    }
    set.build()
}

impl Policy {
    fn read(snapshot: &Snapshot) -> Result<Self, Unread> {
        let Some(path) = [FILE, shipgate::FILE].into_iter().find(|path| snapshot.entry(path).is_some())
        else {
            return Ok(Self::default());
        };
        let text = snapshot.text(path).map_err(|why| Unread::new(path, None, why.reason, why.detail))?;
        let policy = if path == FILE { Self::parse(&text) } else { shipgate::import(&text) };
        policy.map_err(|(line, detail)| Unread::new(path, Some(line), Reason::Unparsed, detail))
    }

    /// An error is a line and what is wrong there.
    fn parse(text: &str) -> Result<Self, (u32, String)> {
        let policy: Self = toml::from_str(text).map_err(|error| {
            (data::line_at(text, error.span().map_or(0, |span| span.start)), error.message().to_owned())
        })?;
        let at = |word: &str, detail: String| (data::line_at(text, text.find(word).unwrap_or(0)), detail);
        if let Some(rule) = policy.rules.keys().find(|rule| !rules::names().any(|name| name == *rule)) {
            let names: Vec<_> = rules::names().collect();
            return Err(at(rule, format!("there is no rule `{rule}`; the rules are {}", list(&names, 99))));
        }
        if policy.accept.iter().any(|accept| accept.reason.trim().is_empty()) {
            return Err(at("reason", "an [[accept]] needs a reason, which the receipt shows".into()));
        }
        let patterns = policy.sources.iter().chain(policy.accept.iter().flat_map(|accept| &accept.paths));
        globs(patterns).map_err(|error| at(error.glob().unwrap_or_default(), error.to_string()))?;
        Ok(policy)
    }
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
        let (base, head, unreadable) = match (Policy::read(base), Policy::read(head)) {
            (Err(_), Err(why)) => return Err(Error::Policy(format!("{}: {}", why.source_ref(), why.detail))),
            (base, Ok(head)) => (base.unwrap_or_default(), head, None),
            (Ok(base), Err(why)) => (base, Policy::default(), Some(why)),
        };
        let invalid = |error: globset::Error| Error::Policy(error.to_string());
        let sources = globs(&base.sources).map_err(invalid)?;
        let head_sources = globs(base.sources.iter().chain(&head.sources)).map_err(invalid)?;
        Ok(Self { base, head, unreadable, sources, head_sources })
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
    pub fn apply(&self, checked: &mut Checked) {
        for finding in &mut checked.findings {
            let default = rules::default_level(&finding.rule);
            // A finding that its rule has already softened is never raised again.
            if let Some(&level) = self.base.rules.get(&finding.rule) {
                let is_softened = default.is_some_and(|default| finding.level < default);
                finding.level = if is_softened { level.min(finding.level) } else { level };
            }
            if finding.level == Level::Block
                && self.head.rules.get(&finding.rule).is_some_and(|level| *level < Level::Block)
            {
                finding.level = Level::Review;
            }
        }
        checked.findings.sort_by_key(|finding| std::cmp::Reverse(finding.level));
        for accept in &self.base.accept {
            let Ok(paths) = globs(&accept.paths) else { continue };
            checked.ledger.accept(|gap| {
                let place = gap
                    .source_ref
                    .as_deref()
                    .map(|place| place.rsplit_once(':').map_or(place, |(path, _)| path));
                let is_named = paths.is_match(&gap.subject)
                    || (gap.stage == Stage::Binding && place.is_some_and(|path| paths.is_match(path)));
                (gap.stage == accept.stage && is_named).then(|| format!("{FILE}: {}", accept.reason))
            });
        }
    }
}
