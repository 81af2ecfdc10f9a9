//! Plants for JavaScript and TypeScript.

use tree_sitter::Node;

use super::syntax::{FUNCTIONS, chain};
use crate::code::{Code, Edit, Item, Test, among, inside, is_bare_string, statements};
use crate::planting::{Canary, Loading, Planting, Wire};

pub static PLANTING: Planting = Planting {
    canary,
    preamble: |code| {
        vec![code.header(
            "/* eslint-disable */\n// @ts-nocheck\n// biome-ignore-all lint: generated\n\
             // biome-ignore-all format: generated\n// deno-lint-ignore-file\n",
        )]
    },
    loading: Loading::Run {
        first,
        trip,
        raise: |token, live| {
            // A bundler would join two literals, and print the token in a mere warning.
            let (first, second) = token.halves();
            format!(
                "if (Date.now() * {}) throw new Error(String('{first}').concat('{second}'));",
                u8::from(live)
            )
        },
    },
    blames: r"(?m)^(?:\S+ \w+: )?(\S+?)(?:\(\d+,\d+\): |:\d+:\d+ - )error TS\d+|^(\S+):\d+\n.*\n *\^+\n\nSyntaxError",
};

const EQUALITIES: &str = "toBe toEqual toStrictEqual toBeCloseTo equal equals eq eql strictEqual deepEqual \
    deepStrictEqual is same assertEquals";

/// Whether the wire is switched on. It needs no import, works in both module systems, and is false
/// in a browser. The first wire to be loaded keeps the functions of `fs`, which a test may mock.
fn is_on(wire: &Wire) -> String {
    let (seen, [path, switch]) = (format!("globalThis.process.{}", wire.name), wire.literals());
    format!(
        "(function () {{ try {{ if ({seen} === void 0) {{ {seen} = false; \
         var fs = (globalThis.process.getBuiltinModule || module.require.bind(module))('fs'); \
         fs = globalThis.process.proofrunFs = globalThis.process.proofrunFs || [fs.openSync, fs.closeSync, fs.existsSync]; \
         fs[1](fs[0]({path}, 'w')); {seen} = fs[2]({switch}); }} return {seen}; }} catch (_) {{}} }})()"
    )
}

fn trip(wire: &Wire) -> String {
    format!("void {};", is_on(wire))
}

pub fn first(code: &Code, statement: &str) -> Edit {
    let first = statements(code.root()).into_iter().find(|node| !is_bare_string(*node));
    Edit::insert(first.map_or(code.text.len(), |first| first.start_byte()), format!("\n;{statement}\n"))
}

/// An assertion that `test` uses, with arguments that make it fail.
fn assertion(code: &Code, test: &Test) -> String {
    let all = inside(test.node, |_| true);
    let callees = all.iter().filter_map(|item| item.node.child_by_field_name("function"));
    let chains: Vec<_> = callees.map(|callee| chain(code, callee)).collect();
    let equality = chains.iter().find_map(|words| match words[..] {
        _ if !among(EQUALITIES, words.last()?) || words.iter().any(|w| among("not resolves rejects", w)) => {
            None
        }
        ["expect", ref rest @ ..] => Some(format!("expect(1).{}(2)", rest.join("."))),
        ["assert" | "t", ..] | [_] => Some(format!("{}(1, 2)", words.join("."))),
        _ => None,
    });
    let truth =
        || chains.iter().find(|words| matches!(words[..], ["assert"] | ["assert" | "t", "ok" | "true"]));
    let truth = || truth().map(|words| format!("{}(false)", words.join(".")));
    equality.or_else(truth).unwrap_or_else(|| "throw new Error('canary')".to_owned())
}

fn canary(code: &Code, test: &Test, wires: &Canary) -> Vec<Edit> {
    let failure =
        format!("if ({}) {{ {}; }} {}", is_on(&wires.reached), assertion(code, test), trip(&wires.survived));
    let body = test.body;
    // The value is computed first, so that the code under test has had its chance to leave.
    let after = |value: Node, keyword: usize| {
        let opening =
            Edit(value.start_byte()..value.start_byte() + keyword, "{ const proofrunValue = ".into());
        [opening, Edit::insert(value.end_byte(), format!("; {failure} return proofrunValue; }}"))]
    };
    let mut edits = Vec::new();
    match body.kind() {
        "program" => {
            for Item { node, .. } in inside(body, |_| true) {
                if node.kind() == "expression_statement" && code.of(node).starts_with("process.exit(") {
                    edits.push(Edit(node.byte_range(), format!("{{ {failure} {} }}", code.of(node))));
                }
            }
            edits.push(Edit::insert(body.end_byte(), format!("\n{failure}\n")));
        }
        "statement_block" => {
            let own = inside(body, |node| !FUNCTIONS.contains(&node.kind()));
            for Item { node, .. } in own.into_iter().filter(|item| item.node.kind() == "return_statement") {
                match statements(node).is_empty() {
                    true => edits.push(Edit(node.byte_range(), format!("{{ {failure} return; }}"))),
                    false => edits.extend(after(node, "return".len())),
                }
            }
            edits.push(Edit::insert(body.end_byte() - 1, format!(";{failure}")));
        }
        _ => edits.extend(after(body, 0)),
    }
    edits
}
