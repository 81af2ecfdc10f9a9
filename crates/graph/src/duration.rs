//! Durations as people write them in graph files and flags.

use std::time::Duration;

/// Reads a positive duration such as `500ms`, `90s` or `1h30m`.
pub fn parse_duration(text: &str) -> Result<Duration, String> {
    let parsed = text.trim().parse::<jiff::SignedDuration>().ok().filter(jiff::SignedDuration::is_positive);
    parsed
        .map(|duration| duration.unsigned_abs())
        .ok_or_else(|| format!("`{text}` is not a positive duration; write it like 30s, 20m or 1h30m"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn units_are_required_and_the_result_is_positive() {
        for (text, millis) in [("500ms", 500), ("1h30m", 5_400_000), ("1.5s", 1500)] {
            assert_eq!(parse_duration(text), Ok(Duration::from_millis(millis)));
        }
        for text in ["", "30", "0s", "-1m", "soon"] {
            assert!(parse_duration(text).is_err(), "{text}");
        }
    }
}
