//! The names that Rust's `use` and `mod` bind, and the files that their paths mean.

use tree_sitter::Node;

use super::imports::IMPORTS;
use crate::code::{Code, among, inside, pattern, statements};
use crate::idioms::{Binding, Takes};
use crate::imports::{Files, first_of};
use crate::mentions::around;
use crate::paths::{ancestors, file_name, folder_of, join};

pub fn bindings(code: &Code) -> Vec<Binding> {
    let holders = "mod_item declaration_list impl_item function_item block";
    let mut found = Vec::new();
    for item in inside(code.root(), |node| among(holders, node.kind())) {
        let (node, first) = (item.node, found.len());
        if node.kind() == "mod_item" && node.child_by_field_name("body").is_none() {
            let name = code.field(node, "name");
            found.push(Binding::new(node, name, &format!("self::{name}"), Takes::Module));
        } else if let Some(tree) =
            node.child_by_field_name("argument").filter(|_| node.kind() == "use_declaration")
        {
            flatten(code, tree, "", &mut found);
        }
        for binding in &mut found[first..] {
            // Inside an inline module, `super` is still this file.
            let depth = around(node).filter(|it| it.kind() == "mod_item").count();
            binding.specifier = binding.specifier.replacen("super", "self", depth);
            binding.range = node.byte_range();
            binding.is_optional = code.lead(&item).contains("cfg(feature");
        }
    }
    found
}

fn flatten(code: &Code, node: Node, above: &str, found: &mut Vec<Binding>) {
    let whole =
        |part: &str| format!("{above}::{part}").trim_matches(':').trim_end_matches("::self").to_owned();
    match node.kind() {
        "use_list" => statements(node).into_iter().for_each(|part| flatten(code, part, above, found)),
        "scoped_use_list" => {
            let above = whole(code.field(node, "path"));
            node.child_by_field_name("list").into_iter().for_each(|list| flatten(code, list, &above, found));
        }
        "use_wildcard" => {
            found.push(Binding::new(node, "", &whole(code.of(node).trim_end_matches('*')), Takes::All))
        }
        kind => {
            let path = whole(if kind == "use_as_clause" { code.field(node, "path") } else { code.of(node) });
            let (specifier, name) = path.rsplit_once("::").unwrap_or((&path, &path));
            let takes = if specifier == path { Takes::Module } else { Takes::Name(name.into()) };
            let local = node.child_by_field_name("alias").map_or(name, |alias| code.of(alias));
            found.push(Binding::new(node, local, specifier, takes));
        }
    }
}

/// Follows a path from its file, or from the library of the tree that it starts with.
pub fn locate(files: &dyn Files, specifier: &str, from: &str) -> Option<String> {
    let step = |file: String, part: &str| {
        let is_inline = || files.read(&file).is_some_and(|text| text.contains(&format!("mod {part} {{")));
        // Each file straight below these folders is the root of a crate.
        let is_root = among("tests examples benches bin", file_name(folder_of(&file)));
        let beside = || (IMPORTS.submodule)(files, &join(folder_of(&file), part)?).filter(|_| is_root);
        (IMPORTS.locate)(files, part, &file).or_else(beside).or_else(|| is_inline().then(|| file.clone()))
    };
    let mut parts = specifier.split("::").map(str::trim);
    let first = parts.next()?;
    parts.try_fold(step(from.to_owned(), first).or_else(|| library(files, first, from))?, step)
}

fn library(files: &dyn Files, name: &str, from: &str) -> Option<String> {
    if among("std core alloc", name) || name.starts_with(char::is_uppercase) {
        return None;
    }
    let may_be = |path: &&str| {
        file_name(path) == "Cargo.toml"
            && (ancestors(from).any(|up| up == folder_of(path))
                || name.contains(&file_name(folder_of(path)).replace('-', "_")))
    };
    let is_it = |text: &str| {
        pattern!(r#"(?m)^name *= *"(.+)""#).captures_iter(text).any(|it| it[1].replace('-', "_") == name)
    };
    let manifest =
        files.below("").filter(may_be).find(|path| files.read(path).is_some_and(|text| is_it(&text)))?;
    first_of(files, folder_of(manifest), &["/src/lib.rs"])
}
