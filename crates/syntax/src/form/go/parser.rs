//! A position in the tokens. Parsing never stops: an error is noted, and what follows is still read.

use super::tokens::{self, Kind, Token};
use crate::form::builder::Builder;
use crate::form::{Damage, MAX_NESTING, Name};

pub struct Parser<'t> {
    pub source: &'t str,
    pub out: Builder<'t>,
    tokens: Vec<Token<'t>>,
    pub position: usize,
    /// Every bracket and quote of the file has its partner.
    pub is_paired: bool,
    /// In the header of an `if`, a `for` or a `switch`, where a brace after a name opens the body.
    pub in_header: bool,
    pub depth: usize,
    /// The first error of the top-level statement being read.
    damage: Option<Damage>,
}

impl<'t> Parser<'t> {
    pub fn new(source: &'t str) -> Self {
        let ((tokens, is_paired), out) = (tokens::read(source), Builder::default());
        Self { source, out, tokens, position: 0, is_paired, in_header: false, depth: 0, damage: None }
    }

    pub fn ahead(&self, distance: usize) -> &Token<'t> {
        &self.tokens[(self.position + distance).min(self.tokens.len() - 1)]
    }

    pub fn token(&self) -> &Token<'t> {
        &self.tokens[self.position]
    }

    /// The text of the token `distance` back.
    pub fn behind(&self, distance: usize) -> &'t str {
        self.tokens[self.position.saturating_sub(distance)].text
    }

    pub fn peek(&self) -> &'t str {
        self.token().text
    }

    pub fn take(&mut self) -> &'t str {
        let text = self.peek();
        self.position += usize::from(self.token().kind != Kind::End);
        text
    }

    pub fn eat(&mut self, text: &str) -> bool {
        let is_next = self.peek() == text;
        self.position += usize::from(is_next);
        is_next
    }

    pub fn expect(&mut self, text: &str) {
        if !self.eat(text) {
            self.fail();
        }
    }

    pub fn fail(&mut self) {
        let line = self.token().line;
        self.damage.get_or_insert(Damage { line, statement: String::new(), too_deep: false });
    }

    /// The next token, which has to be of this kind.
    pub fn word(&mut self, kind: Kind) -> &'t str {
        if self.token().kind == kind {
            return self.take();
        }
        self.fail();
        ""
    }

    /// An identifier, noted as a mention of the enclosing function.
    pub fn name(&mut self) -> Name {
        let word = self.word(Kind::Name);
        self.out.mention(word)
    }

    /// Passes over a bracket and all that it holds.
    pub fn skip_group(&mut self) {
        match self.token().span {
            0 => self.fail(),
            span => self.position += span as usize + 1,
        }
    }

    /// Whether a list or a block can go no further. A function declaration ends any that was left open.
    pub fn at_close(&self) -> bool {
        match self.peek() {
            "func" => !self.is_paired && self.ahead(1).kind == Kind::Name,
            text => matches!(text, ")" | "]" | "}" | ""),
        }
    }

    /// Reads the items between `open` and `close`.
    pub fn list<T>(
        &mut self,
        [open, separator, close]: [&str; 3],
        mut item: impl FnMut(&mut Self) -> T,
    ) -> Vec<T> {
        let mut items = Vec::new();
        if !self.eat(open) {
            self.fail();
            return items;
        }
        let around = std::mem::take(&mut self.in_header);
        while !self.at_close() {
            let start = self.position;
            items.push(item(self));
            self.separator(separator, start);
        }
        self.in_header = around;
        self.expect(close);
        items
    }

    /// Ends an item that began at `start`, and makes sure of progress.
    pub fn separator(&mut self, separator: &str, start: usize) {
        if !self.eat(separator) && !self.at_close() {
            self.fail();
        }
        if self.position == start {
            self.fail();
            self.take();
        }
    }

    /// Goes one level deeper, or notes that this is past the limit.
    pub fn descend(&mut self) -> bool {
        self.depth += 1;
        if self.depth > MAX_NESTING && !self.damage.as_ref().is_some_and(|damage| damage.too_deep) {
            self.damage = Some(Damage { line: self.token().line, statement: String::new(), too_deep: true });
        }
        self.depth <= MAX_NESTING
    }

    /// Runs `read` one level deeper. Past the limit, the rest of the statement or bracket is `or`.
    pub fn nested<T>(&mut self, or: T, read: impl FnOnce(&mut Self) -> T) -> T {
        let depth = self.depth;
        let result = if self.descend() {
            read(self)
        } else {
            while !self.at_close() && self.peek() != ";" {
                self.position += self.token().span as usize + 1;
            }
            or
        };
        self.depth = depth;
        result
    }

    /// Reports the error, if any, of the top-level statement that began at `start`.
    pub fn report(&mut self, start: usize) {
        if let Some(damage) = self.damage.take() {
            let statement = self.source[self.tokens[start].offset..self.token().offset].to_owned();
            self.out.module.damaged.push(Damage { statement, ..damage });
        }
    }
}
