//! What the rules found, and the tools that a change touches.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Level, Location, Rule};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Finding<W = String> {
    #[schemars(with = "String")]
    pub rule: Rule,
    pub level: Level,
    /// The tool, grant or file that the finding is about.
    pub subject: String,
    /// `path` or `path:line`.
    pub source_ref: Option<Location>,
    pub message: W,
    /// What would lift the finding, such as lines for the policy file.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub remedy: Option<W>,
    /// The approval that answered a `review` finding.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub approved_by: Option<String>,
}

impl<W> Finding<W> {
    /// A finding at its rule's default level.
    pub fn new(rule: Rule, subject: impl Into<String>, message: impl Into<W>) -> Self {
        let (level, subject, message) = (rule.level(), subject.into(), message.into());
        Self { rule, level, subject, source_ref: None, message, remedy: None, approved_by: None }
    }

    #[must_use]
    pub fn at(self, place: Location) -> Self {
        Self { source_ref: Some(place), ..self }
    }

    pub fn map<V>(self, mut word: impl FnMut(W) -> V) -> Finding<V> {
        let Self { rule, level, subject, source_ref, message, remedy, approved_by } = self;
        Finding {
            rule,
            level,
            subject,
            source_ref,
            message: word(message),
            remedy: remedy.map(word),
            approved_by,
        }
    }

    /// Whether the finding waits for a person.
    pub fn needs_review(&self) -> bool {
        self.level == Level::Review && self.approved_by.is_none()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Effect {
    Read,
    Write,
    Destructive,
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum ToolChangeKind {
    Added,
    Removed,
    Changed,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ToolChange {
    pub name: String,
    pub change: ToolChangeKind,
    pub effect: Effect,
    /// `path:line`.
    pub source_ref: Location,
}
