//! A parsed source file: its functions, and edits to its text.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;

use proofrun_syntax::{Language, Node, Tree};

use crate::ecosystem::Ecosystem;

/// Files nested deeper than this are not read, which bounds every walk of a tree.
const DEEPEST: u32 = 400;

pub struct Code {
    pub text: String,
    pub ecosystem: &'static Ecosystem,
    tree: Tree,
}

/// A node, with what a walk knows of its surroundings.
#[derive(Clone, Copy)]
pub struct Item<'a> {
    pub node: Node<'a>,
    pub parent: Node<'a>,
    /// Where the comments, attributes and decorators above the node begin.
    pub lead: usize,
    /// Where whatever stands before those ends.
    pub gap: usize,
}

pub struct Function<'a> {
    /// With the classes, modules and functions around it, as in `Cart.total`.
    pub name: String,
    pub item: Item<'a>,
    pub body: Node<'a>,
    /// Stands for its own tokens, without layout, comments or the named functions inside it.
    pub fingerprint: u64,
}

/// Text to put in place of a range.
pub struct Edit(pub Range<usize>, pub String);

impl Edit {
    pub fn insert(at: usize, text: impl Into<String>) -> Self {
        Self(at..at, text.into())
    }
}

impl Code {
    /// `None` for a language that is not read, and for a file that is nested too deeply.
    pub fn parse(path: &str, text: String) -> Option<Self> {
        let language = Language::of(path)?;
        let tree = language.parse(&text)?;
        let (mut cursor, mut depth) = (tree.walk(), 0);
        'walk: while depth <= DEEPEST {
            if cursor.goto_first_child() {
                depth += 1;
                continue;
            }
            while !cursor.goto_next_sibling() {
                if !cursor.goto_parent() {
                    break 'walk;
                }
                depth -= 1;
            }
        }
        drop(cursor);
        (depth <= DEEPEST).then_some(Self { text, ecosystem: Ecosystem::of(language), tree })
    }

    pub fn root(&self) -> Node<'_> {
        self.tree.root_node()
    }

    pub fn of(&self, node: Node) -> &str {
        &self.text[node.byte_range()]
    }

    /// The text of the child that fills `field`; empty if there is none.
    pub fn field(&self, node: Node, field: &str) -> &str {
        node.child_by_field_name(field).map_or("", |child| self.of(child))
    }

    /// The comments, attributes and decorators above `item`.
    pub fn lead(&self, item: &Item) -> &str {
        &self.text[item.lead..item.node.start_byte()]
    }

    /// The indentation of `node`, if it is the first thing on its line.
    pub fn indent(&self, node: Node) -> Option<&str> {
        let before = &self.text[..node.start_byte()];
        let rest = before.trim_end_matches([' ', '\t']);
        (rest.is_empty() || rest.ends_with(['\n', '\u{feff}'])).then(|| &before[rest.len()..])
    }

    /// Puts `statement` before `node`: on a line of its own if `node` starts one, else beside it.
    pub fn before(&self, node: Node, statement: &str) -> Edit {
        let text = match self.indent(node) {
            Some(indent) => format!("{statement}\n").replace('\n', &format!("\n{indent}")),
            None => format!("{statement}; "),
        };
        Edit::insert(node.start_byte(), text)
    }

    /// Puts `lines` above the first statement, and so below a `#!` line or a leading comment.
    pub fn header(&self, lines: &str) -> Edit {
        Edit::insert(statements(self.root()).first().map_or(self.text.len(), Node::start_byte), lines)
    }

    /// The named functions that have a body, less those that belong to inline tests.
    pub fn functions(&self) -> Vec<Function<'_>> {
        let mut found = Vec::new();
        self.collect(self.root(), "", &mut DefaultHasher::new(), &mut found);
        found.sort_by_key(|function| function.item.node.start_byte());
        found
    }

    fn collect<'a>(
        &'a self,
        node: Node<'a>,
        scope: &str,
        hash: &mut DefaultHasher,
        found: &mut Vec<Function<'a>>,
    ) {
        node.kind_id().hash(hash);
        if node.child_count() == 0 || node.kind() == "string_content" {
            self.of(node).hash(hash);
        }
        for item in items(node).into_iter().filter(|item| !is_bare_string(item.node)) {
            if (self.ecosystem.is_inline_test)(self, &item) {
                continue;
            }
            let name = (self.ecosystem.name)(self, &item).map(|name| format!("{scope}{name}"));
            let inner = name.as_ref().map(|name| format!("{name}."));
            let inner = inner.as_deref().unwrap_or(scope);
            let is_function = self.ecosystem.functions.contains(&item.node.kind());
            match name.zip(item.node.child_by_field_name("body")).filter(|_| is_function) {
                Some((name, body)) => {
                    let mut own = DefaultHasher::new();
                    self.collect(item.node, inner, &mut own, found);
                    found.push(Function { name, item, body, fingerprint: own.finish() });
                }
                None => self.collect(item.node, inner, hash, found),
            }
        }
        hash.write_u8(0);
    }

    /// The text with `edits` made. Edits at one place keep their order, and line ends follow the file's.
    pub fn edited(&self, mut edits: Vec<Edit>) -> String {
        edits.sort_by_key(|edit| edit.0.start);
        let crlf = self.text.contains("\r\n");
        let (mut text, mut done) = (String::new(), 0);
        for Edit(range, new) in edits {
            text += &self.text[done..range.start.max(done)];
            text += &if crlf { new.replace("\r\n", "\n").replace('\n', "\r\n") } else { new };
            done = done.max(range.end);
        }
        text + &self.text[done..]
    }
}

/// The children of `parent`, each with the comments, attributes and decorators above it.
pub fn items(parent: Node<'_>) -> Vec<Item<'_>> {
    let (mut lead, mut gap, mut found) = (None, parent.start_byte(), Vec::new());
    for node in parent.children(&mut parent.walk()) {
        if node.child_by_field_name("inner").is_some() {
            // A Rust `//!` comment belongs to what is around it.
            (lead, gap) = (None, node.end_byte());
        } else if is_comment(node) || matches!(node.kind(), "attribute_item" | "decorator") {
            lead.get_or_insert(node.start_byte());
        } else {
            found.push(Item { node, parent, lead: lead.take().unwrap_or(node.start_byte()), gap });
            gap = node.end_byte();
        }
    }
    found
}

/// Everything inside `top` in the order of the text, without entering a node that `enter` refuses.
pub fn inside<'a>(top: Node<'a>, enter: impl Fn(Node) -> bool) -> Vec<Item<'a>> {
    let (mut found, mut waiting) = (Vec::new(), items(top));
    waiting.reverse();
    while let Some(item) = waiting.pop() {
        if enter(item.node) {
            waiting.extend(items(item.node).into_iter().rev());
        }
        found.push(item);
    }
    found
}

/// The named children of `block`, less comments.
pub fn statements(block: Node<'_>) -> Vec<Node<'_>> {
    block.named_children(&mut block.walk()).filter(|node| !is_comment(*node)).collect()
}

pub fn is_comment(node: Node) -> bool {
    node.kind().ends_with("comment") || node.kind() == "hash_bang_line"
}

/// A docstring, or a directive such as `"use strict"`. Either must stay first in its block.
pub fn is_bare_string(node: Node) -> bool {
    node.kind() == "expression_statement" && node.named_child(0).is_some_and(|only| only.kind() == "string")
}

pub fn line(node: Node) -> usize {
    node.start_position().row + 1
}

#[cfg(test)]
mod tests {
    use super::*;

    fn outline(path: &str, text: &str) -> Vec<(String, u64)> {
        let code = Code::parse(path, text.into()).unwrap();
        code.functions().into_iter().map(|function| (function.name, function.fingerprint)).collect()
    }

    #[test]
    fn functions_are_named_by_their_scope_in_every_language() {
        for (path, text, wanted) in [
            ("a.py", "class A:\n  def f(s):\n    def g(): return 1\n", "A.f A.f.g"),
            (
                "a.ts",
                "class A { f() {} }\nconst g = () => 1;\nexports.h = function () {};",
                "A.f g exports.h",
            ),
            ("a.go", "package a\nfunc (s *S) F() {}\nfunc g() {}\n", "S.F g"),
            ("a.rs", "impl S { fn f() {} }\n#[cfg(test)]\nmod t { fn g() {} }", "S.f"),
        ] {
            let names: Vec<_> = outline(path, text).into_iter().map(|(name, _)| name).collect();
            assert_eq!(names.join(" "), wanted);
        }
    }

    #[test]
    fn a_fingerprint_sees_code_and_not_layout() {
        let plain = outline("a.py", "def f(x):\n    if x:\n        g('a\\n')\n    h()\n");
        assert_eq!(
            plain,
            outline("a.py", "\u{feff}def f( x ):\r\n  'Doc.'\r\n  if x: # é\r\n    g('a\\n')\r\n  h()\r\n")
        );
        assert_ne!(plain, outline("a.py", "def f(x):\n    if x:\n        g('a\\n')\n        h()\n"));
        assert_ne!(plain, outline("a.py", "def f(x):\n    if x:\n        g('b\\n')\n    h()\n"));
    }

    #[test]
    fn deep_nesting_is_refused() {
        assert!(Code::parse("a.js", format!("x = {}{}", "[".repeat(9000), "]".repeat(9000))).is_none());
    }
}
