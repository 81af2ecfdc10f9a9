//! The receipt as a short comment for a pull request.

use proofrun_receipt::{Receipt, clip};

use crate::plain;
use crate::sections::{Section, one_line, sections};

/// Keeps the whole comment well under GitHub's limit of 65,536 characters.
const MOST_ITEM: usize = 400;
const MOST_BLOCK: usize = 1500;
const MOST_QUOTED: usize = 4000;

pub(crate) fn escaped(text: &str) -> String {
    inline(&clip(text, MOST_ITEM))
}

/// `text` with its `code` kept as code, if its backticks pair up, and all else as mere words.
fn inline(text: &str) -> String {
    let parts: Vec<_> = text.split('`').collect();
    let paired = parts.len() % 2 == 1 && !text.contains("``");
    let part = |(at, part): (usize, &&str)| if at % 2 == 1 { format!("`{part}`") } else { words(part) };
    if paired { parts.iter().enumerate().map(part).collect() } else { words(text) }
}

/// `text` as words that make no link, tag, mention or emphasis.
fn words(text: &str) -> String {
    let mut out = String::new();
    for c in text.chars() {
        match c {
            // GitHub finds mentions and references after it has undone escapes, but not across a joiner.
            '@' | '#' => out.extend(['\\', c, '\u{2060}']),
            '.' if out.ends_with("www") => out.push_str("\u{2060}."),
            ':' if out.ends_with("http") || out.ends_with("https") => out.push_str("\u{2060}:"),
            '\\' | '`' | '*' | '_' | '[' | ']' | '<' | '>' | '&' | '|' | '~' | '$' | '!' => {
                out.extend(['\\', c])
            }
            '-' | '+' | '=' if out.is_empty() => out.extend(['\\', c]),
            _ => out.push(c),
        }
    }
    out
}

/// `text` in a fence that is longer than any run of backticks in it.
fn fenced(text: &str, indent: &str) -> String {
    let text = clip(text, MOST_BLOCK);
    let fence = "`".repeat(text.split(|c| c != '`').map(str::len).max().unwrap_or(0).max(2) + 1);
    let lines = [fence.as_str()].into_iter().chain(text.lines()).chain([fence.as_str()]);
    lines.map(|line| format!("{indent}{line}\n")).collect()
}

/// `text` as a quotation that is mere words throughout.
pub(crate) fn quoted(text: &str) -> String {
    let text = plain(&clip(text.trim(), MOST_QUOTED));
    let line = |line: &str| format!("> {}", inline(line.trim())).trim_end().to_owned() + "\n";
    text.lines().map(line).collect()
}

pub(crate) fn section(section: &Section) -> String {
    let mut out = format!("\n**{}**\n\n", section.label);
    for item in section.short() {
        match item.split_once('\n') {
            _ if section.label == "Output" => out += &fenced(&item, ""),
            Some((first, rest)) => out += &format!("- {}\n{}", escaped(first.trim()), fenced(rest, "  ")),
            None => out += &format!("- {}\n", escaped(item.trim())),
        }
    }
    out
}

pub fn markdown(receipt: &Receipt) -> String {
    let mut out = format!("### {}\n", escaped(&one_line(&receipt.headline)));
    out.extend(sections(receipt).iter().map(section));
    if !receipt.next_action.is_empty() {
        out += &format!("\n**Next**\n\n{}", fenced(&plain(&receipt.next_action), ""));
    }
    out
}
