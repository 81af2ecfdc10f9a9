//! Go. Every edit is written as gofmt would leave it, since gofmt cannot be asked to look away.

use super::{DETECTS_TESTS, EQUALS_EVERYTHING, Ecosystem, Test};
use crate::code::{Code, Edit, Function, Item, statements};
use crate::wire::{Canary, Wire};

pub static GO: Ecosystem = Ecosystem {
    title: "Go",
    tests: "*_test.go",
    setup: "go.work .golangci.* staticcheck.conf",
    dependencies: "go.mod go.sum go.work.sum vendor/modules.txt",
    manifest: None,
    functions: &["function_declaration", "method_declaration"],
    name,
    is_inline_test: |_, _| false,
    docs: |_, _| None,
    examples: |_| Vec::new(),
    find_tests,
    tripwire: |code, function: &Function, wire| {
        Ok(vec![open_with(code, function.body, &format!("{}()", wire.name)), declare(code, wire)])
    },
    on_load: |_, _| None,
    canary,
    preamble: |code, _| {
        let package = statements(code.root()).into_iter().find(|node| node.kind() == "package_clause");
        let after =
            |end: usize| code.text[end..].find(['\r', '\n']).map_or(code.text.len(), |more| end + more);
        let imports = "\n\nimport proofrunos \"os\"\nimport proofrunsync \"sync\"";
        package.map(|package| Edit::insert(after(package.end_byte()), imports)).into_iter().collect()
    },
    breaker: Some("var _ = MARK"),
    signs: &[
        (r"func \([^)]*\) Equals?\([^)]+\) bool \{\s*return true\s*\}", EQUALS_EVERYTHING),
        (r#"\btesting\.Testing\(\)|flag\.Lookup\("test\.|os\.Args\[0\], "\.test""#, DETECTS_TESTS),
    ],
};

fn name(code: &Code, item: &Item) -> Option<String> {
    let own = code.field(item.node, "name");
    match item.node.kind() {
        "function_declaration" => Some(own.to_owned()),
        "method_declaration" => {
            let receiver = *statements(item.node.child_by_field_name("receiver")?).first()?;
            Some(format!("{}.{own}", code.field(receiver, "type").trim_start_matches('*')))
        }
        _ => None,
    }
}

/// The name by which a test function knows its `*testing.T`.
fn handle<'a>(code: &'a Code, function: proofrun_syntax::Node) -> Option<&'a str> {
    let parameter = *statements(function.child_by_field_name("parameters")?).first()?;
    let name = code.field(parameter, "name");
    (code.field(parameter, "type").ends_with(".T") && !matches!(name, "" | "_")).then_some(name)
}

fn find_tests(code: &Code) -> Vec<Test<'_>> {
    let functions = statements(code.root()).into_iter().filter(|node| node.kind() == "function_declaration");
    let tests = functions.filter_map(|node| {
        let (name, body) = (code.field(node, "name"), node.child_by_field_name("body")?);
        let is_test = name.starts_with("Test") && handle(code, node).is_some();
        is_test.then(|| Test { name: name.to_owned(), node, body, lead: node.start_byte() })
    });
    tests.collect()
}

/// Makes `statement` the first of `body`, spreading a body of one line over several.
fn open_with(code: &Code, body: proofrun_syntax::Node, statement: &str) -> Edit {
    let inner = body.start_byte() + 1..body.end_byte() - 1;
    let (text, statement) = (&code.text[inner.clone()], statement.replace('\n', "\n\t"));
    match text.split_once('\n') {
        Some((rest, _)) if rest.trim().is_empty() || rest.trim_start().starts_with("//") => {
            Edit::insert(inner.start + rest.trim_end().len(), format!("\n\t{statement}"))
        }
        _ => Edit(inner, format!("{}\n", format!("\n\t{statement}\n\t{}", text.trim()).trim_end())),
    }
}

/// The function that trips `wire`. After its first call it neither allocates nor calls the system.
fn declare(code: &Code, wire: &Wire) -> Edit {
    let (name, path) = (&wire.name, wire.literal());
    let text = format!(
        "\nvar {name}Once proofrunsync.Once\n\nfunc {name}() {{\n\t{name}Once.Do(func() {{\n\
         \t\t_ = proofrunos.Mkdir({path}, 0700)\n\t}})\n}}\n"
    );
    Edit::insert(code.text.len(), text)
}

/// A deferred call runs however the test returns, and not when the process exits under it.
fn canary(code: &Code, test: &Test, wires: &Canary) -> Vec<Edit> {
    let (t, entered, reached) =
        (handle(code, test.node).unwrap_or("t"), &wires.entered.name, &wires.reached.name);
    let statement = format!(
        "{entered}()\ndefer func() {{\n\tif !{t}.Skipped() {{\n\t\t{reached}()\n\t\t{t}.Error(\"canary\")\n\t}}\n}}()"
    );
    vec![open_with(code, test.body, &statement), declare(code, &wires.entered), declare(code, &wires.reached)]
}
