//! Errors that a CLI reports of its model service, and when a limit resets.
//!
//! Only a CLI's own error fields come here, never an agent's or a tool's text.

use std::sync::LazyLock;

use jiff::civil::{Date, Time};
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp, ZonedDateTime};
use regex::{Regex, regex};

#[derive(Clone, Debug, PartialEq)]
pub struct Trouble {
    pub kind: TroubleKind,
    pub message: String,
    /// The reset time, when the CLI gave it as a number.
    pub resets_at: Option<Timestamp>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TroubleKind {
    /// A usage or rate limit: wait.
    Limit,
    /// The service is overloaded or dropped the connection: try again soon.
    Overload,
    /// The CLI has no login at all.
    LoggedOut,
    /// The service refused the login or key.
    Login,
    /// The CLI stopped at the budget that it was given.
    Budget,
    Other,
}

/// A CLI's own words for its troubles, in lower case. Those of the model services are known here.
pub struct Phrases {
    /// It has no login or key at all.
    pub(crate) logged_out: &'static [&'static str],
    /// Regular expressions: a usage limit was reached.
    pub(crate) limited: &'static [&'static str],
}

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the pattern is valid")
}

impl Phrases {
    /// Sorts an error by its HTTP status, or else by its words.
    pub fn trouble(&self, status: Option<u64>, message: &str) -> Trouble {
        let stated = regex!(r#"(?i)(?:status|API Error|"code"):? ?(\d{3})\b"#);
        let limit = regex!(
            r"(?i)(usage|rate)[ _]limit|quota (exceeded|increase)|too many requests|resource_exhausted"
        );
        let status = status.or_else(|| stated.captures(message)?[1].parse().ok());
        let lower = message.to_lowercase();
        let says = |phrases: &[&str]| phrases.iter().any(|phrase| lower.contains(phrase));
        let kind = match status {
            _ if says(self.logged_out) => TroubleKind::LoggedOut,
            Some(401 | 403) => TroubleKind::Login,
            Some(429) => TroubleKind::Limit,
            Some(500..=599) => TroubleKind::Overload,
            _ if limit.is_match(message) => TroubleKind::Limit,
            _ if self.limited.iter().any(|words| pattern(words).is_match(&lower)) => TroubleKind::Limit,
            _ if says(&["invalid api key", "api key not valid", "token has expired"]) => TroubleKind::Login,
            _ if says(&["overloaded", "high demand", "stream disconnected", "connection error"]) => {
                TroubleKind::Overload
            }
            _ => TroubleKind::Other,
        };
        Trouble { kind, message: proofrun_receipt::clip(message.trim(), 600).into(), resets_at: None }
    }
}

/// The moment that a limit's message names, read as seen at `now`: "resets 3pm (UTC)", "try again
/// at Sep 18th, 2026 12:04 AM" or "retry in 90s". A time with no zone is local.
pub fn reset_time(message: &str, now: &ZonedDateTime) -> Option<Timestamp> {
    let after = regex!(r"(?i)(?:retry|again|reset) (?:in|after) ((?:[\d.]+ ?(?:ms|[hms])[a-z]* ?)+)");
    static AT: LazyLock<Regex> = LazyLock::new(|| {
        pattern(concat!(
            r"(?i)(?:resets?|again)(?: at)? (?:([a-z]{3})[a-z]* (\d{1,2})(?:st|nd|rd|th)?,? (?:(\d{4}),? )?(?:at )?)?",
            r"(\d{1,2})(?::(\d\d))?\s?([ap])m(?: \(([\w/+-]+)\))?"
        ))
    });
    if let Some(wait) =
        after.captures(message).and_then(|found| found[1].trim().parse::<SignedDuration>().ok())
    {
        return now.timestamp().checked_add(wait).ok();
    }
    let found = AT.captures(message)?;
    let number = |group| found.get(group).and_then(|digits| digits.as_str().parse::<i16>().ok());
    let zone = found.get(7).map_or(Ok(now.time_zone().clone()), |name| TimeZone::get(name.as_str())).ok()?;
    let hour = number(4)? % 12 + if found[6].eq_ignore_ascii_case("p") { 12 } else { 0 };
    let time = Time::new(hour as i8, number(5).unwrap_or(0) as i8, 0, 0).ok()?;
    let today = now.with_time_zone(zone.clone()).date();
    let dates = match found.get(1) {
        Some(month) => [0, 1].map(|later| {
            let year = number(3).unwrap_or(today.year() + later);
            Date::strptime("%Y %b %d", format!("{year} {} {}", month.as_str(), &found[2])).ok()
        }),
        None => [Some(today), today.tomorrow().ok()],
    };
    let mut moments =
        dates.into_iter().flatten().filter_map(|date| zone.to_timestamp(date.to_datetime(time)).ok());
    // The message is rounded to a minute or an hour, so one that has just passed is still meant.
    moments.find(|moment| now.timestamp().duration_since(*moment) < SignedDuration::from_hours(1))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Runtime;

    fn kind(cli: &str, status: Option<u64>, message: &str) -> TroubleKind {
        Runtime::named(cli).unwrap().cli().unwrap().phrases.trouble(status, message).kind
    }

    #[test]
    fn limits_are_known_by_status_or_wording_and_say_when_they_reset() {
        let now = "2026-12-25T13:30:00Z"
            .parse::<Timestamp>()
            .unwrap()
            .to_zoned_datetime(TimeZone::fixed(jiff::tz::offset(2)));
        for (message, wanted) in [
            ("You've hit your limit · resets 3pm (UTC)", "2026-12-25T15:00:00Z"),
            ("You've hit your session limit · resets 12am (UTC)", "2026-12-26T00:00:00Z"),
            ("You've hit your weekly limit · resets Jun 29, 3am (UTC)", "2027-06-29T03:00:00Z"),
            ("You’ve hit your usage limit. Or try again at 4:05 PM.", "2026-12-25T14:05:00Z"),
            ("You've hit your usage limit. try again at Jan 2nd, 2027 12:04 AM.", "2027-01-01T22:04:00Z"),
            ("[API Error: Quota exceeded. Please retry in 3600s.]", "2026-12-25T14:30:00Z"),
        ] {
            assert_eq!(kind("claude", None, message), TroubleKind::Limit, "{message}");
            assert_eq!(reset_time(message, &now).unwrap().to_string(), wanted, "{message}");
        }
        assert_eq!(reset_time("Rate limit reached", &now), None);
    }

    #[test]
    fn a_status_outranks_the_words() {
        for (status, message, wanted) in [
            (Some(401), "rate limit", TroubleKind::Login),
            (None, "unexpected status 529 <unknown>", TroubleKind::Overload),
            (None, "last status: 429 Too Many Requests", TroubleKind::Limit),
            (None, "Missing environment variable: `OPENAI_API_KEY`.", TroubleKind::LoggedOut),
            (None, "see #429", TroubleKind::Other),
            (None, "Not logged in · Please run /login", TroubleKind::LoggedOut),
        ] {
            assert_eq!(kind("codex", status, message), wanted, "{message}");
        }
    }
}
