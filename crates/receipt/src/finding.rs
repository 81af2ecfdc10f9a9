//! What the rules found, and the tools that a change touches.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Level {
    /// Informs only.
    Note,
    /// Needs a person's approval.
    Review,
    /// Fails the change.
    Block,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Finding {
    pub rule: String,
    pub level: Level,
    /// The tool, grant or file that the finding is about.
    pub subject: String,
    /// `path` or `path:line`.
    pub source_ref: Option<String>,
    pub message: String,
    /// What would lift the finding, such as lines for the policy file.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub remedy: Option<String>,
    /// The approval that answered a `review` finding.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub approved_by: Option<String>,
}

impl Finding {
    pub fn new(rule: &str, level: Level, subject: impl Into<String>, message: impl Into<String>) -> Self {
        Self {
            rule: rule.to_owned(),
            level,
            subject: subject.into(),
            source_ref: None,
            message: message.into(),
            remedy: None,
            approved_by: None,
        }
    }

    #[must_use]
    pub fn at(mut self, source_ref: impl Into<String>) -> Self {
        self.source_ref = Some(source_ref.into());
        self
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
    pub source_ref: String,
}
