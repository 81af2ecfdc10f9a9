//! Nothing is dropped silently, whichever reader meets whatever damage.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

/// One fixture for each reader of tools. Each holds `alpha` and `beta`.
const FIXTURES: Files = &[
    ("t.json", r#"{"tools": [{"name": "alpha", "inputSchema": {}}, {"name": "beta", "inputSchema": {}}]}"#),
    ("t.yaml", "- name: alpha\n  input_schema: {}\n- name: beta\n  input_schema: {}\n"),
    (
        "api.yaml",
        "openapi: 3.0.0\npaths:\n  /a:\n    get: {operationId: alpha}\n    put: {operationId: beta}\n",
    ),
    (
        "s.py",
        "from fastmcp import FastMCP\ns = FastMCP()\n@s.tool\ndef alpha(): ...\n@s.tool()\ndef beta(): ...\n",
    ),
    (
        "s.ts",
        "import {s} from '@modelcontextprotocol/sdk';\nfor (const n of ['alpha', 'beta']) s.tool(n, () => {});\n",
    ),
    (
        "s.go",
        "package s\nimport \"github.com/mark3labs/mcp-go/mcp\"\nvar a = mcp.NewTool(\"alpha\")\nvar b = mcp.Tool{Name: \"beta\"}\n",
    ),
    ("s.rs", "use rmcp::tool;\n#[tool]\nfn alpha() {}\n#[tool(name = \"beta\")]\nfn b() {}\n"),
];
const CONFIGS: Files = &[
    (".mcp.json", r#"{"mcpServers": {"a": {"command": "b"}}}"#),
    (".codex/config.toml", "sandbox_mode = 'read-only'\n[mcp_servers.a]\ncommand = 'b'\n"),
    ("opencode.json", r#"{"permission": {"bash": {"rm *": "deny"}}}"#),
    (".github/workflows/a.yml", "on: push\njobs: {a: {permissions: {contents: read}}}\n"),
];
const POLICY: (&str, &str) = ("proofrun.toml", "sources = ['api.yaml']");

fn damaged(text: &str, start: usize, length: usize, insert: &str) -> String {
    let start = start % text.len();
    format!("{}{insert}{}", &text[..start], &text[text.len().min(start + length)..])
}

fn names(files: Files) -> Vec<String> {
    list(files).tools.into_iter().map(|tool| tool.name).collect()
}

#[test]
fn every_fixture_is_read_whole() {
    for fixture in FIXTURES {
        assert_eq!(names(&[POLICY, *fixture]), ["alpha", "beta"], "{}", fixture.0);
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), cases: 300, failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn every_file_has_an_entry(pick in 0..11usize, start in 0..999usize, length in 0..30usize, insert in "[ -~\n]{0,3}") {
        let (path, text) = [FIXTURES, CONFIGS].concat()[pick];
        let head = damaged(text, start, length, &insert);
        for ledger in [check(&[POLICY, (path, text)], &[(path, &head)]).ledger, list(&[(path, &head)]).ledger] {
            let analysed = ledger.analysed().iter().map(|entry| &entry.subject);
            prop_assert!(analysed.chain(ledger.excluded().iter().map(|gap| &gap.subject)).any(|subject| subject == path));
        }
    }

    #[test]
    fn a_damaged_tool_is_a_change_or_a_gap(pick in 0..7usize, start in 0..999usize, length in 0..30usize, insert in "[ -~\n]{0,3}") {
        let (path, text) = FIXTURES[pick];
        let head = damaged(text, start, length, &insert);
        let checked = check(&[POLICY, (path, text)], &[(path, &head)]);
        for name in ["alpha", "beta"].into_iter().filter(|name| !head.contains(name)) {
            let is_reported = checked.tools.iter().any(|tool| tool.name == name);
            prop_assert!(is_reported || checked.ledger.open_gaps().count() > 0, "{name} vanished from {head}");
        }
    }
}
