//! Types, as far as they decide what a literal or a zero value is. Pointers are what they point to.

use std::sync::Arc;

use super::parser::Parser;
use super::tokens::Kind;
use crate::form::lowering::{member, opaque, param, record};
use crate::form::{Class, Expr, Name, Param, Pattern};

pub enum Type<'t> {
    Named(Expr),
    /// A pointer, or a type with arguments or in parentheses.
    Wrapped(Box<Self>),
    Slice(Box<Self>),
    Array(Box<Self>),
    Map(Box<[Self; 2]>),
    Struct(Vec<Fields<'t>>),
    Other,
}

/// One line of a struct. It has no names if it is embedded.
pub struct Fields<'t> {
    pub names: Vec<&'t str>,
    kind: Expr,
    tag: &'t str,
}

impl Type<'_> {
    pub fn expr(&self) -> Expr {
        match self {
            Self::Named(name) => name.clone(),
            Self::Wrapped(inner) => inner.expr(),
            Self::Slice(element) | Self::Array(element) => {
                Expr::Index(Box::new(Expr::Name("list".into())), Box::new(element.expr()))
            }
            Self::Map(parts) => opaque(parts.iter().map(Self::expr).collect()),
            Self::Struct(_) | Self::Other => Expr::Unknown,
        }
    }

    pub fn element(&self) -> Option<&Self> {
        match self {
            Self::Slice(element) | Self::Array(element) => Some(element),
            Self::Map(parts) => Some(&parts[1]),
            _ => None,
        }
    }

    /// Whether it is, or holds, a type whose name ends in `Tool`.
    pub fn is_of_tools(&self) -> bool {
        match self {
            Self::Named(Expr::Name(name) | Expr::Member(_, name)) => name.ends_with("Tool"),
            Self::Wrapped(inner) => inner.is_of_tools(),
            other => other.element().is_some_and(Self::is_of_tools),
        }
    }

    pub fn zero(&self, line: u32) -> Expr {
        match self {
            Self::Slice(_) => Expr::List(Vec::new()),
            Self::Map(_) => record(None, Vec::new(), line),
            Self::Named(Expr::Member(..)) => record(Some(self.expr()), Vec::new(), line),
            _ => Expr::Unknown,
        }
    }

    /// The value of `type name ...`: a class for a struct, and otherwise a conversion.
    pub fn declared(self, name: Name, line: u32) -> Expr {
        let Self::Struct(lines) = self else { return Expr::Name("%identity".into()) };
        let mut class = Class { name: Some(name), line, ..Class::default() };
        for Fields { names, kind, tag } in lines {
            let json = tag.split_once("json:\"").and_then(|(_, rest)| rest.split('"').next());
            let wire_name = json.and_then(|json| json.split(',').next()).filter(|name| !name.is_empty());
            let optional = json.is_some_and(|json| json.contains(",omit"));
            for name in &names {
                let pattern = Pattern::Name(wire_name.unwrap_or(name).into());
                class.fields.push(param(pattern, Some(kind.clone()), optional.then_some(Expr::Null)));
            }
            if names.is_empty() {
                class.bases.push(kind);
            }
        }
        Expr::Class(Arc::new(class))
    }
}

impl<'t> Parser<'t> {
    pub fn at_type(&self) -> bool {
        self.token().kind == Kind::Name
            || matches!(
                self.peek(),
                "*" | "(" | "[" | "<-" | "map" | "chan" | "func" | "struct" | "interface"
            )
    }

    pub fn kind(&mut self) -> Type<'t> {
        self.nested(Type::Other, |p| match p.peek() {
            "[" => {
                let of = if p.token().span == 1 { Type::Slice } else { Type::Array };
                p.skip_group();
                of(Box::new(p.kind()))
            }
            "(" => Type::Wrapped(Box::new(p.enclosed_kind(["(", ",", ")"]))),
            _ if p.eat("*") => Type::Wrapped(Box::new(p.kind())),
            _ if p.eat("map") => Type::Map(Box::new([p.enclosed_kind(["[", ",", "]"]), p.kind()])),
            _ if p.eat("struct") => Type::Struct(p.list(["{", ";", "}"], Self::fields)),
            _ if p.eat("chan") || p.eat("<-") => {
                p.kind();
                Type::Other
            }
            _ if p.eat("interface") => {
                p.skip_group();
                Type::Other
            }
            _ if p.eat("func") => {
                p.skip_group();
                p.results();
                Type::Other
            }
            _ => p.named_kind(),
        })
    }

    fn enclosed_kind(&mut self, marks: [&str; 3]) -> Type<'t> {
        self.list(marks, Self::kind).pop().unwrap_or(Type::Other)
    }

    fn named_kind(&mut self) -> Type<'t> {
        let name = Expr::Name(self.name());
        let named = Type::Named(if self.eat(".") { member(name, self.name()) } else { name });
        if self.peek() != "[" {
            return named;
        }
        self.skip_group();
        Type::Wrapped(Box::new(named))
    }

    /// Passes over what a signature returns.
    pub fn results(&mut self) {
        if self.peek() == "(" {
            self.skip_group();
        } else if self.at_type() {
            self.kind();
        }
    }

    /// Whether a parameter or a field starts with its name, and not with its type.
    fn at_label(&self) -> bool {
        let next = self.ahead(1);
        let after = if next.text == "[" { self.ahead(next.span as usize + 2) } else { next };
        self.token().kind == Kind::Name
            && after.kind != Kind::Quoted
            && !matches!(after.text, "." | "," | ")" | ";" | "}")
    }

    fn fields(&mut self) -> Fields<'t> {
        let mut names = Vec::new();
        while self.token().kind == Kind::Name && self.ahead(1).text == "," {
            names.push(self.take());
            self.take();
        }
        if self.at_label() {
            names.push(self.take());
        }
        let kind = self.kind().expr();
        Fields { names, kind, tag: if self.token().kind == Kind::Quoted { self.take() } else { "" } }
    }

    pub fn parameters(&mut self) -> Vec<Param> {
        let mut params = self.list(["(", ",", ")"], |p| {
            let name = p.at_label().then(|| Pattern::Name(p.name()));
            let pattern = match (name, p.eat("...")) {
                (Some(name), true) => Pattern::Rest(Box::new(name)),
                (name, _) => name.unwrap_or(Pattern::Ignore),
            };
            param(pattern, Some(p.kind().expr()), None)
        });
        // In `a, b int`, what was read as the type `a` is a name.
        for at in (1..params.len()).rev() {
            if let [Param { pattern: pattern @ Pattern::Ignore, annotation, .. }, next] =
                &mut params[at - 1..=at]
                && !matches!(next.pattern, Pattern::Ignore)
                && let Some(Expr::Name(name)) = std::mem::replace(annotation, next.annotation.clone())
            {
                *pattern = Pattern::Name(name);
            }
        }
        params
    }
}
