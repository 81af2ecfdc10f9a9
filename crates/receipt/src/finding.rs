//! What the rules found, and the tools that a change touches.

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};

use crate::{Level, Location, Rule};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Finding<W = String> {
    #[schemars(with = "String")]
    pub rule: Rule,
    #[serde(deserialize_with = "level_or_review")]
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

/// A level of a later release asks for review.
fn level_or_review<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Level, D::Error> {
    Ok(Level::deserialize(serde_json::Value::deserialize(deserializer)?).unwrap_or(Level::Review))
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

    /// Whether the finding waits for a person. A rule of a later release is never only a note.
    pub fn needs_review(&self) -> bool {
        let is_strange = matches!(self.rule, Rule::Unknown(_)) && self.level == Level::Note;
        (self.level == Level::Review || is_strange) && self.approved_by.is_none()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Effect {
    Read,
    Write,
    Destructive,
    #[serde(other)]
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum ToolChangeKind {
    Added,
    Removed,
    Changed,
    #[serde(untagged)]
    #[schemars(skip)]
    Later(crate::Later),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ToolChange {
    pub name: String,
    pub change: ToolChangeKind,
    pub effect: Effect,
    /// `path:line`.
    pub source_ref: Location,
}
