//! What the lowerings share: walking a syntax tree, the nesting limit and small constructors.

use std::sync::Arc;

use super::builder::Builder;
use super::*;
use crate::Node;

pub(super) struct Lowering<'t> {
    source: &'t str,
    /// The language's lowering of any node.
    expr: fn(&mut Lowering, Node) -> Expr,
    pub builder: Builder<'t>,
    depth: usize,
    /// Python names declared `global` or `nonlocal` in the function being lowered.
    pub outer_names: Vec<Name>,
}

impl<'t> Lowering<'t> {
    pub fn new(source: &'t str, root: Node, expr: fn(&mut Lowering, Node) -> Expr) -> Self {
        let statements = if root.is_error() { vec![root] } else { children(root) };
        let damaged = statements.into_iter().filter(Node::has_error).map(|statement| Damage {
            line: line(first_error(statement)),
            statement: source.get(statement.byte_range()).unwrap_or(source).to_owned(),
            too_deep: false,
        });
        let mut builder = Builder::default();
        builder.module.damaged.extend(damaged);
        Self { source, expr, builder, depth: 0, outer_names: Vec::new() }
    }

    pub fn finish(self, body: Vec<Expr>) -> Module {
        Module { body, ..self.builder.module }
    }

    pub fn text(&self, node: Node) -> &'t str {
        self.source.get(node.byte_range()).unwrap_or_default()
    }

    pub fn field_text(&self, node: Node, name: &str) -> &'t str {
        field(node, name).map_or("", |child| self.text(child))
    }

    /// The identifier at `node`, noted as a mention of the enclosing function.
    pub fn name(&mut self, node: Node) -> Name {
        self.builder.mention(self.text(node))
    }

    /// Runs `lower` one level deeper, or records damage past the limit.
    pub fn nested<T>(&mut self, node: Node, or: T, lower: impl FnOnce(&mut Self) -> T) -> T {
        if self.depth >= MAX_NESTING {
            self.builder.module.damaged.push(Damage {
                line: line(node),
                statement: String::new(),
                too_deep: true,
            });
            return or;
        }
        self.depth += 1;
        let lowered = lower(self);
        self.depth -= 1;
        lowered
    }

    /// Lowers a function: `fill` sets its parameters and body.
    pub fn function(
        &mut self,
        node: Node,
        name: Option<Name>,
        fill: impl FnOnce(&mut Self, &mut Function),
    ) -> Expr {
        let mut function = self.builder.open(name, line(node));
        fill(self, &mut function);
        self.builder.close(function)
    }

    pub fn number(&self, node: Node) -> Expr {
        number(self.text(node))
    }

    /// A quoted literal whose escapes follow C.
    pub fn quoted(&mut self, node: Node) -> Expr {
        let text = self.text(node);
        self.builder.literal(text.get(1..text.len().saturating_sub(1)).unwrap_or_default())
    }
}

/// Every child, lowered.
pub(super) fn all(l: &mut Lowering, node: Node) -> Vec<Expr> {
    children(node).into_iter().map(|child| (l.expr)(l, child)).collect()
}

/// The child called `name`, lowered.
pub(super) fn part(l: &mut Lowering, node: Node, name: &str) -> Expr {
    field(node, name).map_or(Expr::Null, |child| (l.expr)(l, child))
}

/// The first child, lowered.
pub(super) fn inner(l: &mut Lowering, node: Node) -> Expr {
    first(node).map_or(Expr::Null, |child| (l.expr)(l, child))
}

fn first_error(mut node: Node) -> Node {
    while !node.is_error() {
        let Some(child) = node.children(&mut node.walk()).find(Node::has_error) else { break };
        node = child;
    }
    node
}

pub(super) fn number(text: &str) -> Expr {
    text.replace('_', "").parse().map_or(Expr::Unknown, Expr::Number)
}

/// A node, or the number of a line.
pub(super) trait Located {
    fn line(self) -> u32;
}

impl Located for Node<'_> {
    fn line(self) -> u32 {
        u32::try_from(self.start_position().row + 1).unwrap_or(u32::MAX)
    }
}

impl Located for u32 {
    fn line(self) -> u32 {
        self
    }
}

pub(super) fn line(at: impl Located) -> u32 {
    at.line()
}

/// The named children, less comments.
pub(super) fn children(node: Node) -> Vec<Node> {
    let kept = |child: &Node| !child.is_extra() || child.is_error();
    node.named_children(&mut node.walk()).filter(kept).collect()
}

pub(super) fn first(node: Node) -> Option<Node> {
    node.named_child(0).filter(|child| !child.is_extra()).or_else(|| children(node).first().copied())
}

pub(super) fn field<'n>(node: Node<'n>, name: &str) -> Option<Node<'n>> {
    node.child_by_field_name(name)
}

pub(super) fn fields<'n>(node: Node<'n>, name: &str) -> Vec<Node<'n>> {
    node.children_by_field_name(name, &mut node.walk()).filter(Node::is_named).collect()
}

/// The children of the child called `name`.
pub(super) fn within<'n>(node: Node<'n>, name: &str) -> Vec<Node<'n>> {
    field(node, name).map(children).unwrap_or_default()
}

pub(super) fn has_token(node: Node, token: &str) -> bool {
    node.children(&mut node.walk()).any(|child| child.kind() == token)
}

pub(super) fn call(callee: Expr, args: Vec<Item>, node: impl Located) -> Expr {
    Expr::Call(Box::new(Call { callee, args, line: line(node) }))
}

/// A call of one of the form's own operations.
pub(super) fn operation(name: &str, args: Vec<Expr>, node: impl Located) -> Expr {
    call(Expr::Name(name.into()), args.into_iter().map(Item::Plain).collect(), node)
}

pub(super) fn member(owner: Expr, name: impl Into<Name>) -> Expr {
    Expr::Member(Box::new(owner), name.into())
}

pub(super) fn record(class: Option<Expr>, entries: Vec<Item>, node: impl Located) -> Expr {
    Expr::Record(Box::new(Record { class, entries, line: line(node) }))
}

pub(super) fn bind(binding: Binding, pattern: Pattern, value: Expr) -> Expr {
    Expr::Bind(binding, Box::new(pattern), Box::new(value))
}

pub(super) fn define(name: Name, value: Expr) -> Expr {
    bind(Binding::Block, Pattern::Name(name), value)
}

pub(super) fn store(owner: Expr, key: Name, value: Expr) -> Expr {
    bind(Binding::Existing, Pattern::Field(owner, Expr::Text(key)), value)
}

pub(super) fn lazy(value: Expr) -> Expr {
    Expr::Lazy(Arc::new(value))
}

pub(super) fn branch(condition: Expr, then: Expr, otherwise: Expr) -> Expr {
    Expr::If(Box::new([condition, then, otherwise]))
}

/// Code that may or may not run.
pub(super) fn perhaps(body: Expr) -> Expr {
    branch(Expr::Unknown, body, Expr::Null)
}

pub(super) fn each(binding: Binding, each: Pattern, over: Expr, body: Expr) -> Expr {
    Expr::For(Box::new(Loop { binding, each, over, body }))
}

/// Parts that are evaluated for what they do, with no known value.
pub(super) fn opaque(mut parts: Vec<Expr>) -> Expr {
    if parts.is_empty() {
        return Expr::Unknown;
    }
    parts.push(Expr::Unknown);
    Expr::Block(parts)
}

pub(super) fn binary(operator: &str, left: Expr, right: Expr) -> Expr {
    let op = match operator {
        "+" => Op::Add,
        "==" | "===" | "is" | "!=" | "!==" | "is not" => Op::Equal,
        "&&" | "and" => Op::And,
        "||" | "or" => Op::Or,
        "??" => Op::Coalesce,
        "in" | "not in" => Op::In,
        "%" => Op::Format,
        "|" => Op::Union,
        _ => Op::Other,
    };
    let result = Expr::Binary(op, Box::new(left), Box::new(right));
    match operator {
        "!=" | "!==" | "is not" | "not in" => Expr::Not(Box::new(result)),
        _ => result,
    }
}

/// An expression on the left of an assignment.
pub(super) fn target(expr: Expr) -> Pattern {
    match expr {
        Expr::Name(name) => Pattern::Name(name),
        Expr::Member(owner, name) => Pattern::Field(*owner, Expr::Text(name)),
        Expr::Index(owner, key) => Pattern::Field(*owner, *key),
        Expr::List(items) => Pattern::List(
            items
                .into_iter()
                .map(|item| match item {
                    Item::Plain(part) => target(part),
                    Item::Spread(part) => Pattern::Rest(Box::new(target(part))),
                    _ => Pattern::Ignore,
                })
                .collect(),
        ),
        _ => Pattern::Ignore,
    }
}

pub(super) fn param(pattern: Pattern, annotation: Option<Expr>, default: Option<Expr>) -> Param {
    Param { pattern, annotation, default, keywords: false }
}
