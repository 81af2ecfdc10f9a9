//! `proofrun.toml` and `shipgate.yaml`.

use super::*;

const POLICY: &str = "proofrun.toml";
const CONTROLS: &str = "[tools.wipe]\napproval = 'asks'\nrollback = 'backup'\n";

fn levels(checked: &Checked) -> Vec<Level> {
    checked.findings.iter().map(|finding| finding.level).collect()
}

#[test]
fn the_remedy_of_a_block_lifts_it() {
    let wipe = schema("db.wipe", &[], "");
    let remedies: Vec<_> =
        check(&[], &[("t.json", &wipe)]).findings.into_iter().filter_map(|it| it.remedy).collect();
    for remedy in &remedies {
        let lines = remedy.split_once('\n').unwrap().1;
        assert_eq!(open(&check(&[(POLICY, lines)], &[("t.json", &wipe)])), ["tool-added"]);
    }
    assert!(!remedies.is_empty());
}

#[test]
fn the_head_can_soften_a_block_and_never_pass_it() {
    let wipe = schema("wipe", &[], "");
    let lax = "[rules]\napproval-missing = 'note'\nrollback-missing = 'note'\ntool-added = 'note'\ntrust-root-edited = 'note'\n";
    for policy in [CONTROLS, lax] {
        assert_eq!(levels(&check(&[], &[("t.json", &wipe), (POLICY, policy)])), [Level::Review; 4]);
    }
    assert_eq!(open(&check(&[(POLICY, lax)], &[("t.json", &wipe)])), NOTHING);
}

#[test]
fn an_acceptance_names_its_stage_and_paths() {
    let accept = |stage| format!("[[accept]]\npaths = ['jvm/**']\n{stage}\nreason = 'reviewed apart'\n");
    let java = |path| [(path, "@Tool void wipe() {}")];
    let accepted = check(&[(POLICY, &accept("stage = 'parse'"))], &java("jvm/a/T.java"));
    assert_eq!(accepted.ledger.excluded()[0].accepted_by.as_deref(), Some("proofrun.toml: reviewed apart"));
    assert_eq!(
        open(&check(&[(POLICY, &accept("stage = 'parse'"))], &java("T.java"))),
        ["unsupported-language"]
    );
    assert_eq!(open(&check(&[(POLICY, &accept(""))], &java("jvm/T.java"))), ["unsupported-language"]);
}

#[test]
fn a_broken_policy_says_where_and_can_be_mended() {
    let typo = [(POLICY, "\n[rules]\ntool-aded = 'note'\n")];
    let error = try_check(&typo, &[("a.md", "")], false).unwrap_err().to_string();
    assert!(error.starts_with("proofrun.toml:3: there is no rule `tool-aded`"), "{error}");
    assert_eq!(open(&check(&typo, &[(POLICY, CONTROLS)])), ["trust-root-edited"]);
    assert_eq!(open(&check(&[], &[(POLICY, "verify = 'make'")])), ["trust-root-edited", "unparsed"]);
}

#[test]
fn a_shipgate_manifest_is_imported_and_says_what_was_not() {
    let manifest = "version: '0.1'\nci: {mode: strict}\n\
        agent_bindings: {declarations: [{agent: root, complete: true, tools: [{tool: wipe}]}]}\n\
        policies: {require_approval_for_tools: [wipe]}\naction_surface: {actions: [{tool: wipe, safeguards: {rollback: true}}]}\n";
    let base = [("shipgate.yaml", manifest)];
    let declared = check(&base, &[("t.json", &schema("wipe", &[], ""))]);
    assert_eq!(open(&declared), ["tool-added"]);
    assert!(declared.findings.iter().any(|note| note.message.ends_with("not carried over: ci.mode")));
    assert_eq!(
        open(&check(&base, &[("t.json", &schema("purge", &[], ""))])),
        [&BLOCKED[..], &["unbound"]].concat()
    );
}

#[test]
fn the_manual_s_example_is_a_policy() {
    let manual = include_str!("../../../../docs/policy.md");
    let example = manual.split("```toml\n").nth(1).and_then(|rest| rest.split("```").next()).unwrap();
    let tool = schema("delete_repository", &[], "");
    assert_eq!(open(&check(&[(POLICY, example)], &[("t.json", &tool)])), ["tool-added"]);
}
