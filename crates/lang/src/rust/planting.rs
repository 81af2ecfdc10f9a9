//! Plants for Rust. Each planted function asks rustfmt and the lints to pass over it.

use tree_sitter::Node;

use crate::code::{Code, Edit, Item, Test, inside, items};
use crate::planting::{Canary, Loading, Planting, Wire};

pub static PLANTING: Planting = Planting {
    canary,
    preamble: |_| Vec::new(),
    loading: Loading::Compiled(|token| format!("compile_error!(\"{}\");", token.0)),
    blames: r"(?m)\berror: (proofrun\w+)$",
};

/// Whether the wire is switched on. It also builds in a `no_std` crate, if the target has `std`.
fn trip(wire: &Wire) -> String {
    let [path, switch] = wire.literals();
    format!(
        "({{ extern crate std as wired; static ON: wired::sync::OnceLock<bool> = wired::sync::OnceLock::new(); \
         *ON.get_or_init(|| {{ let _ = wired::fs::File::create({path}); wired::path::Path::new({switch}).exists() }}) }})"
    )
}

pub fn quiet(code: &Code, function: Node) -> Edit {
    let quiet = "#[rustfmt::skip] #[allow(warnings, unused, unused_extern_crates, unused_results, \
        overflowing_literals, arithmetic_overflow, unconditional_panic, clippy::all, \
        clippy::pedantic, clippy::nursery, clippy::restriction)]";
    Edit::insert(function.start_byte(), format!("{quiet}\n{}", code.indent(function).unwrap_or("")))
}

/// Where the first statement of `body` may stand.
pub fn start(body: Node) -> usize {
    let inner = items(body).into_iter().rfind(|item| item.node.kind() == "inner_attribute_item");
    inner.map_or(body.start_byte() + 1, |item| item.node.end_byte())
}

fn canary(code: &Code, test: &Test, wires: &Canary) -> Vec<Edit> {
    let (start, end, on) = (start(test.body), test.body.end_byte() - 1, trip(&wires.reached));
    let mut edits = vec![quiet(code, test.node)];
    if code.text[test.lead..start].contains("should_panic") {
        // Such a test fails by not panicking.
        edits.push(Edit::insert(start, format!("if {on} {{ return Default::default(); }}")));
        return edits;
    }
    let assertion =
        if code.of(test.body).contains("assert_eq!") { "assert_eq!(1, 2)" } else { "assert!(false)" };
    let failure = format!("if {on} {{ {assertion}; }} {};", trip(&wires.survived));
    let kind = Some(code.field(test.node, "return_type")).filter(|kind| !kind.is_empty()).unwrap_or("()");
    edits.push(Edit::insert(start, format!("let proofrun_value: {kind} = {{")));
    let own = inside(test.body, |node| {
        !matches!(node.kind(), "closure_expression" | "function_item" | "async_block")
    });
    for Item { node, .. } in own.into_iter().filter(|item| item.node.kind() == "return_expression") {
        edits.extend([
            Edit::insert(node.start_byte(), format!("{{ {failure} ")),
            Edit::insert(node.end_byte(), " }"),
        ]);
    }
    edits.push(Edit::insert(end, format!("}}; {failure} proofrun_value ")));
    edits
}
