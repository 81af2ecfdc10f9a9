//! Plants for Python. Each is a simple statement, so it also fits a body of one line.

use tree_sitter::Node;

use crate::code::{Code, Edit, Item, Test, inside, is_bare_string, statements};
use crate::planting::{Canary, Loading, Planting, Wire};

pub static PLANTING: Planting = Planting {
    canary,
    preamble: |code| {
        let quiet = "# ruff: noqa\n# flake8: noqa\n# pylint: skip-file\n# mypy: ignore-errors\n# ty: ignore\n\
            # isort: skip_file\n# fmt: off\n";
        vec![code.header(quiet)]
    },
    loading: Loading::Run {
        first,
        trip,
        raise: |token, live| {
            let (first, second) = token.halves();
            format!("{} and {{}}['{first}' + '{second}']", u8::from(live))
        },
    },
    blames: r#"File "([^"\n]+)", line \d+\n(?:.*\n){1,2}SyntaxError"#,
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

pub fn first(code: &Code, statement: &str) -> Edit {
    match first_statement(code.root()) {
        Some(first) => code.before(first, statement),
        None => Edit::insert(code.text.len(), format!("\n{statement}\n")),
    }
}

/// The first statement that another may precede.
pub fn first_statement(block: Node<'_>) -> Option<Node<'_>> {
    statements(block)
        .into_iter()
        .find(|node| !is_bare_string(*node) && node.kind() != "future_import_statement")
}

/// Whether the wire is switched on. It needs no import, opens its file once, and is out of reach of
/// a mocked `open` or `os`.
fn trip(wire: &Wire) -> String {
    let (seen, name, [path, switch]) = ("__import__('sys').__dict__", &wire.name, wire.literals());
    format!(
        "({seen}['{name}'] if '{name}' in {seen} else {seen}.setdefault('{name}', \
         __import__('_io').FileIO({path}, 'w').close() or __import__('posix').access({switch}, 0)))"
    )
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

/// An assertion of the test's own kind that fails if `on`. Where the test compares a result with a
/// literal, `edits` keeps that result to compare it with another: one that equals everything passes.
fn assertion(code: &Code, own: &[Item], on: &str, edits: &mut Vec<Edit>) -> String {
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
            "assert_statement" => format!("assert not {on} or proofrun_result == {other}"),
            _ => format!("{on} and self.assertEqual(proofrun_result, {other})"),
        })
    });
    let method = || {
        ASSERTIONS.iter().find_map(|(method, arguments)| {
            let mut calls = own.iter().map(|item| code.field(item.node, "function"));
            calls
                .any(|call| call.strip_prefix("self.") == Some(method))
                .then(|| format!("{on} and self.{method}({arguments})"))
        })
    };
    kept.or_else(method).unwrap_or_else(|| format!("assert not {on}"))
}

fn canary(code: &Code, test: &Test, wires: &Canary) -> Vec<Edit> {
    let mut edits = Vec::new();
    let own = inside(test.body, |node| !matches!(node.kind(), "function_definition" | "class_definition"));
    let assertion = assertion(code, &own, &trip(&wires.reached), &mut edits);
    let failure = format!("{assertion}; {}", trip(&wires.survived));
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
