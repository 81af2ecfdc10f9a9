//! How Rust names code, leaves it unwritten, and silences its checkers.

use tree_sitter::Node;

use super::{assertions, bindings};
use crate::code::{Code, Function, among, pattern};
use crate::idioms::{Called, Dynamic, Idioms, Span, Suppression};

pub static IDIOMS: Idioms = Idioms {
    bindings: bindings::bindings,
    locate: bindings::locate,
    joint: "::",
    declares: "function_item:name function_signature_item:name mod_item:name struct_item:name enum_item:name \
               const_item:name static_item:name field_declaration:name parameter:pattern let_declaration:pattern \
               for_expression:pattern closure_parameters tuple_pattern mut_pattern ref_pattern",
    labels: "field_initializer:field field_pattern",
    selves: "self Self super",
    common: "abs as_ref as_str clear clone collect contains count default expect extend filter find first flush \
             from get insert into is_empty iter join keys kind last len lock map max min name new next parse path \
             pop push read remove send sort split sum take to_owned to_string trim unwrap values write",
    is_method: |_, function| holder(function).is_some(),
    called,
    is_published: |code, path, function| {
        code.of(function.item.node).starts_with("pub ")
            && code.lead(&function.item).contains("///")
            && !path.ends_with("main.rs")
    },
    is_abstract: |_, function| holder(function).is_some_and(|it| it.kind() == "trait_item"),
    dynamic: Dynamic {
        globs: || pattern!(r"pub\S* use [^;]*\*"),
        loads: None,
        looks_up: Some(|| pattern!(r"\b(paste|concat_idents|include)!")),
        reflects: None,
        modules_are_values: false,
    },
    suppressions: &[
        Suppression {
            text: || pattern!(r"^#!\[allow\(([^)]*[ ,])?(warnings|clippy::all)\b"),
            span: Span::Everything,
            checkers: CHECKERS,
        },
        Suppression { text: || pattern!(r"^#!\[(allow|expect)\("), span: Span::File, checkers: CHECKERS },
        Suppression {
            text: || pattern!(r"#\[(cfg_attr\(.*)?(allow|expect)\("),
            span: Span::Nearby,
            checkers: CHECKERS,
        },
    ],
    assertions: &assertions::ASSERTIONS,
};

const CHECKERS: &str = "clippy warnings -Dwarnings #![deny";
/// Attributes that hand a function to nobody.
const PLAIN: &str = "allow cfg cfg_attr cold deprecated doc expect inline instrument must_use track_caller";

fn holder<'a>(function: &Function<'a>) -> Option<Node<'a>> {
    function.item.parent.parent().filter(|it| among("impl_item trait_item", it.kind()))
}

fn called(code: &Code, function: &Function) -> Called {
    let mut attributes = pattern!(r"(?m)^\s*#\[(?:\w+::)*(\w+)").captures_iter(code.lead(&function.item));
    let signature = &code.text[function.item.node.start_byte()..function.body.start_byte()];
    let is_bound = |it: Node| {
        it.prev_sibling().is_some_and(|above| pattern!(r"^#\[(py|wasm|napi|uniffi)").is_match(code.of(above)))
    };
    match holder(function) {
        None if function.name == "main" => Called::AsEntry,
        _ if attributes.any(|it| !among(PLAIN, &it[1])) || signature.contains("extern ") => {
            Called::Implicitly
        }
        Some(it) if it.child_by_field_name("trait").is_some() || is_bound(it) => Called::Implicitly,
        Some(it) if it.kind() == "trait_item" => Called::AsOverride,
        None | Some(_) => Called::ByName,
    }
}
