//! A place in a tree. Its JSON form is `path` or `path:line`.

use std::borrow::Cow;
use std::fmt;

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
pub struct Location {
    pub path: String,
    pub line: Option<u32>,
}

impl Location {
    pub fn file(path: impl Into<String>) -> Self {
        Self { path: path.into(), line: None }
    }

    pub fn line(path: impl Into<String>, line: u32) -> Self {
        Self { path: path.into(), line: Some(line) }
    }
}

impl fmt::Display for Location {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.path)?;
        self.line.map_or(Ok(()), |line| write!(formatter, ":{line}"))
    }
}

/// An approval's id covers this text, so it must be written back exactly as it was stored.
impl From<String> for Location {
    fn from(text: String) -> Self {
        let numbered =
            text.rsplit_once(':').and_then(|(path, line)| Some(Self::line(path, line.parse().ok()?)));
        numbered.filter(|place| place.to_string() == text).unwrap_or_else(|| Self::file(text))
    }
}

impl From<Location> for String {
    fn from(place: Location) -> Self {
        place.to_string()
    }
}

impl JsonSchema for Location {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        "Location".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        String::json_schema(generator)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_plain_number_after_the_last_colon_is_a_line() {
        assert_eq!(Location::from("a:b.py:7".to_owned()), Location::line("a:b.py", 7));
        for path in ["a.py", "a:b", "take:007", "a:+1", "a:"] {
            assert_eq!(Location::from(path.to_owned()), Location::file(path));
        }
    }
}
