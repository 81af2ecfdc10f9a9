//! A fault in a graph file: where it is, what it is and what to do.

use std::fmt;
use std::rc::Rc;

/// A position in a graph or fragment file, counted from 1.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Place {
    pub file: Rc<str>,
    pub line: u32,
    pub column: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Severity {
    Error,
    Warning,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
pub struct Diagnostic {
    pub severity: Severity,
    pub file: String,
    pub line: u32,
    pub column: u32,
    pub message: String,
}

impl Place {
    pub fn start_of(file: &str) -> Self {
        Self { file: file.into(), line: 1, column: 1 }
    }

    pub fn error(&self, message: impl Into<String>) -> Diagnostic {
        let (file, message) = (self.file.to_string(), message.into());
        Diagnostic { severity: Severity::Error, file, line: self.line, column: self.column, message }
    }

    pub fn warning(&self, message: impl Into<String>) -> Diagnostic {
        Diagnostic { severity: Severity::Warning, ..self.error(message) }
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let severity = if self.severity == Severity::Error { "error" } else { "warning" };
        write!(f, "{}:{}:{}: {severity}: {}", self.file, self.line, self.column, self.message)
    }
}

/// "; did you mean `x`?" for the known name nearest to `typed`, or nothing. The search is bounded,
/// so that many faults in a large graph stay cheap.
pub fn suggest<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let typed: String = typed.chars().take(64).flat_map(char::to_lowercase).collect();
    let distance = |name: &str| strsim::osa_distance(&typed, &name.to_lowercase());
    let near = known.into_iter().take(200).filter(|name| name.len() <= 64).map(|name| (distance(name), name));
    near.filter(|(distance, _)| *distance <= typed.len().div_ceil(3))
        .min()
        .map_or(String::new(), |(_, name)| format!("; did you mean `{name}`?"))
}
