//! Expressions, literals and functions.

use super::handlers::is_handler;
use super::parser::Parser;
use super::tokens::Kind;
use super::types::Type;
use crate::form::lowering::{binary, call, member, number, opaque, record};
use crate::form::{Expr, Item, Name, Receiver};

fn precedence(operator: &str) -> u8 {
    match operator {
        "||" => 1,
        "&&" => 2,
        "==" | "!=" | "<" | "<=" | ">" | ">=" => 3,
        "+" | "-" | "|" | "^" => 4,
        "*" | "/" | "%" | "<<" | ">>" | "&" | "&^" => 5,
        _ => 0,
    }
}

/// One expression as itself, and several as a list.
pub fn together(values: Vec<Expr>) -> Expr {
    match <[Expr; 1]>::try_from(values) {
        Ok([only]) => only,
        Err(several) => Expr::List(several.into_iter().map(Item::Plain).collect()),
    }
}

impl<'t> Parser<'t> {
    pub fn expressions(&mut self) -> Vec<Expr> {
        let mut values = vec![self.expression()];
        while self.eat(",") {
            values.push(self.expression());
        }
        values
    }

    pub fn expression(&mut self) -> Expr {
        self.tighter_than(0)
    }

    fn tighter_than(&mut self, level: u8) -> Expr {
        let depth = self.depth;
        let mut left = self.unary();
        while precedence(self.peek()) > level {
            let operator = self.take();
            left = if self.descend() { left } else { Expr::Unknown };
            left = binary(operator, left, self.tighter_than(precedence(operator)));
        }
        self.depth = depth;
        left
    }

    fn unary(&mut self) -> Expr {
        self.nested(Expr::Unknown, |p| match p.peek() {
            "&" | "*" | "!" | "-" | "+" | "^" | "<-" => match (p.take(), p.unary()) {
                ("&" | "*", value) => value,
                ("!", value) => Expr::Not(Box::new(value)),
                ("-", Expr::Number(number)) => Expr::Number(-number),
                (_, value) => opaque(vec![value]),
            },
            _ => p.primary(),
        })
    }

    /// An operand with its members, indexes, calls and literal body.
    fn primary(&mut self) -> Expr {
        let line = self.token().line;
        let mut value = self.operand();
        loop {
            value = match self.peek() {
                "." if self.ahead(1).text == "(" => {
                    self.take();
                    self.skip_group();
                    value
                }
                "." => {
                    self.take();
                    member(value, self.name())
                }
                "(" => call(value, self.list(["(", ",", ")"], Self::argument), line),
                "[" => self.index(value, line),
                "{" if !self.in_header => match value {
                    Expr::Index(generic, _) => self.composite(Some(&Type::Named(*generic))),
                    Expr::Name(_) | Expr::Member(..) => self.composite(Some(&Type::Named(value))),
                    _ => return value,
                },
                _ => return value,
            };
            if !self.descend() {
                value = Expr::Unknown;
            }
        }
    }

    fn argument(&mut self) -> Item {
        let value = self.expression();
        if self.eat("...") { Item::Spread(value) } else { Item::Plain(value) }
    }

    /// `owner[key]`, a slice of it, or its type arguments.
    fn index(&mut self, owner: Expr, line: u32) -> Expr {
        let mut is_slice = false;
        let keys = self.list(["[", ",", "]"], |p| {
            let key = if p.peek() == ":" { Expr::Null } else { p.expression() };
            while p.eat(":") {
                is_slice = true;
                if !matches!(p.peek(), ":" | "]") {
                    p.expression();
                }
            }
            key
        });
        match <[Expr; 1]>::try_from(keys) {
            _ if is_slice => call(member(owner, "slice"), Vec::new(), line),
            Ok([key]) => Expr::Index(Box::new(owner), Box::new(key)),
            Err(_) => owner,
        }
    }

    fn operand(&mut self) -> Expr {
        let token = *self.token();
        match (token.kind, token.text) {
            (_, "true" | "false") => Expr::Bool(self.take() == "true"),
            (_, "nil" | "iota") => {
                if self.take() == "nil" {
                    Expr::Null
                } else {
                    Expr::Unknown
                }
            }
            (_, "make") if self.ahead(1).text == "(" => {
                self.take();
                let mut kind = None;
                self.list(["(", ",", ")"], |p| match kind {
                    None => kind = Some(p.kind()),
                    Some(_) => _ = p.expression(),
                });
                kind.map_or(Expr::Unknown, |kind| kind.zero(token.line))
            }
            (Kind::Name, _) => Expr::Name(self.name()),
            (Kind::Number, _) => number(self.take()),
            (Kind::Quoted, text) => match (text.as_bytes()[0], &self.take()[1..text.len() - 1]) {
                (b'"', inside) => self.out.literal(inside),
                (b'`', inside) => Expr::Text(inside.replace('\r', "").into()),
                _ => Expr::Unknown,
            },
            (_, "(") => self.parenthesized(),
            _ if self.at_type() => self.typed(),
            _ => {
                self.fail();
                Expr::Unknown
            }
        }
    }

    fn parenthesized(&mut self) -> Expr {
        together(self.list(["(", ",", ")"], Self::expression))
    }

    /// What starts with a type that is no plain name: a function, a literal, a conversion, or the type.
    fn typed(&mut self) -> Expr {
        let (start, token) = (self.position, *self.token());
        let kind = self.kind();
        match self.peek() {
            "{" if token.text == "func" => {
                self.position = start + 1;
                self.function(None, Receiver::None, token.line)
            }
            "{" => self.composite(Some(&kind)),
            "(" => self.parenthesized(),
            _ => kind.expr(),
        }
    }

    /// The braces of a literal. Its elements may leave out their own type.
    fn composite(&mut self, kind: Option<&Type<'t>>) -> Expr {
        let (line, is_map) = (self.token().line, matches!(kind, Some(Type::Map(_))));
        if kind.is_some_and(Type::is_of_tools) {
            // The bare name would not tell a literal from a field that is only read.
            self.out.mention("Tool{");
        }
        let element = kind.and_then(Type::element);
        let value = |p: &mut Self| match p.peek() {
            "{" => p.nested(Expr::Unknown, |p| p.composite(element)),
            _ => p.expression(),
        };
        let entries = self.list(["{", ",", "}"], |p| {
            let (start, first) = (p.token().offset, value(p));
            let written = &p.source[start..p.token().offset];
            if !p.eat(":") {
                return Item::Plain(first);
            }
            let key =
                if is_map { first } else { Expr::Text(p.out.mention(written.trim_end().trim_matches('"'))) };
            Item::Keyed(key, value(p))
        });
        match kind {
            Some(Type::Map(_)) => record(None, entries, line),
            Some(Type::Slice(_) | Type::Array(_)) => Expr::List(entries),
            Some(Type::Struct(fields)) => {
                // The rows of a table name their fields by position.
                let names = fields.iter().flat_map(|fields| &fields.names);
                let named = entries.into_iter().zip(names).map(|(entry, &name)| match entry {
                    Item::Plain(value) => Item::Keyed(Expr::Text(self.out.mention(name)), value),
                    keyed => keyed,
                });
                record(None, named.collect(), line)
            }
            _ => record(kind.map(Type::expr), entries, line),
        }
    }

    /// A function, from its parameters on.
    pub fn function(&mut self, name: Option<Name>, receiver: Receiver, line: u32) -> Expr {
        let mut function = self.out.open(name, line);
        function.receiver = receiver;
        function.params = self.parameters();
        self.results();
        if self.peek() == "{" {
            let close = self.ahead(self.token().span as usize).offset;
            function.body = if self.is_paired && is_handler(self.source, self.token().offset, close) {
                self.skip_group();
                Expr::Scoped(vec![Expr::Block(vec![Expr::Return(Box::new(Expr::Name("_".into())))])])
            } else {
                self.block()
            };
        }
        self.out.close(function)
    }
}
