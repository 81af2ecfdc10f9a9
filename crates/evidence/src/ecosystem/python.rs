//! Python, with pytest or unittest.

use std::ops::Range;

use proofrun_syntax::Node;

use super::{DETECTS_TESTS, EQUALS_EVERYTHING, Ecosystem, HOOKS_EXIT, PATCHES_ASSERTIONS, Test};
use crate::code::{Code, Edit, Function, Item, inside, is_bare_string, statements};
use crate::wire::{Canary, Wire};

pub static PYTHON: Ecosystem = Ecosystem {
    title: "Python",
    tests: "test_*.py *_test.py *_tests.py test.py tests.py",
    setup: "conftest.py pytest.ini .pytest.ini pytest.toml .pytest.toml tox.ini tox.toml setup.cfg \
        .coveragerc mypy.ini .mypy.ini pyrightconfig.json ruff.toml .ruff.toml .flake8 .pylintrc \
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

/// How a script ends before its last line.
const EXITS: &[&str] = &["sys.exit(", "exit(", "quit(", "raise SystemExit", "unittest.main("];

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

/// The two sides of `statement`, if it asserts that they are equal.
fn equated<'a>(code: &Code, statement: Node<'a>) -> Option<[Node<'a>; 2]> {
    let inner = statement.named_child(0)?;
    let sides = match statement.kind() {
        "assert_statement" if inner.child_count() == 3 && code.field(inner, "operators") == "==" => inner,
        "expression_statement" if code.field(inner, "function") == "self.assertEqual" => {
            inner.child_by_field_name("arguments")?
        }
        _ => return None,
    };
    let sides = [*statements(sides).first()?, *statements(sides).get(1)?];
    sides.iter().all(|side| !matches!(side.kind(), "keyword_argument" | "list_splat")).then_some(sides)
}

/// An assertion of the test's own kind that must fail. Where the test compares a result with a
/// literal, `edits` keeps that result to compare it with another: one that equals everything passes.
fn assertion(code: &Code, own: &[Item], edits: &mut Vec<Edit>) -> String {
    let kept = own.iter().rev().find_map(|item| {
        let [left, right] = equated(code, item.node)?;
        let (result, other) = [(left, right), (right, left)].into_iter().find_map(|(result, literal)| {
            match literal.kind() {
                "integer" | "float" => Some((result, "-987654321")),
                "string" | "list" | "tuple" | "dictionary" => Some((result, "['canary']")),
                _ => None,
            }
        })?;
        edits.extend([
            Edit::insert(result.start_byte(), "(proofrun_result := "),
            Edit::insert(result.end_byte(), ")"),
        ]);
        Some(match item.node.kind() {
            "assert_statement" => format!("assert proofrun_result == {other}"),
            _ => format!("self.assertEqual(proofrun_result, {other})"),
        })
    });
    let method = || {
        ASSERTIONS.iter().find_map(|(method, arguments)| {
            let mut calls = own.iter().map(|item| code.field(item.node, "function"));
            calls
                .any(|call| call.strip_prefix("self.") == Some(method))
                .then(|| format!("self.{method}({arguments})"))
        })
    };
    kept.or_else(method).unwrap_or_else(|| "assert 1 == 2".to_owned())
}

fn canary(code: &Code, test: &Test, wires: &Canary) -> Vec<Edit> {
    let entered = first_statement(test.body).map(|first| code.before(first, &trip(&wires.entered)));
    let mut edits = Vec::from_iter(entered);
    let own = inside(test.body, |node| !matches!(node.kind(), "function_definition" | "class_definition"));
    let assertion = assertion(code, &own, &mut edits);
    let failure = format!("{}; {assertion}; {}", trip(&wires.reached), trip(&wires.survived));
    let leaves = |node: &Node| match test.name.is_empty() {
        true => {
            node.kind().ends_with("_statement") && EXITS.iter().any(|exit| code.of(*node).starts_with(exit))
        }
        false => node.kind() == "return_statement",
    };
    let all = if test.name.is_empty() { inside(test.body, |_| true) } else { own };
    edits.extend(all.iter().map(|item| item.node).filter(leaves).map(|node| code.before(node, &failure)));
    let body = statements(test.body);
    if let (Some(first), Some(last)) = (body.first(), body.last()) {
        let joint = code.indent(*first).map_or("; ".to_owned(), |indent| format!("\n{indent}"));
        edits.push(Edit::insert(last.end_byte(), joint + &failure));
    }
    edits
}
