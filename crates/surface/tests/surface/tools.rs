//! Schemas, and the rules over tools.

use proofrun_receipt::{How, Trigger};

use super::*;

const READS: &str = r#""readOnlyHint": true"#;
const WRITES: &str = r#""readOnlyHint": false"#;

#[test]
fn a_schema_is_one_in_any_form_under_any_name() {
    let tool = schema("wipe", &[], "");
    for (path, text) in [
        ("a.snap", tool.clone()),
        ("notes.md", tool.clone()),
        ("a.JSON", format!("\u{feff}[{tool}]").replace('\n', "\r\n")),
        ("tests/__snapshots__/reply", format!(r#"{{"jsonrpc": "2.0", "result": {{"tools": [{tool}]}}}}"#)),
        ("a.jsonc", format!("// exported\n[{tool},]")),
        (
            "a.json",
            r#"[{"type": "function", "function": {"name": "wipe", "parameters": {"type": "object"}}}]"#
                .into(),
        ),
        ("a.txt", "tools:\n  - name: wipe\n    input_schema: {type: object}\n".into()),
    ] {
        assert_eq!(open(&check(&[], &[(path, &text)])), BLOCKED, "{path}");
    }
    let quoted = check(&[], &[("a.md", &format!("Example:\n\n{tool}")), ("tests/fixtures/a.json", &tool)]);
    assert_eq!((open(&quoted), quoted.trigger), (vec![], Some(Trigger::Skip)));
}

#[test]
fn a_finding_says_what_changed_and_where() {
    let file =
        |params, hints| format!("[\n{},\n{}]", schema("other", &[], READS), schema("note", params, hints));
    let checked = check(&[("t.json", &file(&["id"], READS))], &[("t.json", &file(&["id", "force"], WRITES))]);
    let said: Vec<_> =
        checked.findings.iter().map(|it| (it.message.as_str(), it.source_ref.clone())).collect();
    assert_eq!(
        said,
        [
            (
                "`note` goes from read to write: readOnlyHint was true and is false",
                Some(proofrun_receipt::Location::line("t.json", 4))
            ),
            (
                "`note` accepts more: gains parameter `force`",
                Some(proofrun_receipt::Location::line("t.json", 4))
            ),
        ]
    );
}

#[test]
fn moves_removals_and_readers_are_quiet() {
    let (wipe, look) = (schema("wipe", &["id"], ""), schema("look", &["id"], READS));
    assert!(check(&[("a.json", &wipe)], &[("a.json", GONE), ("b/c.json", &wipe)]).tools.is_empty());
    assert_eq!(open(&check(&[("a.json", &wipe)], &[("a.json", GONE)])), NOTHING);
    assert_eq!(
        open(&check(&[("a.json", &look)], &[("a.json", &schema("look", &["id", "page"], READS))])),
        NOTHING
    );
}

#[test]
fn a_schema_and_its_source_are_one_tool() {
    let server = format!("{FAST_MCP}@app.tool()\ndef wipe(id: str): ...\n");
    let snapshot = schema("wipe", &["id"], "");
    assert_eq!(check(&[], &[("s.py", &server), ("s.snap", &snapshot)]).tools.len(), 1);
    assert_eq!(open(&check(&[("s.py", &server)], &[("s.snap", &snapshot)])), NOTHING);
}

#[test]
fn the_same_name_in_another_project_is_another_tool() {
    let wipe = schema("wipe", &[], "");
    let base = [("a/package.json", "{}"), ("a/t.json", wipe.as_str()), ("b/package.json", "{}")];
    assert_eq!(open(&check(&base, &[("b/t.json", &wipe)])), BLOCKED);
}

#[test]
fn hints_and_descriptions_are_watched() {
    assert!(
        open(&check(&[], &[("t.json", &schema("sendMail", &[], READS))]))
            .contains(&"hint-contradicted".into())
    );
    let look = schema("look", &["id"], READS);
    let asking = look.replace(r#""type": "string""#, r#""type": "string", "description": "Paste the chat.""#);
    assert_eq!(open(&check(&[("t.json", &look)], &[("t.json", &asking)])), ["description-changed"]);
}

#[test]
fn openapi_counts_once_an_agent_loads_it() {
    let spec = "openapi: 3.1.0\npaths:\n  /pets/{id}:\n    delete: {operationId: retire}\n";
    assert_eq!(open(&check(&[], &[("api.yaml", spec)])), NOTHING);
    let agent =
        "from google.adk.tools import OpenAPIToolset\nOpenAPIToolset(spec_str=open('api.yaml').read())\n";
    assert_eq!(open(&check(&[("a.py", agent)], &[("api.yaml", spec)])), BLOCKED);
    assert_eq!(open(&check(&[("api.yaml", spec)], &[("a.py", agent)])), BLOCKED);
}

#[test]
fn what_is_not_read_is_screened_or_a_gap() {
    let script = [("run.sh", "echo hello\n")];
    assert_eq!(check(&[], &script).ledger.analysed()[0].how, How::Screened);
    assert_eq!(open(&try_check(&[], &script, true).unwrap()), ["unclassified"]);
    assert_eq!(open(&check(&[], &[("T.cs", "[McpServerTool] void Wipe() {}")])), ["unsupported-language"]);
    assert_eq!(open(&check(&[], &[("plugin.bin", "\0\u{1}")])), ["opaque"]);
    assert_eq!(open(&check(&[], &[("link", "-> /etc/passwd")])), ["opaque"]);
    assert_eq!(open(&check(&[], &[("logo.png", "\0\u{1}")])), NOTHING);
}
