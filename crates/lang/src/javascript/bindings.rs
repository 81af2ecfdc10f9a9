//! The names that `import`, `export`, `require` and `module.exports` bind.

use tree_sitter::Node;

use crate::code::{Code, among, inside, statements};
use crate::idioms::{Binding, DEFAULT, Takes};
use crate::mentions::around;

pub fn bindings(code: &Code) -> Vec<Binding> {
    let mut found = Vec::new();
    let may_hold =
        |node: Node| ["require(", "import(", "exports"].iter().any(|it| code.of(node).contains(it));
    for node in inside(code.root(), may_hold).into_iter().map(|item| item.node) {
        match node.kind() {
            "import_statement" | "export_statement" => declared(code, node, &mut found),
            "call_expression" if among("require import", code.field(node, "function")) => {
                let first = found.len();
                required(code, node, &mut found);
                let is_optional =
                    around(node).any(|it| among("try_statement if_statement ternary_expression", it.kind()));
                found[first..].iter_mut().for_each(|binding| binding.is_optional = is_optional);
            }
            "assignment_expression" => exported(code, node, &mut found),
            _ => {}
        }
    }
    found
}

fn name(text: &str) -> Takes {
    Takes::Name(text.to_owned())
}

fn unquoted(text: &str) -> &str {
    text.trim_matches(['"', '\''])
}

fn declared(code: &Code, statement: Node, found: &mut Vec<Binding>) {
    let (specifier, first) = (unquoted(code.field(statement, "source")), found.len());
    for item in inside(statement, |node| among("import_clause named_imports export_clause", node.kind())) {
        let (node, own) = (item.node, code.field(item.node, "name"));
        let last = statements(node).last().map_or("", |it| code.of(*it));
        found.extend(match (node.kind(), item.parent.kind()) {
            ("import_specifier" | "export_specifier", _) => {
                Some(Binding::new(node, last, specifier, name(own)))
            }
            ("namespace_import" | "namespace_export", _) => {
                Some(Binding::new(node, last, specifier, Takes::Module))
            }
            ("import_require_clause", _) => node
                .named_child(0)
                .map(|local| Binding::new(node, code.of(local), unquoted(last), Takes::Module)),
            ("identifier", "import_clause") => {
                Some(Binding::new(node, code.of(node), specifier, name(DEFAULT)))
            }
            ("identifier", _) => Some(Binding::new(node, DEFAULT, "", name(code.of(node)))),
            ("*", _) => Some(Binding::new(node, "", specifier, Takes::All)),
            ("default", _) => statement
                .child_by_field_name("declaration")
                .map(|it| Binding::new(node, DEFAULT, "", name(code.field(it, "name")))),
            _ => None,
        });
    }
    if found.len() == first && !specifier.is_empty() {
        found.push(Binding::new(statement, "", specifier, Takes::Module));
    }
}

fn required(code: &Code, call: Node, found: &mut Vec<Binding>) {
    let argument = call.child_by_field_name("arguments").and_then(|all| all.named_child(0));
    let Some(specifier) = argument.filter(|it| it.kind() == "string").map(|it| unquoted(code.of(it))) else {
        return;
    };
    let mut holders =
        around(call).filter(|it| !among("await_expression parenthesized_expression", it.kind()));
    let Some(holder) = holders.next() else { return };
    let declarator = |node: Node<'_>| node.kind() == "variable_declarator";
    match (holder.child_by_field_name("name").filter(|_| declarator(holder)), holders.next()) {
        (Some(pattern), _) if pattern.kind() == "object_pattern" => {
            found.extend(
                members(code, pattern)
                    .map(|(key, value, _)| Binding::new(holder, value, specifier, name(key))),
            );
        }
        (Some(local), _) => found.push(Binding::new(holder, code.of(local), specifier, name(DEFAULT))),
        (None, Some(outer)) if holder.kind() == "member_expression" && declarator(outer) => {
            found.push(Binding::new(
                outer,
                code.field(outer, "name"),
                specifier,
                name(code.field(holder, "property")),
            ));
        }
        (None, _) if holder.kind() == "spread_element" || code.field(holder, "left") == "module.exports" => {
            found.push(Binding::new(call, "", specifier, Takes::All));
        }
        // The call itself is then the module's name.
        (None, _) => found.push(Binding::new(call, code.of(call), specifier, Takes::Module)),
    }
}

/// The key and the value of each member of an object or a pattern whose value is a name.
fn members<'a>(code: &'a Code, object: Node<'a>) -> impl Iterator<Item = (&'a str, &'a str, Node<'a>)> {
    statements(object).into_iter().filter_map(|node| match node.child_by_field_name("value") {
        Some(value) => {
            (value.kind() == "identifier").then(|| (code.field(node, "key"), code.of(value), node))
        }
        None => node.kind().starts_with("shorthand").then(|| (code.of(node), code.of(node), node)),
    })
}

fn exported(code: &Code, assignment: Node, found: &mut Vec<Binding>) {
    let Some(value) = assignment.child_by_field_name("right") else { return };
    let target = code.field(assignment, "left").trim_start_matches("module.");
    match (target.strip_prefix("exports"), value.kind()) {
        (Some(""), "object") => {
            found.extend(
                members(code, value).map(|(key, value, node)| Binding::new(node, key, "", name(value))),
            );
        }
        (Some(member), "identifier") => {
            let local = member.strip_prefix('.').unwrap_or(DEFAULT);
            found.push(Binding::new(assignment, local, "", name(code.of(value))));
        }
        (Some(""), _) => {
            let own = value.child_by_field_name("name").map_or("exports", |it| code.of(it));
            found.extend(assignment.child(0).map(|left| Binding::new(left, DEFAULT, "", name(own))));
        }
        _ => {}
    }
}
