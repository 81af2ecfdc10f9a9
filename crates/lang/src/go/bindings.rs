//! The names that Go's imports bind.

use crate::code::{Code, inside, pattern};
use crate::idioms::{Binding, Takes};

pub fn bindings(code: &Code) -> Vec<Binding> {
    let all = inside(code.root(), |node| node.kind().starts_with("import_"));
    let specs = all.into_iter().map(|item| item.node).filter(|node| node.kind() == "import_spec");
    let binding = |node| {
        let path = code.field(node, "path").trim_matches(['"', '`']);
        let folder = path.rsplit('/').find(|part| !pattern!(r"^v\d+$").is_match(part)).unwrap_or(path);
        match code.field(node, "name") {
            "." => Binding::new(node, "", path, Takes::All),
            "" => Binding::new(node, folder.rsplit('-').next().unwrap_or(folder), path, Takes::Module),
            alias => Binding::new(node, alias, path, Takes::Module),
        }
    };
    specs.map(binding).collect()
}
