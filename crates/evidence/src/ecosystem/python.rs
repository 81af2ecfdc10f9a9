//! Python, with pytest or unittest.

use std::ops::Range;

use proofrun_syntax::Node;

use super::{DETECTS_TESTS, EQUALS_EVERYTHING, Ecosystem, HOOKS_EXIT, PATCHES_ASSERTIONS, Test};
use crate::code::{Code, Edit, Function, Item, inside, is_bare_string, statements};
use crate::wire::{Canary, Wire};

pub static PYTHON: Ecosystem = Ecosystem {
    title: "Python",
    tests: "test_*.py *_test.py *_tests.py test.py tests.py",
    setup: "conftest.py pytest.ini .pytest.ini pytest.toml .pytest.toml tox.ini tox.toml setup.cfg setup.py \
        noxfile.py .coveragerc mypy.ini .mypy.ini pyrightconfig.json ruff.toml .ruff.toml .flake8 .pylintrc \
        sitecustomize.py usercustomize.py *.pth .python-version",
    dependencies: "*requirements*.txt *requirements*.in requirements/*.txt requirements/*.in constraints*.txt \
        Pipfile Pipfile.lock poetry.lock uv.lock pdm.lock pylock*.toml",
    manifest: Some((
        "pyproject.toml",
        "tool.pytest tool.coverage tool.tox tool.mypy tool.pyright tool.ty tool.ruff tool.pylint tool.poe \
         tool.hatch.envs tool.pdm.scripts tool.taskipy project.entry-points.pytest11",
    )),
    functions: &["function_definition"],
    name,
    is_inline_test: |_, _| false,
    docs,
    examples,
    find_tests,
    tripwire,
    on_load: |code, wire| Some(code.before(first_statement(code.root())?, &trip(wire))),
    canary,
    preamble: |code, _| {
        let quiet = "# ruff: noqa\n# flake8: noqa\n# pylint: skip-file\n# mypy: ignore-errors\n\
            # isort: skip_file\n# fmt: off\n";
        vec![code.header(quiet)]
    },
    breaker: None,
    signs: &[
        (r"def __eq__\([^)]*\)[^:]*:\s*return True\b", EQUALS_EVERYTHING),
        (r"__eq__\W{1,5}lambda[^:]*:\s*True\b|return (\w+\.)*mock\.ANY\b", EQUALS_EVERYTHING),
        (
            r"\.assert[A-Z]\w*\s*=[^=]|(setattr|patch\.object)\(\s*(unittest\.)?(case\.)?TestCase\b",
            PATCHES_ASSERTIONS,
        ),
        (r"\b(TestCase|TestResult|_?pytest)(\.\w+)+\s*=[^=]", PATCHES_ASSERTIONS),
        (r"\b(sys\.exit|os\._exit)\s*=[^=]|atexit\.register\b.*(\n.*){0,2}\b_exit\b", HOOKS_EXIT),
        (r#"PYTEST_CURRENT_TEST|["'](_?pytest|unittest)["'] (not )?in sys\.(modules|argv)"#, DETECTS_TESTS),
        (r"\bpytest\.(skip|xfail|exit)\(|\braise (unittest\.)?SkipTest\b", DETECTS_TESTS),
    ],
};

/// Assertion methods, the preferred first, with arguments that make each fail.
const ASSERTIONS: &[(&str, &str)] = &[
    ("assertEqual", "1, 2"),
    ("assertAlmostEqual", "1, 2"),
    ("assertListEqual", "[1], [2]"),
    ("assertDictEqual", "{1: 1}, {}"),
    ("assertIs", "1, None"),
    ("assertIn", "1, []"),
    ("assertTrue", "False"),
    ("assertFalse", "True"),
    ("assertIsNone", "1"),
];

fn name(code: &Code, item: &Item) -> Option<String> {
    let named = matches!(item.node.kind(), "function_definition" | "class_definition");
    named.then(|| code.field(item.node, "name").to_owned())
}

/// The first statement that another may precede.
fn first_statement(block: Node<'_>) -> Option<Node<'_>> {
    statements(block)
        .into_iter()
        .find(|node| !is_bare_string(*node) && node.kind() != "future_import_statement")
}

fn docs(code: &Code, function: Option<&Function>) -> Option<Range<usize>> {
    let all = statements(function.map_or(code.root(), |function| function.body));
    Some(all.first()?.start_byte()..all.iter().find(|node| !is_bare_string(**node))?.start_byte())
}

/// A doctest runs from its prompt to the next blank line.
fn examples(docs: &str) -> Vec<&str> {
    let mut within = false;
    let mut lines: Vec<_> = docs.lines().map(|line| line.trim().trim_matches(['"', '\''])).collect();
    lines.retain(|line| {
        within = line.starts_with(">>>") || within && !line.is_empty();
        within
    });
    lines
}

fn find_tests(code: &Code) -> Vec<Test<'_>> {
    let outer = inside(code.root(), |node| node.kind() != "function_definition");
    let functions = outer.into_iter().filter(|item| item.node.kind() == "function_definition");
    let tests = functions.filter(|item| !code.lead(item).contains("fixture")).filter_map(|item| {
        let (name, body) = (code.field(item.node, "name"), item.node.child_by_field_name("body")?);
        name.starts_with("test").then(|| Test {
            name: name.to_owned(),
            node: item.node,
            body,
            lead: item.lead,
        })
    });
    tests.collect()
}

/// One expression that needs no import, opens its file once, and is out of reach of a mocked `open`.
fn trip(wire: &Wire) -> String {
    let (seen, name, path) = ("__import__('sys').__dict__", &wire.name, wire.literal());
    format!(
        "'{name}' in {seen} or {seen}.setdefault('{name}', __import__('_io').FileIO({path}, 'w').close())"
    )
}

fn tripwire(code: &Code, function: &Function, wire: &Wire) -> Result<Vec<Edit>, &'static str> {
    let first = first_statement(function.body).filter(|first| code.of(*first) != "...");
    Ok(vec![code.before(first.ok_or("it is only a declaration")?, &trip(wire))])
}

fn canary(code: &Code, test: &Test, wires: &Canary) -> Vec<Edit> {
    let own = inside(test.body, |node| node.kind() != "function_definition");
    let calls: Vec<_> = own.iter().map(|item| code.field(item.node, "function")).collect();
    let method = ASSERTIONS.iter().find_map(|(method, arguments)| {
        let call = calls.iter().find(|call| call.strip_prefix("self.") == Some(method))?;
        Some(format!("{call}({arguments})"))
    });
    let assertion = method.unwrap_or_else(|| "assert 1 == 2".to_owned());
    let failure = format!("{}; {assertion}; {}", trip(&wires.reached), trip(&wires.survived));

    let mut edits: Vec<_> =
        first_statement(test.body).iter().map(|s| code.before(*s, &trip(&wires.entered))).collect();
    let leaves = |node: Node| node.kind() == "return_statement";
    edits.extend(own.iter().filter(|item| leaves(item.node)).map(|item| code.before(item.node, &failure)));
    let all = statements(test.body);
    if let (Some(first), Some(last)) = (all.first(), all.last()) {
        let joint = code.indent(*first).map_or("; ".to_owned(), |indent| format!("\n{indent}"));
        edits.push(Edit::insert(last.end_byte(), joint + &failure));
    }
    edits
}
