//! Code that may reach a function without naming it.

use std::cell::RefCell;
use std::collections::BTreeMap;

use proofrun_lang::code::{is_comment, line};
use proofrun_lang::syntax::Pattern;
use proofrun_lang::{Language, Node, Role};
use proofrun_receipt::Location;

use crate::names::{Index, Symbol, Users};

/// The places found so far, by the file and the class whose functions they may choose among.
#[derive(Default)]
pub struct Choosers(RefCell<BTreeMap<Symbol, Vec<Location>>>);

impl Choosers {
    pub fn of(&self, users: &Users, symbol: &Symbol) -> Vec<Location> {
        let home = Symbol { name: String::new(), ..symbol.clone() };
        self.0.borrow_mut().entry(home).or_insert_with(|| find(users, symbol)).clone()
    }
}

fn find(users: &Users, symbol: &Symbol) -> Vec<Location> {
    let (index, Some(language)) = (users.index, Language::of(&symbol.path)) else { return Vec::new() };
    let dynamic = &language.idioms.dynamic;
    let holding = |word: &str| {
        let is_source =
            |path: &&str| Language::of(path) == Some(language) && index.reading.role(path) == Role::Source;
        index.holding(word).into_iter().filter(is_source)
    };
    if let Some(owner) = &symbol.owner {
        let paths = holding(owner).chain([symbol.path.as_str()]);
        return paths.filter_map(|path| first(index, path, dynamic.reflects)).collect();
    }
    let mut found = Vec::from_iter(first(index, &symbol.path, dynamic.looks_up));
    if symbol.scope.is_none()
        && dynamic.modules_are_values
        && index.reading.role(&symbol.path) == Role::Source
    {
        found.extend(holding(Index::LOADS).filter_map(|path| first(index, path, dynamic.loads)));
        let importers = holding((language.syntax.import_word)(&symbol.path));
        found.extend(importers.flat_map(|path| users.as_value(path, &symbol.path)));
    }
    found
}

/// The first place in the code of `path` that matches.
fn first(index: &Index, path: &str, pattern: Option<Pattern>) -> Option<Location> {
    let (pattern, file) = (pattern?(), index.outline(path)?);
    let middles = pattern.find_iter(&file.source.text).map(|found| found.start() + found.len() / 2);
    let mut nodes = middles.filter_map(|at| file.source.root().descendant_for_byte_range(at, at + 1));
    let is_prose = |node: &Node| is_comment(*node) || node.kind().contains("content");
    nodes.find(|node| !is_prose(node)).map(|node| Location::line(path, line(node)))
}
