//! The text that a model reads about a tool, or about one of its parameters, is different.

use proofrun_receipt::{Finding, Level, clip};

use super::{Pair, Rule};

pub const RULE: Rule = Rule { name: "description-changed", level: Level::Review };

pub fn check(pair: &Pair) -> Option<Finding> {
    let (base, head) = (pair.comparable()?, pair.head);
    let of_params = head.params.iter().filter_map(|(name, after)| {
        Some((format!("for `{name}`"), &base.params.get(name)?.description, &after.description))
    });
    let all = [("for itself".to_owned(), &base.description, &head.description)].into_iter().chain(of_params);
    let mut changed = all.filter(|(_, before, after)| before != after);
    let (place, before, after) = changed.next()?;
    let others = match changed.count() {
        0 => String::new(),
        more => format!(" (and {more} more)"),
    };
    let (before, after) = from_first_difference(before, after);
    Some(
        RULE.on_tool(head, format!("has a new description {place}{others}: \"{before}\" is now \"{after}\"")),
    )
}

/// Both texts from shortly before they part, so that an edit at the end of a long one shows.
fn from_first_difference(before: &str, after: &str) -> (String, String) {
    let shared = before.split(' ').zip(after.split(' ')).take_while(|(a, b)| a == b).count();
    let skipped = shared.saturating_sub(4);
    let rest = |text: &str| {
        let rest = text.split(' ').skip(skipped).collect::<Vec<_>>().join(" ");
        format!("{}{}", if skipped > 0 { "…" } else { "" }, clip(&rest, 160))
    };
    (rest(before), rest(after))
}
