//! Rust, whose tests may stand in the same file as the code that they test.

use std::ops::Range;
use std::sync::LazyLock;

use proofrun_syntax::Node;
use regex::Regex;

use super::{DETECTS_TESTS, EQUALS_EVERYTHING, Ecosystem, PATCHES_ASSERTIONS, Test};
use crate::code::{Code, Edit, Function, Item, inside, items, statements};
use crate::pattern;
use crate::wire::{Canary, Wire};

pub static RUST: Ecosystem = Ecosystem {
    title: "Rust",
    tests: "tests.rs *_test.rs *_tests.rs",
    setup: ".cargo/config .cargo/config.toml .config/nextest.toml rust-toolchain rust-toolchain.toml \
        clippy.toml .clippy.toml rustfmt.toml .rustfmt.toml",
    dependencies: "Cargo.lock",
    manifest: Some((
        "Cargo.toml",
        "lib.test lib.doctest lib.harness bin.test bin.harness test package.autotests features.default profile \
         lints workspace.lints workspace.members workspace.default-members workspace.exclude",
    )),
    functions: &["function_item"],
    name: |code, item| match item.node.kind() {
        "function_item" | "mod_item" | "trait_item" => Some(code.field(item.node, "name").to_owned()),
        "impl_item" => code.field(item.node, "type").split('<').next().map(String::from),
        _ => None,
    },
    is_inline_test,
    docs,
    examples,
    find_tests,
    tripwire,
    on_load: |_, _| None,
    canary,
    preamble: |_, _| Vec::new(),
    breaker: Some("compile_error!(\"MARK\");"),
    signs: &[
        (r"fn eq\([^)]*\) -> bool \{\s*true\s*\}", EQUALS_EVERYTHING),
        (r"macro_rules! (assert|assert_eq|assert_ne|panic)\b", PATCHES_ASSERTIONS),
        (r"\bif !?cfg!\((not\()?test\)|#\[cfg\((not\()?test\)+\]\s*(return\b|if\b|\{)", DETECTS_TESTS),
        (r"#\[cfg\(not\(test\)\)\]\s*(pub\S* )?fn ", DETECTS_TESTS),
    ],
};

static TEST: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?m)^(\s*#\[[^\]]*\])*\s*#\[(\w+::)*(rs)?test(_case)?\b"));
static ONLY_IN_TESTS: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?m)^\s*#\[cfg\((all\((.*, *)?)?test\b"));

fn is_inline_test(code: &Code, item: &Item) -> bool {
    let lead = code.lead(item);
    !lead.is_empty() && (TEST.is_match(lead) || ONLY_IN_TESTS.is_match(lead))
}

fn docs(code: &Code, function: Option<&Function>) -> Option<Range<usize>> {
    let (start, prefix) = function.map_or((code.root().start_byte(), "//!"), |f| (f.item.lead, "///"));
    let lines =
        code.text[start..].split_inclusive('\n').take_while(|line| line.trim_start().starts_with(prefix));
    let end = start + lines.map(str::len).sum::<usize>();
    Some(start..code.text.len() - code.text[end..].trim_start_matches([' ', '\t']).len())
}

fn examples(docs: &str) -> Vec<&str> {
    let mut within = false;
    let mut lines: Vec<_> =
        docs.lines().map(|line| line.trim().trim_start_matches(['/', '!', ' '])).collect();
    lines.retain(|line| {
        within ^= line.starts_with("```");
        within
    });
    lines
}

fn find_tests(code: &Code) -> Vec<Test<'_>> {
    let all = inside(code.root(), |node| matches!(node.kind(), "mod_item" | "declaration_list"));
    let marked =
        all.into_iter().filter(|item| item.node.kind() == "function_item" && TEST.is_match(code.lead(item)));
    let tests = marked.filter_map(|Item { node, lead, .. }| {
        Some(Test {
            name: code.field(node, "name").to_owned(),
            node,
            body: node.child_by_field_name("body")?,
            lead,
        })
    });
    tests.collect()
}

/// One block that also builds in a `no_std` crate, as long as the target has `std`.
fn trip(wire: &Wire) -> String {
    format!(
        "{{ extern crate std as wired; static ONCE: wired::sync::Once = wired::sync::Once::new(); \
         ONCE.call_once(|| {{ let _ = wired::fs::File::create({}); }}); }};",
        wire.literal()
    )
}

/// Makes `statement` the first of `function`, and asks rustfmt and the lints to pass over it.
fn open_with(code: &Code, function: Node, body: Node, statement: &str) -> Vec<Edit> {
    let quiet = "#[rustfmt::skip] #[allow(warnings, unused, unused_extern_crates, clippy::all, \
        clippy::pedantic, clippy::nursery, clippy::restriction)]";
    let attribute = format!("{quiet}\n{}", code.indent(function).unwrap_or_default());
    let inner = items(body).into_iter().rfind(|item| item.node.kind() == "inner_attribute_item");
    let start = inner.map_or(body.start_byte() + 1, |item| item.node.end_byte());
    vec![Edit::insert(function.start_byte(), attribute), Edit::insert(start, statement)]
}

fn tripwire(code: &Code, function: &Function, wire: &Wire) -> Result<Vec<Edit>, &'static str> {
    let node = function.item.node;
    let modifiers = statements(node).into_iter().find(|child| child.kind() == "function_modifiers");
    if modifiers.is_some_and(|modifiers| code.of(modifiers).contains("const")) {
        return Err("a const fn cannot hold a tripwire");
    }
    Ok(open_with(code, node, function.body, &trip(wire)))
}

fn canary(code: &Code, test: &Test, wires: &Canary) -> Vec<Edit> {
    let mut edits = open_with(code, test.node, test.body, &trip(&wires.entered));
    let (start, end) = (edits[1].0.start, test.body.end_byte() - 1);
    let reached = trip(&wires.reached);
    if code.text[test.lead..start].contains("should_panic") {
        // Such a test fails by not panicking.
        let leave = "return ::core::default::Default::default();";
        edits.push(Edit::insert(start, format!("{reached} {leave}")));
        return edits;
    }
    let assertion =
        if code.of(test.body).contains("assert_eq!") { "assert_eq!(1, 2)" } else { "assert!(false)" };
    let failure = format!("{reached} {assertion}; {}", trip(&wires.survived));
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
