//! Go text as tokens, with the semicolons that line ends imply.

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Name,
    Keyword,
    Number,
    /// A string or a rune, with its quotes.
    Quoted,
    Mark,
    /// A literal or a comment that never ends.
    Broken,
    End,
}

#[derive(Clone, Copy)]
pub struct Token<'t> {
    pub kind: Kind,
    pub text: &'t str,
    pub offset: usize,
    pub line: u32,
    /// For an opening bracket, how many tokens on its partner is. Zero if it has none.
    pub span: u32,
}

impl Token<'_> {
    fn may_end_statement(&self) -> bool {
        matches!(self.kind, Kind::Name | Kind::Number | Kind::Quoted | Kind::Broken)
            || matches!(
                self.text,
                ")" | "]" | "}" | "++" | "--" | "break" | "continue" | "fallthrough" | "return"
            )
    }
}

/// The tokens, of which the last is [`Kind::End`], and whether every bracket and quote has its partner.
pub fn read(source: &str) -> (Vec<Token<'_>>, bool) {
    let (mut tokens, mut open) = (Vec::<Token>::with_capacity(source.len() / 4), Vec::new());
    let (mut offset, mut line, mut is_paired) = (0, 1u32, true);
    while offset < source.len() {
        let (kind, length) = next(&source[offset..]);
        let text = &source[offset..offset + length];
        let may_break = matches!(kind, None | Some(Kind::Quoted | Kind::Broken));
        let breaks = if may_break { text.bytes().filter(|&byte| byte == b'\n').count() as u32 } else { 0 };
        match text {
            "(" | "[" | "{" => open.push(tokens.len()),
            ")" | "]" | "}" => {
                let pairs =
                    |at: &mut usize| matches!((tokens[*at].text, text), ("(", ")") | ("[", "]") | ("{", "}"));
                match open.pop_if(pairs) {
                    Some(at) => tokens[at].span = (tokens.len() - at) as u32,
                    None => is_paired = false,
                }
            }
            _ => is_paired &= kind != Some(Kind::Broken),
        }
        if let Some(kind) = kind {
            tokens.push(Token { kind, text, offset, line, span: 0 });
        } else if breaks > 0 && tokens.last().is_some_and(Token::may_end_statement) {
            tokens.push(Token { kind: Kind::Mark, text: ";", offset, line, span: 0 });
        }
        (offset, line) = (offset + length, line.saturating_add(breaks));
    }
    tokens.push(Token { kind: Kind::End, text: "", offset, line, span: 0 });
    (tokens, is_paired && open.is_empty())
}

/// The kind and the length of what `rest` starts with. Space and comments have no kind.
fn next(rest: &str) -> (Option<Kind>, usize) {
    let bytes = rest.as_bytes();
    let run = |holds: fn(&u8) -> bool| bytes.iter().take_while(|byte| holds(byte)).count();
    let until = |kind, from: usize, end: &str| match rest[from..].find(end) {
        Some(at) => (kind, from + at + end.len()),
        None => (Some(Kind::Broken), rest.len()),
    };
    match bytes {
        [byte, ..] if byte.is_ascii_whitespace() => (None, run(u8::is_ascii_whitespace)),
        [b'/', b'/', ..] => (None, rest.find('\n').unwrap_or(rest.len())),
        [b'/', b'*', ..] => until(None, 2, "*/"),
        [b'`', ..] => until(Some(Kind::Quoted), 1, "`"),
        [b'"' | b'\'', ..] => quoted(bytes),
        [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => {
            let goes_on = |pair: &&[u8]| {
                matches!(pair, [b'e' | b'E' | b'p' | b'P', b'+' | b'-'] | [_, b'.']) || is_letter(&pair[1])
            };
            (Some(Kind::Number), 1 + bytes.windows(2).take_while(goes_on).count())
        }
        [byte, ..] if is_letter(byte) => {
            let word = &rest[..run(is_letter)];
            (Some(if is_keyword(word) { Kind::Keyword } else { Kind::Name }), word.len())
        }
        [b'<', b'<', b'=', ..] | [b'>', b'>', b'=', ..] | [b'&', b'^', b'=', ..] | [b'.', b'.', b'.', ..] => {
            (Some(Kind::Mark), 3)
        }
        [b'<', b'-', ..] | [b'&', b'^', ..] => (Some(Kind::Mark), 2),
        [first, b'=', ..] if b"+-*/%&|^<>=!:".contains(first) => (Some(Kind::Mark), 2),
        [first, second, ..] if first == second && b"+-&|<>".contains(first) => (Some(Kind::Mark), 2),
        _ => (Some(Kind::Mark), 1),
    }
}

fn quoted(bytes: &[u8]) -> (Option<Kind>, usize) {
    let mut at = 1;
    while let Some(&byte) = bytes.get(at).filter(|&&byte| byte != b'\n') {
        if byte == bytes[0] {
            return (Some(Kind::Quoted), at + 1);
        }
        at += if byte == b'\\' { 2 } else { 1 };
    }
    (Some(Kind::Broken), at.min(bytes.len()))
}

fn is_letter(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || *byte == b'_' || !byte.is_ascii()
}

#[rustfmt::skip]
fn is_keyword(word: &str) -> bool {
    matches!(
        word,
        "break" | "case" | "chan" | "const" | "continue" | "default" | "defer" | "else" | "fallthrough"
            | "for" | "func" | "go" | "goto" | "if" | "import" | "interface" | "map" | "package" | "range"
            | "return" | "select" | "struct" | "switch" | "type" | "var"
    )
}
