//! What a terminal may be sent: colour and wrapped lines.

use proofrun_receipt::Verdict;
use textwrap::{Options, WordSplitter};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tone {
    Good,
    Bad,
    Wait,
    Quiet,
}

impl Tone {
    pub fn of(verdict: Option<Verdict>) -> Self {
        match verdict {
            Some(Verdict::Passed) => Self::Good,
            Some(Verdict::Failed) => Self::Bad,
            _ => Self::Wait,
        }
    }
}

/// What the terminal can show. The default is for a pipe: no colour, no wrapping.
#[derive(Clone, Copy, Debug, Default)]
pub struct Style {
    pub color: bool,
    pub width: Option<usize>,
}

impl Style {
    pub fn paint(self, tone: Tone, text: &str) -> String {
        let code = match tone {
            Tone::Good => "1;32",
            Tone::Bad => "1;31",
            Tone::Wait => "1;33",
            Tone::Quiet => "2",
        };
        if self.color { format!("\x1b[{code}m{text}\x1b[0m") } else { text.to_owned() }
    }

    /// The lines of `text`, broken at spaces to fit after `indent` columns.
    pub fn wrap(self, text: &str, indent: usize) -> Vec<String> {
        let room = self.width.map_or(usize::MAX, |width| width.saturating_sub(indent).max(20));
        let options = Options::new(room).break_words(false).word_splitter(WordSplitter::NoHyphenation);
        text.lines().flat_map(|line| textwrap::wrap(line, &options)).map(String::from).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_break_at_spaces() {
        let style = Style { color: false, width: Some(24) };
        assert_eq!(style.wrap("one two three four five six", 4), ["one two three four", "five six"]);
        let wide = "十個の文字が並んでいる";
        assert_eq!(style.wrap(&format!("{wide} a-b\n\n  c"), 4), [wide, "a-b", "", "  c"]);
    }
}
