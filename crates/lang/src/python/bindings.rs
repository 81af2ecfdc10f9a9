//! The names that Python's imports bind.

use tree_sitter::Node;

use crate::code::{Code, among, inside, statements};
use crate::idioms::{Binding, Takes};
use crate::mentions::around;

pub fn bindings(code: &Code) -> Vec<Binding> {
    let holds_statements = |node: Node| {
        node.kind() == "block"
            || ["_statement", "_clause", "_definition"].iter().any(|it| node.kind().ends_with(it))
    };
    let mut found = Vec::new();
    for node in inside(code.root(), holds_statements).into_iter().map(|item| item.node) {
        if !among("import_statement import_from_statement", node.kind()) {
            continue;
        }
        let is_optional =
            around(node).any(|it| among("try_statement if_statement with_statement", it.kind()));
        let mut bind = |local: &str, specifier: &str, takes| {
            found.push(Binding { is_optional, ..Binding::new(node, local, specifier, takes) });
        };
        let package = code.field(node, "module_name");
        if statements(node).iter().any(|part| part.kind() == "wildcard_import") {
            bind("", package, Takes::All);
        }
        for part in node.children_by_field_name("name", &mut node.walk()) {
            let name = code.of(part.child_by_field_name("name").unwrap_or(part));
            let local = part.child_by_field_name("alias").map_or(name, |alias| code.of(alias));
            if !package.is_empty() {
                bind(local, package, Takes::Name(name.into()));
                continue;
            }
            bind(local, name, Takes::Module);
            // `import a.b` also binds `a`.
            if let Some((top, _)) = local.split_once('.') {
                bind(top, top, Takes::Module);
            }
        }
    }
    found
}
