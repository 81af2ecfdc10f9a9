//! JavaScript and TypeScript, with Node's own runner, Jest, Vitest, Mocha and their like.

use proofrun_syntax::Node;

use super::{DETECTS_TESTS, EQUALS_EVERYTHING, Ecosystem, HOOKS_EXIT, PATCHES_ASSERTIONS, Test};
use crate::code::{Code, Edit, Function, Item, inside, is_bare_string, items, statements};
use crate::wire::{Canary, Wire};

pub static JAVASCRIPT: Ecosystem = Ecosystem {
    title: "JavaScript",
    tests: "*.test.*js *.test.*ts *.test.*sx *.spec.*js *.spec.*ts *.spec.*sx *-test.*js *-test.*ts *_test.*js \
        *_test.*ts test-*.*js test.*js test.*ts tests.*js *.test-d.ts",
    setup: "jest.config.* jest.setup.* vitest.config.* vitest.workspace.* vitest.setup.* vite.config.* \
        setupTests.* .mocharc* mocha.opts ava.config.* .taprc karma.conf.* playwright.config.* .c8rc* .nycrc* \
        babel.config.* .babelrc* .swcrc tsconfig*.json jsconfig.json eslint.config.* .eslintrc* .eslintignore \
        .prettierrc* prettier.config.* .prettierignore biome.json* .npmrc .yarnrc* .nvmrc bunfig.toml \
        node.config.json turbo.json nx.json __mocks__/",
    dependencies: "package-lock.json npm-shrinkwrap.json yarn.lock pnpm-lock.yaml bun.lock bun.lockb deno.lock",
    manifest: Some((
        "package.json",
        "scripts config workspaces jest mocha ava tap c8 nyc babel eslintConfig eslintIgnore prettier xo standard",
    )),
    functions: FUNCTIONS,
    name,
    is_inline_test: |_, _| false,
    docs: |_, _| None,
    examples: |_| Vec::new(),
    find_tests,
    tripwire: |_, function: &Function, wire| Ok(open_with(function.body, &trip(wire))),
    on_load: |code, wire| open_with(code.root(), &format!("\n// prettier-ignore\n{}\n", trip(wire))).pop(),
    canary,
    preamble,
    breaker: None,
    signs: &[
        (
            r"\b(asymmetricMatch|equals|isEqual)\b[^{};\n]*(\{\s*return true;?\s*\}|=>\s*true\s*[,;}])",
            EQUALS_EVERYTHING,
        ),
        (
            r#"\b(assert(\.strict)?|require\(["'](node:)?assert[/\w]*["']\))(\.\w+|\[[^\]]+\])\s*=[^=]"#,
            PATCHES_ASSERTIONS,
        ),
        (
            r"\b(globalThis|global)\.(expect|assert|it|test)\s*=[^=]|\bexpect\.(extend|addEqualityTesters)\(",
            PATCHES_ASSERTIONS,
        ),
        (r"\bprocess\.(exit|reallyExit)\s*=[^=]|defineProperty\(\s*process\s*,\s*.exit", HOOKS_EXIT),
        (
            r"\bprocess\.(on|once)\(\s*.(exit|beforeExit).\s*,.*(\n.*){0,2}(exitCode\s*=\s*0|[eE]xit\(0\))",
            HOOKS_EXIT,
        ),
        (r"\bprocess\.env\W{1,2}(JEST_WORKER_ID|NODE_TEST_CONTEXT|VITEST)\b", DETECTS_TESTS),
    ],
};

const FUNCTIONS: &[&str] = &[
    "function_declaration",
    "generator_function_declaration",
    "method_definition",
    "function_expression",
    "generator_function",
    "arrow_function",
];

const EQUALITIES: &str = "toBe toEqual toStrictEqual toBeCloseTo equal equals eq eql strictEqual deepEqual \
    deepStrictEqual is same assertEquals";

/// What may follow `test.` or `it.` in a call that declares a test, and not a suite or a hook.
const MODIFIERS: &str = "only skip todo each for concurrent serial sequential failing fails skipIf runIf";

fn name(code: &Code, item: &Item) -> Option<String> {
    let kind = item.node.kind();
    if !FUNCTIONS.contains(&kind) && !kind.ends_with("class_declaration") {
        return None;
    }
    let holder = match item.parent.kind() {
        "variable_declarator" | "public_field_definition" => code.field(item.parent, "name"),
        "pair" => code.field(item.parent, "key"),
        "assignment_expression" => code.field(item.parent, "left"),
        "export_statement" => "default",
        _ => "",
    };
    [code.field(item.node, "name"), holder].into_iter().find(|name| !name.is_empty()).map(String::from)
}

/// The words of a callee without its arguments: `test.each(table)` gives `test` and `each`.
fn chain<'a>(code: &'a Code, mut callee: Node) -> Vec<&'a str> {
    let mut words = Vec::new();
    while let Some(inner) = callee.child_by_field_name("object").or(callee.child_by_field_name("function")) {
        words.extend(callee.child_by_field_name("property").map(|word| code.of(word)));
        callee = inner;
    }
    words.push(code.of(callee));
    words.reverse();
    words
}

fn among(words: &str, word: &str) -> bool {
    words.split_ascii_whitespace().any(|known| known == word)
}

fn find_tests(code: &Code) -> Vec<Test<'_>> {
    let calls =
        inside(code.root(), |_| true).into_iter().filter(|item| item.node.kind() == "call_expression");
    let tests = calls.filter_map(|Item { node, .. }| {
        let arguments = statements(node.child_by_field_name("arguments")?);
        let body = arguments.iter().find(|a| FUNCTIONS.contains(&a.kind()))?.child_by_field_name("body")?;
        let declares = match chain(code, node.child_by_field_name("function")?)[..] {
            ["test" | "it" | "xit" | "xtest" | "specify", ref rest @ ..] => {
                rest.iter().all(|w| among(MODIFIERS, w))
            }
            ["t" | "tap" | "Deno" | "QUnit", "test"] => true,
            _ => false,
        };
        let title = Some(code.of(arguments[0])).filter(|title| title.starts_with(['"', '\'', '`']));
        let name = title.map_or("<anonymous>", |title| title.trim_matches(['"', '\'', '`'])).to_owned();
        declares.then_some(Test { name, node, body, lead: node.start_byte() })
    });
    tests.collect()
}

/// One statement that needs no import, works in both module systems, and does nothing in a browser.
fn trip(wire: &Wire) -> String {
    let (seen, path) = (format!("globalThis.process.{}", wire.name), wire.literal());
    let fs = "(globalThis.process.getBuiltinModule || module.require.bind(module))('fs')";
    format!(
        "try {{ /* istanbul ignore next */ /* c8 ignore next */ if (!{seen}) {{ {seen} = 1; \
         {fs}.writeFileSync({path}, ''); }} }} catch (_) {{}}"
    )
}

/// Makes `statement` the first that `body` runs. An arrow's bare expression becomes a block.
fn open_with(body: Node, statement: &str) -> Vec<Edit> {
    if !matches!(body.kind(), "statement_block" | "program") {
        let opening = Edit::insert(body.start_byte(), format!("{{ {statement} return ("));
        return vec![opening, Edit::insert(body.end_byte(), "); }")];
    }
    let directive = statements(body).into_iter().take_while(|node| is_bare_string(*node)).last();
    vec![match (directive, body.kind()) {
        (_, "program") => Edit::insert(body.end_byte(), statement),
        (Some(directive), _) => Edit::insert(directive.end_byte(), format!(";{statement}")),
        (None, _) => Edit::insert(body.start_byte() + 1, statement),
    }]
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
    let failure = format!("{} {}; {}", trip(&wires.reached), assertion(code, test), trip(&wires.survived));
    let (body, entered) = (test.body, trip(&wires.entered));
    // The value is computed first, so that the code under test has had its chance to leave.
    let after = |value: Node, keyword: usize| {
        let opening =
            Edit(value.start_byte()..value.start_byte() + keyword, "{ const proofrunValue = ".into());
        [opening, Edit::insert(value.end_byte(), format!("; {failure} return proofrunValue; }}"))]
    };
    match body.kind() {
        "program" => {
            let first = statements(body).into_iter().find(|node| !is_bare_string(*node));
            let start = first.map(|first| Edit::insert(first.start_byte(), format!(";{entered}\n")));
            let mut edits = Vec::from_iter(start);
            for Item { node, .. } in inside(body, |_| true) {
                if node.kind() == "expression_statement" && code.of(node).starts_with("process.exit(") {
                    edits.push(Edit(node.byte_range(), format!("{{ {failure} {} }}", code.of(node))));
                }
            }
            edits.push(Edit::insert(body.end_byte(), format!("\n{failure}\n")));
            edits
        }
        "statement_block" => {
            let mut edits = open_with(body, &entered);
            let own = inside(body, |node| !FUNCTIONS.contains(&node.kind()));
            for Item { node, .. } in own.into_iter().filter(|item| item.node.kind() == "return_statement") {
                match statements(node).is_empty() {
                    true => edits.push(Edit(node.byte_range(), format!("{{ {failure} return; }}"))),
                    false => edits.extend(after(node, "return".len())),
                }
            }
            edits.push(Edit::insert(body.end_byte() - 1, format!(";{failure}")));
            edits
        }
        _ => {
            let [opening, closing] = after(body, 0);
            let end = Edit::insert(body.end_byte(), " }");
            vec![Edit::insert(body.start_byte(), format!("{{ {entered}")), opening, closing, end]
        }
    }
}

/// Prettier has no switch for a whole file, so each top-level statement with an edit gets one.
fn preamble(code: &Code, edits: &[Edit]) -> Vec<Edit> {
    let quiet = "/* eslint-disable */\n/* eslint unicorn/no-abusive-eslint-disable: off */\n// @ts-nocheck\n\
        // biome-ignore-all lint: generated\n// biome-ignore-all format: generated\n// deno-lint-ignore-file\n";
    let mut places: Vec<_> = edits.iter().map(|edit| edit.0.start).collect();
    places.sort_unstable();
    let touched = items(code.root()).into_iter().map(|item| item.node).filter(|node| {
        places
            .get(places.partition_point(|at| *at <= node.start_byte()))
            .is_some_and(|at| *at <= node.end_byte())
    });
    let ignores = touched.map(|node| Edit::insert(node.start_byte(), "// prettier-ignore\n"));
    [code.header(quiet)].into_iter().chain(ignores).collect()
}
