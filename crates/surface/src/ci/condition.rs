//! How often a condition holds, in the expressions of GitHub and of GitLab.

/// A condition on something unknown picks out a special case, and its negation leaves one out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Odds {
    Never,
    Rarely,
    Usually,
    Always,
}

impl Odds {
    pub fn not(self) -> Self {
        match self {
            Self::Never => Self::Always,
            Self::Rarely | Self::Usually => Self::Usually,
            Self::Always => Self::Never,
        }
    }
}

/// What a name in a condition stands for.
pub enum Term {
    /// Each of these in some run.
    OneOf(Vec<String>),
    /// It tells ordinary runs apart, as the operating system does.
    Varies,
    Unknown,
}

impl Term {
    pub fn is(value: &str) -> Self {
        Self::OneOf(vec![value.to_owned()])
    }
}

/// Names that the main branch is taken to have, each as good as the first. A tree does not say which.
pub const MAIN: [&str; 3] = ["main", "master", "trunk"];
const MAX_LENGTH: usize = 2000;

pub fn odds(condition: &str, lookup: &dyn Fn(&str) -> Term) -> Odds {
    let text = condition.trim();
    let of = |part: &str| odds(part, lookup);
    let compare = |left: &str, right: &str, holds: fn(&str, &str) -> bool| match (
        term(left, lookup),
        term(right, lookup),
    ) {
        (Term::OneOf(left), Term::OneOf(right)) => {
            let plain = |it: &str| MAIN.iter().fold(it.to_lowercase(), |it, name| it.replace(name, MAIN[0]));
            let holds = |a: &String, b: &String| holds(&plain(a), &plain(b));
            let results: Vec<_> = left.iter().flat_map(|a| right.iter().map(|b| holds(a, b))).collect();
            match (results.contains(&true), results.contains(&false)) {
                (false, _) => Odds::Never,
                (true, true) => Odds::Usually,
                (true, false) => Odds::Always,
            }
        }
        (Term::Varies, _) | (_, Term::Varies) => Odds::Usually,
        (Term::Unknown, _) | (_, Term::Unknown) => Odds::Rarely,
    };
    let equal: fn(&str, &str) -> bool = |a, b| a == b || a.parse::<f64>().is_ok_and(|a| b.parse() == Ok(a));
    let matches: fn(&str, &str) -> bool = |a, b| {
        regex::Regex::new(b.trim_end_matches("/i").trim_matches('/')).is_ok_and(|pattern| pattern.is_match(a))
    };
    if text.len() > MAX_LENGTH {
        return Odds::Rarely;
    }
    if let parts @ [_, _, ..] = &split(text, "||")[..] {
        return parts.iter().map(|part| of(part)).fold(Odds::Never, Ord::max);
    }
    if let parts @ [_, _, ..] = &split(text, "&&")[..] {
        return parts.iter().map(|part| of(part)).fold(Odds::Always, Ord::min);
    }
    for (operator, holds) in [("==", equal), ("!=", equal), ("=~", matches), ("!~", matches)] {
        if let [left, right] = split(text, operator)[..] {
            let odds = compare(left, right, holds);
            return if operator.starts_with('!') { odds.not() } else { odds };
        }
    }
    if let Some(rest) = text.strip_prefix('!') {
        return of(rest).not();
    }
    let call = text.strip_suffix(')').and_then(|call| call.split_once('('));
    match call.map(|(name, inside)| (name, split(inside, ","))).as_ref().map(|(name, all)| (*name, &all[..]))
    {
        Some(("", [inside])) => of(inside),
        Some(("startsWith", [a, b])) => compare(a, b, |a, b| a.starts_with(b)),
        Some(("contains", [a, b])) => compare(a, b, |a, b| a.contains(b)),
        Some(("always" | "success", _)) => Odds::Always,
        Some(_) | None => compare(text, "''", |value, _| !matches!(value, "" | "false" | "0")),
    }
}

fn term(text: &str, lookup: &dyn Fn(&str) -> Term) -> Term {
    let text = text.trim();
    let text = text.strip_prefix("fromJSON(").and_then(|list| list.strip_suffix(')')).unwrap_or(text);
    match text.chars().next() {
        _ if text == "null" => Term::is(""),
        _ if text == "true" || text == "false" => Term::is(text),
        Some('\'' | '"' | '/' | '0'..='9') => Term::is(text.trim_matches(['\'', '"'])),
        Some(_) | None => lookup(text),
    }
}

/// The parts of `text` between each `operator` that is in no quotes or parentheses.
fn split<'t>(text: &'t str, operator: &str) -> Vec<&'t str> {
    let (mut parts, mut from, mut depth, mut quote) = (Vec::new(), 0, 0, None);
    for (at, c) in text.char_indices() {
        match (quote, c) {
            (Some(open), _) => quote = quote.filter(|_| c != open),
            (None, '\'' | '"') => quote = Some(c),
            (None, '(') => depth += 1,
            (None, ')') => depth -= 1,
            (None, _) if depth == 0 && at >= from && text[at..].starts_with(operator) => {
                parts.push(&text[from..at]);
                from = at + operator.len();
            }
            (None, _) => {}
        }
    }
    parts.push(&text[from..]);
    parts
}
