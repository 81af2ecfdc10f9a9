//! `never-called`: a new function that no test ran and nothing names.

use proofrun_lang::code::{Function, is_comment, line};
use proofrun_lang::idioms::{Called, Takes};
use proofrun_lang::mentions::{Usage, is_identifier};
use proofrun_lang::{Language, Node, Role};
use proofrun_receipt::unfinished::Unfinished;
use proofrun_receipt::{Depth, Fact, Finding, JudgedFunction, Level, Rule};

use super::added::{Added, Edited, finding};

/// A note for what a library publishes, since its callers are elsewhere.
pub fn check(added: &Added, judged: &[JudgedFunction]) -> Vec<Finding<Fact>> {
    let unused = added.functions().filter_map(|(file, function)| {
        let (source, index) = (&file.head.source, added.index);
        let idioms = source.language.idioms;
        let is_it = |it: &&JudgedFunction| it.name == function.name && it.source_ref.path == file.path;
        if judged.iter().find(is_it)?.level != Depth::NotRun
            || (idioms.called)(source, &function) != Called::ByName
            || (idioms.is_abstract)(source, &function)
            || index.is_cut()
        {
            return None;
        }
        let holders = index.holding(function.own_name()).into_iter();
        let (docs, others): (Vec<_>, Vec<_>) =
            holders.partition(|path| matches!(index.reading.role(path), Role::Cleared(_)));
        if others.iter().any(|path| names(added, path, file, &function)) {
            return None;
        }
        let is_published = (idioms.is_published)(source, file.path, &function) || !docs.is_empty();
        let found = finding(
            Rule::NeverCalled,
            file.path,
            line(function.item.node),
            Unfinished::NeverCalled { function: function.name },
        );
        Some(Finding { level: if is_published { Level::Note } else { found.level }, ..found })
    });
    unused.collect()
}

/// Whether the file at `path`, which holds the function's name, may mean it. A comment does not,
/// nor does the function itself or its own file's export of it.
fn names(added: &Added, path: &str, home: &Edited, function: &Function) -> bool {
    let file = Some(path).filter(|it| Language::of(it).is_some()).and_then(|it| added.index.outline(it));
    let Some(file) = file else { return true };
    let (source, name) = (&file.source, function.own_name());
    let is_own = |node: Node| {
        let is_export = file
            .binding_at(node.start_byte())
            .is_some_and(|it| it.local == name && it.takes == Takes::Name(name.into()));
        // `exports.name = …` stands before the function that it names.
        let on_its_line =
            line(node) == line(function.item.node) && node.end_byte() <= function.item.node.start_byte();
        path == home.path
            && (function.item.node.byte_range().contains(&node.start_byte()) || is_export || on_its_line)
    };
    let means = |node: &Node| match is_identifier(*node) {
        // A declaration without a body is an interface's.
        true if source.mention(*node).usage == Usage::Declares => {
            node.parent().is_some_and(|it| ["signature", "elem"].iter().any(|kind| it.kind().contains(kind)))
        }
        true => true,
        false => !is_comment(*node) && !node.parent().is_some_and(is_comment),
    };
    source.spelling(name).any(|node| !is_own(node) && means(&node))
}
