//! `{{ kind.name }}` tokens. Expansion is one pass, so a value is never itself a template.

use std::ops::Range;

use regex::regex;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    Inputs,
    Artifacts,
    Feedback,
    /// Filled in when a fragment is spliced, and plain text anywhere else.
    With,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Token<'a> {
    pub kind: TokenKind,
    pub name: &'a str,
    /// Whether `| inline` asks for an artifact's content instead of its path.
    pub inline: bool,
    pub(crate) span: Range<usize>,
}

pub fn tokens(text: &str) -> impl Iterator<Item = Token<'_>> {
    let token =
        || regex!(r"\{\{\s*(inputs|artifacts|feedback|with)\.([A-Za-z0-9._/-]+)\s*(\|\s*inline\s*)?\}\}");
    let found = text.contains("{{").then(|| token().captures_iter(text));
    found.into_iter().flatten().filter_map(|parts| {
        let kind = match &parts[1] {
            "inputs" => TokenKind::Inputs,
            "artifacts" => TokenKind::Artifacts,
            "feedback" => TokenKind::Feedback,
            _ => TokenKind::With,
        };
        let (name, span) = (parts.get(2)?.as_str(), parts.get(0)?.range());
        Some(Token { kind, name, inline: parts.get(3).is_some(), span })
    })
}

/// `text` with each token replaced by what `replace` gives, or left as it is for `None`.
pub(crate) fn rewrite<E>(
    text: &str,
    mut replace: impl FnMut(&Token<'_>) -> Result<Option<String>, E>,
) -> Result<String, E> {
    let (mut out, mut done) = (String::new(), 0);
    for token in tokens(text) {
        if let Some(value) = replace(&token)? {
            out += &text[done..token.span.start];
            out += &value;
            done = token.span.end;
        }
    }
    Ok(out + &text[done..])
}

/// Fills in a prompt or a folder. For a command, see [`crate::script`].
pub fn expand<E>(text: &str, mut value: impl FnMut(&Token<'_>) -> Result<String, E>) -> Result<String, E> {
    rewrite(text, |token| if token.kind == TokenKind::With { Ok(None) } else { value(token).map(Some) })
}

/// The token that `text` consists of, if it holds nothing else.
pub(crate) fn sole_token(text: &str) -> Option<Token<'_>> {
    let text = text.trim();
    tokens(text).next().filter(|token| token.span == (0..text.len()))
}

/// Brace text that looks meant as a token and is not one.
pub(crate) fn near_misses(text: &str) -> impl Iterator<Item = &str> {
    let near = || regex!(r"(?i-u:\{\{\s*(inputs?|art[ie]facts?|feedback|with)\b)[^{}]{0,80}\}\}");
    let found = text.contains("{{").then(|| near().find_iter(text));
    let braces = found.into_iter().flatten().map(|found| found.as_str());
    braces.filter(|braces| sole_token(braces).is_none_or(|token| token.kind == TokenKind::With))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn expansion_is_one_pass_and_leaves_other_braces() {
        let expanded = expand("{{inputs.a}} {{ artifacts.p/b | inline }} {{ x }}", |token| {
            Ok::<_, ()>(format!("{{{{ inputs.{}{} }}}}", token.name, u8::from(token.inline)))
        });
        assert_eq!(expanded.unwrap(), "{{ inputs.a0 }} {{ inputs.p/b1 }} {{ x }}");
    }

    #[test]
    fn near_misses_are_found() {
        let text =
            "{{ input.a }} {{ Inputs.a }} {{ inputs.a }} {{ with.b }} {{ name }} {{ artifacts.a | raw }}";
        let found: Vec<_> = near_misses(text).collect();
        assert_eq!(found, ["{{ input.a }}", "{{ Inputs.a }}", "{{ with.b }}", "{{ artifacts.a | raw }}"]);
    }
}
