//! Blocks, control flow and assignment.

use super::expressions::together;
use super::parser::Parser;
use super::tokens::Kind;
use crate::form::lowering::{binary, bind, branch, define, each, opaque, operation, perhaps, target};
use crate::form::{Binding, Expr, Pattern};

impl Parser<'_> {
    pub fn block(&mut self) -> Expr {
        let statements = self.list(["{", ";", "}"], Self::statement);
        Expr::Scoped(if statements.is_empty() { statements } else { vec![Expr::Block(statements)] })
    }

    pub fn statement(&mut self) -> Expr {
        self.nested(Expr::Unknown, |p| match p.peek() {
            ";" | "}" => Expr::Unknown,
            "{" => p.block(),
            "type" | "const" | "var" => {
                Expr::Block(p.declared().into_iter().map(|(name, value)| define(name, value)).collect())
            }
            "if" => p.conditional(),
            "for" => p.repetition(),
            "switch" | "select" => p.switch(),
            "go" | "defer" | "package" => {
                p.take();
                opaque(vec![p.expression()])
            }
            "return" => {
                p.take();
                let is_bare = matches!(p.peek(), ";" | "}");
                Expr::Return(Box::new(if is_bare { Expr::Null } else { together(p.expressions()) }))
            }
            "break" | "continue" | "goto" | "fallthrough" => {
                p.take();
                p.position += usize::from(p.token().kind == Kind::Name);
                Expr::Unknown
            }
            _ if p.token().kind == Kind::Name && p.ahead(1).text == ":" => {
                p.position += 2;
                opaque(vec![p.statement()])
            }
            _ => p.simple(),
        })
    }

    fn simple(&mut self) -> Expr {
        let left = self.expressions();
        self.assignment(together(left))
    }

    /// The rest of a simple statement that starts with `left`.
    fn assignment(&mut self, left: Expr) -> Expr {
        match self.peek() {
            "++" | "--" => {
                self.take();
                bind(Binding::Existing, target(left), Expr::Unknown)
            }
            mark if mark == "<-" || (self.token().kind == Kind::Mark && mark.ends_with('=')) => {
                match (self.take(), together(self.expressions())) {
                    ("<-", value) => opaque(vec![left, value]),
                    // The name of a type switch has another type in each case.
                    (":=", value) if self.behind(2) == "type" => value,
                    (":=", value) => bind(Binding::Block, target(left), value),
                    ("=", value) => bind(Binding::Existing, target(left), value),
                    (_, value) => {
                        let value = binary(mark.trim_end_matches('='), left.clone(), value);
                        bind(Binding::Existing, target(left), value)
                    }
                }
            }
            _ => left,
        }
    }

    /// Reads from a keyword to its body.
    fn header<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> T {
        self.take();
        let around = std::mem::replace(&mut self.in_header, true);
        let header = read(self);
        self.in_header = around;
        header
    }

    /// `first`, and the simple statements that follow it after semicolons.
    fn clauses(&mut self, first: Option<Expr>) -> Vec<Expr> {
        let mut clauses = Vec::from_iter(first);
        // A header has at most three parts.
        for _ in 0..3 {
            if (clauses.is_empty() || self.behind(1) == ";") && !matches!(self.peek(), ";" | "{") {
                clauses.push(self.simple());
            }
            if !self.eat(";") {
                break;
            }
        }
        clauses
    }

    fn conditional(&mut self) -> Expr {
        let mut clauses = self.header(|p| p.clauses(None));
        let (condition, start) = (clauses.pop().unwrap_or(Expr::Unknown), clauses.pop());
        let then = self.block();
        let otherwise = if self.eat("else") { self.statement() } else { Expr::Null };
        Expr::Scoped(vec![start.unwrap_or(Expr::Null), branch(condition, then, otherwise)])
    }

    fn repetition(&mut self) -> Expr {
        let line = self.token().line;
        let (names, mut parts) = self.header(|p| {
            let left = if matches!(p.peek(), ";" | "{" | "range") { Vec::new() } else { p.expressions() };
            p.position += usize::from(matches!(p.peek(), ":=" | "=") && p.ahead(1).text == "range");
            if p.eat("range") {
                return (Some(left), vec![p.expression()]);
            }
            let first = (!left.is_empty()).then(|| p.assignment(together(left)));
            let has_clauses = p.peek() == ";";
            let clauses = p.clauses(first);
            (None, if has_clauses { vec![opaque(clauses)] } else { clauses })
        });
        let body = self.block();
        if let Some(names) = names {
            let names = Pattern::List(names.into_iter().map(target).collect());
            return each(Binding::Block, names, operation("%entries", parts, line), body);
        }
        parts.push(body);
        Expr::Scoped(parts)
    }

    fn switch(&mut self) -> Expr {
        let mut parts = self.header(|p| p.clauses(None));
        self.expect("{");
        let around = std::mem::take(&mut self.in_header);
        while matches!(self.peek(), "case" | "default") {
            let mut case = Vec::from_iter((self.take() == "case").then(|| self.simple()));
            self.expect(":");
            let mut statements = Vec::new();
            while !self.at_close() && !matches!(self.peek(), "case" | "default") {
                let start = self.position;
                statements.push(self.statement());
                self.separator(";", start);
            }
            case.extend((!statements.is_empty()).then_some(Expr::Block(statements)));
            parts.push(perhaps(Expr::Scoped(case)));
        }
        self.in_header = around;
        self.expect("}");
        opaque(parts)
    }
}
