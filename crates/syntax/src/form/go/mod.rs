//! Go in the shared form: the top level of a file.
//!
//! A Go package has to be read whole, and building a tree-sitter tree for it cost more than the
//! rest of a check. The grammar is small, so it is parsed here, straight to the form.

mod expressions;
mod handlers;
mod parser;
mod statements;
#[cfg(test)]
mod tests;
mod tokens;
mod types;

use super::lowering::{bind, call, define, lazy, store};
use super::{Binding, Expr, Module, Name, Pattern, Receiver};
use parser::Parser;
use tokens::Kind;

/// Declarations go to the package and imports to the file. The body attaches the methods, and
/// leaves in `%init` what runs once every file of the package is in place.
pub(super) fn module(source: &str) -> Module {
    let mut p = Parser::new(source);
    let (mut body, mut reads) = (Vec::new(), Vec::new());
    while p.token().kind != Kind::End {
        let (start, line) = (p.position, p.token().line);
        match p.peek() {
            "import" => body.extend(p.specs(Parser::import)),
            "func" if p.ahead(1).text == "(" => body.push(p.method(line)),
            "func" => {
                p.take();
                match p.named_function(Receiver::None, line) {
                    ("init", function) => reads.push(call(function, Vec::new(), line)),
                    (name, function) => p.declare(name.into(), function),
                }
            }
            "type" | "const" | "var" => {
                for (name, value) in p.declared() {
                    reads.push(if &*name == "_" { value.clone() } else { Expr::Name(name.clone()) });
                    p.declare(name, lazy(value));
                }
            }
            _ => reads.push(p.statement()),
        }
        p.separator(";", start);
        p.report(start);
    }
    body.push(define("%init".into(), lazy(Expr::Block(reads))));
    Module { body, ..p.out.module }
}

impl<'t> Parser<'t> {
    fn declare(&mut self, name: Name, value: Expr) {
        self.out.declare(bind(Binding::Function, Pattern::Name(name), value));
    }

    /// What follows a declaration's keyword: one item, or several in parentheses.
    fn specs<T>(&mut self, mut spec: impl FnMut(&mut Self) -> T) -> Vec<T> {
        self.take();
        if self.peek() == "(" { self.list(["(", ";", ")"], spec) } else { vec![spec(self)] }
    }

    fn import(&mut self) -> Expr {
        let alias = if self.token().kind == Kind::Name || self.peek() == "." { self.take() } else { "" };
        let path = self.word(Kind::Quoted).trim_matches(['"', '`']);
        let is_version = |s: &&str| s.strip_prefix('v').is_some_and(|n| n.parse::<u32>().is_ok());
        let last = path.rsplit('/').find(|segment| !is_version(segment)).unwrap_or(path);
        let package = Expr::Import(path.into());
        match alias {
            "." => Expr::ImportAll(Box::new(package)),
            "" => {
                let name = last.trim_start_matches("go-").trim_end_matches("-go").replace('-', "");
                define(name.into(), lazy(package))
            }
            alias => define(alias.into(), lazy(package)),
        }
    }

    fn method(&mut self, line: u32) -> Expr {
        self.take();
        let receiver = self.parameters().pop();
        let this = receiver.as_ref().and_then(|receiver| receiver.name().cloned()).unwrap_or_default();
        let (name, function) = self.named_function(Receiver::Instance(this), line);
        store(
            receiver.and_then(|receiver| receiver.annotation).unwrap_or(Expr::Unknown),
            name.into(),
            function,
        )
    }

    fn named_function(&mut self, receiver: Receiver, line: u32) -> (&'t str, Expr) {
        let name = self.word(Kind::Name);
        if self.peek() == "[" {
            self.skip_group();
        }
        (name, self.function(Some(name.into()), receiver, line))
    }

    /// The names and values of a `type`, `const` or `var`.
    fn declared(&mut self) -> Vec<(Name, Expr)> {
        match self.peek() {
            "type" => self.specs(Self::type_spec),
            _ => self.specs(Self::value_spec).into_iter().flatten().collect(),
        }
    }

    fn type_spec(&mut self) -> (Name, Expr) {
        let (line, name) = (self.token().line, self.name());
        // Type parameters, unless it is the length of an array.
        if self.peek() == "[" && self.token().span > 2 && self.ahead(2).text != "." {
            self.skip_group();
        }
        self.eat("=");
        (name.clone(), self.kind().declared(name, line))
    }

    fn value_spec(&mut self) -> Vec<(Name, Expr)> {
        let mut names = vec![self.name()];
        while self.eat(",") {
            names.push(self.name());
        }
        let (line, kind) = (self.token().line, self.at_type().then(|| self.kind()));
        let mut values = if self.eat("=") { self.expressions() } else { Vec::new() }.into_iter();
        let zero = || kind.as_ref().map_or(Expr::Unknown, |kind| kind.zero(line));
        names.into_iter().map(|name| (name, values.next().unwrap_or_else(zero))).collect()
    }
}
