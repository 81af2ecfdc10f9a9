//! The keys of a policy.

use std::collections::{BTreeMap, BTreeSet};

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};
use proofrun_receipt::{Bar, Effect, Level, Rule, Stage, list};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::data;
use crate::tool::Tool;

/// The policy file. Every key is optional, and none holds a command.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Policy {
    /// Paths or globs of files that agents are given, such as an OpenAPI document.
    pub sources: Vec<String>,
    /// The least that a pass must show. The stricter of this and `--require` holds.
    pub require: Option<Bar>,
    /// The controls of destructive tools, by tool name.
    pub tools: BTreeMap<String, Controls>,
    /// Gaps that are accepted in advance.
    pub accept: Vec<Accept>,
    /// Another level for a rule, by rule name.
    pub rules: BTreeMap<String, Level>,
    #[serde(skip)]
    pub(crate) imported: Option<Imported>,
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
pub fn globs<'p>(patterns: impl IntoIterator<Item = &'p String>) -> Result<GlobSet, globset::Error> {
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
    /// An error is a line and what is wrong there.
    pub(super) fn parse(text: &str) -> Result<Self, (u32, String)> {
        let policy: Self = toml::from_str(text).map_err(|error| {
            (data::line_at(text, error.span().map_or(0, |span| span.start)), error.message().to_owned())
        })?;
        let at = |word: &str, detail: String| (data::line_at(text, text.find(word).unwrap_or(0)), detail);
        if let Some(rule) = policy.rules.keys().find(|rule| Rule::named(rule).is_none()) {
            let names: Vec<_> = Rule::ALL.iter().map(Rule::name).collect();
            return Err(at(rule, format!("there is no rule `{rule}`; the rules are {}", list(&names, 99))));
        }
        if let Some(accept) = policy.accept.iter().find(|accept| matches!(accept.stage, Stage::Later(_))) {
            let (name, known) = (
                proofrun_receipt::name_of(&accept.stage),
                "run, build, trigger, discovery, scope, parse or binding",
            );
            return Err(at(&name, format!("there is no stage `{name}`; use {known}")));
        }
        if policy.accept.iter().any(|accept| accept.reason.trim().is_empty()) {
            return Err(at("reason", "an [[accept]] needs a reason, which the receipt shows".into()));
        }
        let patterns = policy.sources.iter().chain(policy.accept.iter().flat_map(|accept| &accept.paths));
        globs(patterns).map_err(|error| at(error.glob().unwrap_or_default(), error.to_string()))?;
        Ok(policy)
    }
}

/// What a Shipgate manifest says that `proofrun.toml` has no key for.
#[derive(Debug, Default)]
pub struct Imported {
    /// The tools of the complete declarations, if there is one.
    pub declared: Option<BTreeSet<String>>,
    /// Sources that are in scope with all that they publish.
    pub complete_sources: Vec<String>,
    pub effects: BTreeMap<String, Effect>,
    pub left_behind: BTreeSet<String>,
}

impl Imported {
    /// `None` when nothing claims to be complete.
    pub fn binds(&self, tool: &Tool) -> Option<bool> {
        let holds =
            |source: &String| std::path::Path::new(&tool.path).starts_with(source.trim_start_matches("./"));
        Some(self.declared.as_ref()?.contains(&tool.name) || self.complete_sources.iter().any(holds))
    }
}
