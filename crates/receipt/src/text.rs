//! Small pieces of wording that every stage's messages share.

use std::borrow::Cow;
use std::fmt::Write;
use std::path::{Path, PathBuf};

use serde::Serialize;
use sha2::{Digest, Sha256};

/// "1 file", "2 files".
pub fn count(n: usize, noun: &str) -> String {
    format!("{n} {noun}{}", if n == 1 { "" } else { "s" })
}

/// The first `most` items joined by commas, then how many more there are.
pub fn list<T: AsRef<str>>(items: &[T], most: usize) -> String {
    let shown = items.iter().take(most).map(AsRef::as_ref).collect::<Vec<_>>().join(", ");
    match items.len().saturating_sub(most) {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}

/// `text` cut to about `most` bytes by dropping its middle, which is marked.
pub fn clip(text: &str, most: usize) -> Cow<'_, str> {
    if text.len() <= most {
        return text.into();
    }
    let head = &text[..text.floor_char_boundary(most / 2)];
    let tail = &text[text.ceil_char_boundary(text.len() - most / 2)..];
    format!("{head} […] {tail}").into()
}

/// `word` as a person would type it to a POSIX shell.
pub fn shell_word(word: &str) -> Cow<'_, str> {
    let plain = |c: char| c.is_ascii_alphanumeric() || "_-./:=@,+".contains(c);
    if !word.is_empty() && word.chars().all(plain) {
        word.into()
    } else {
        format!("'{}'", word.replace('\'', r"'\''")).into()
    }
}

/// `command` as it is typed in the folder `from`, to run in the folder `to`. Both are in one tree.
pub fn in_folder(command: &str, from: &Path, to: &Path) -> String {
    let shared = from.iter().zip(to).take_while(|(ours, theirs)| ours == theirs).count();
    let way =
        PathBuf::from_iter(from.iter().skip(shared).map(|_| "..".as_ref()).chain(to.iter().skip(shared)));
    let way = way.to_string_lossy();
    let way = if way.starts_with('-') { format!("./{way}") } else { way.into() };
    match command.replace("&&", "").contains([';', '|', '&', '#', '\n']) {
        _ if way.is_empty() => command.to_owned(),
        true => format!("cd {} && {{ {command}\n}}", shell_word(&way)),
        false => format!("cd {} && {command}", shell_word(&way)),
    }
}

/// Each flag that has a value, as a person would type it, with a space before it.
pub fn typed_flags(flags: &[(&str, Option<&String>)]) -> String {
    flags.iter().filter_map(|(flag, value)| Some(format!(" {flag} {}", shell_word((*value)?)))).collect()
}

/// The JSON name of a unit variant, so that text and JSON cannot drift apart.
pub fn name_of(variant: &impl Serialize) -> String {
    match serde_json::to_value(variant) {
        Ok(serde_json::Value::String(name)) => name,
        _ => String::new(),
    }
}

/// The first 64 bits of the SHA-256 of `bytes`, in hexadecimal.
pub fn digest(bytes: impl AsRef<[u8]>) -> String {
    Sha256::digest(bytes)[..8].iter().fold(String::new(), |mut hex, byte| {
        let _ = write!(hex, "{byte:02x}");
        hex
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn clipping_keeps_both_ends_and_whole_characters() {
        assert_eq!(clip("ééééé", 6), "é […] é");
        assert_eq!(clip("short", 6), "short");
    }

    #[test]
    fn a_command_is_taken_to_its_folder_whole() {
        let typed = |command, from: &str, to: &str| in_folder(command, from.as_ref(), to.as_ref());
        assert_eq!(typed("a && b", "web", "web"), "a && b");
        assert_eq!(typed("a && b", "web/src", "my api"), "cd '../../my api' && a && b");
        assert_eq!(typed("a || b # c", "", "api"), "cd api && { a || b # c\n}");
    }

    #[test]
    fn shell_words_are_quoted_only_when_needed() {
        assert_eq!(shell_word("a/b.txt"), "a/b.txt");
        assert_eq!(shell_word("it's $x"), r"'it'\''s $x'");
        assert_eq!(shell_word(""), "''");
    }
}
