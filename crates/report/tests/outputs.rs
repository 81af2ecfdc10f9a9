//! The whole of each output, for each verdict. `INSTA_UPDATE=always cargo test` rewrites them.

#![allow(clippy::unwrap_used)]

use proofrun_receipt::surface::{Control, Obstacle, Remark, ToolFact};
use proofrun_receipt::trials::{self, BuildFact, Free, Proof};
use proofrun_receipt::*;
use proofrun_report::{Style, html, markdown, receipt, sarif, text, worded};
use serde_json::json;

const HEAD: &str = "2222222222222222222222222222222222222222";

fn snapshots(name: &str, receipt: &Receipt) {
    assert_eq!(receipt.verdict.map_or("undecided".into(), |verdict| name_of(&verdict)), name);
    for (format, output) in [
        ("text", text(receipt, Style { color: false, width: Some(100) })),
        ("json", serde_json::to_string_pretty(receipt).unwrap()),
        ("markdown", markdown(receipt)),
        ("sarif", format!("{:#}", sarif(receipt)).replace(env!("CARGO_PKG_VERSION"), "VERSION")),
        ("html", html(receipt).replace(include_str!("../src/receipt.css"), "/* receipt.css */")),
    ] {
        insta::with_settings!({ prepend_module_to_snapshot => false, omit_expression => true }, {
            insta::assert_snapshot!(format!("{name}-{format}"), output);
        });
    }
}

fn build(answer: Option<Answer>) -> Option<BuildEvidence> {
    Some(BuildEvidence {
        sandbox: false,
        answer,
        declared_by: None,
        signals: vec!["Makefile".into()],
        actor: Actor::Terminal,
    })
}

/// A change to a server, which was read, and perhaps to a file that could not be.
fn checked(exit: i32, unread: bool) -> Checked<Fact> {
    let files: Vec<_> = ["server.py"].into_iter().chain(unread.then_some("my tools.json")).collect();
    let mut ledger = OpenLedger::new(Stage::Parse, files.clone());
    let read = SurfaceFact::Read(Remark::Project { tools: 2, unresolved: 0 });
    ledger.analyse("server.py", How::Parsed, Some(read.into()));
    if unread {
        let why = Obstacle::Invalid { format: "JSON", line: 3 };
        ledger.exclude(files[1], why.reason(), SurfaceFact::Unread(why)).source_ref =
            Some(Location::line(files[1], 3));
    }
    let mut build = OpenLedger::new(Stage::Build, [".github/ci.yml"]);
    let housekeeping = BuildFact::Checked(trials::Checked::Free(Free::Housekeeping));
    build.analyse(".github/ci.yml", How::Cleared, Some(Fact::Build(housekeeping)));
    let mut ledger = ledger.close().unwrap();
    ledger.merge(build.close().unwrap());
    let named = |name| Vec::from_iter((exit == 0).then(|| TestId::new("test_mail.py", name)));
    let tests = Tests { ran: Some(12), fail_without: named("test_send"), flaky: named("test_clock") };
    let survivor = Survivor {
        source_ref: Location::line("server.py", 7),
        function: Some("send".into()),
        original: "len(to) < 10".into(),
        mutant: "len(to) <= 10".into(),
        ran: true,
        witness: tests.fail_without.first().cloned(),
    };
    let (strength, lines) = (Strength::Proven, Lines { noticed: 3, survived: 1, untried: 0 });
    let tested = Proof::Tested { strength, failing: vec!["test_send".into()], lines, passes_without: false };
    let proof = [tested, Proof::Flaky(tests.flaky.clone())];
    let evidence = match exit {
        0 => Evidence { strength, tests, lines, survivors: vec![survivor], trials: 7, ..Evidence::default() },
        _ => Evidence { tests, ..Evidence::default() },
    };
    let proof = proof.into_iter().filter(|_| exit == 0).map(|it| Fact::Build(BuildFact::Proof(it))).collect();
    let output = if exit == 0 { "" } else { "\x1b[31mFAILED\x1b[0m test_send: <b> != ```\n" }.into();
    let files = [".github/ci.yml"].into_iter().chain(files).map(String::from).collect();
    Checked {
        change: Some(Change { base: "1".repeat(40), head: HEAD.into(), files }),
        command: Some(CommandRun {
            failing: Vec::new(),
            command: "make test".into(),
            tree: HEAD.into(),
            exit: Some(exit),
            seconds: 1.5,
            output,
        }),
        trigger: Some(Trigger::Run),
        evidence: Some(evidence),
        proof,
        ledger,
        ..Checked::default()
    }
}

fn with_tool(
    mut checked: Checked<Fact>,
    name: &str,
    effect: Effect,
    rule: Rule,
    fact: ToolFact,
) -> Checked<Fact> {
    let place = Location::line("server.py", 12);
    checked.findings.push(Finding::new(rule, name, SurfaceFact::Tool(name.into(), fact)).at(place.clone()));
    checked.tools.push(ToolChange {
        name: name.into(),
        change: ToolChangeKind::Added,
        effect,
        source_ref: place,
    });
    checked
}

fn of_check(checked: Checked<Fact>) -> Receipt {
    let again = "proofrun check --verify-cmd 'make test'".into();
    let next = Next::Recheck { again, suggestion: None, parent: Parent::Here("HEAD~1".into()) };
    receipt(Progress::Complete, None, build(Some(Answer::Attached)), worded(checked), &next)
}

/// A run whose last node is the gate `ship`, which it may be waiting at.
fn of_run(waits: bool, checked: Checked<Fact>, next: &Next) -> Receipt {
    let node = |id, state, basis: Option<&str>, attempts| json!({"id": id, "state": state, "basis": basis, "attempts": attempts, "seconds": 2.0, "depends_on": []});
    let (progress, status, ship) = match waits {
        true => (Progress::Unfinished, "paused", node("ship", "waiting", None, 1)),
        false => (Progress::Complete, "finished", node("ship", "passed", Some("approved"), 1)),
    };
    let run = json!({
        "id": "20260101-090000-00001", "status": status, "title": "send mail", "folder": "/repo",
        "started_at": "2026-01-01T09:00:00Z", "seconds": 185.0, "cost_usd": 0.42, "known_cost_usd": 0.42,
        "tokens": {"input": 1200, "output": 340},
        "waiting": Vec::from_iter(waits.then(|| json!({"id": "ship", "kind": "gate", "message": "Ship it?"}))),
        "nodes": [node("code", "passed", Some("self-reported"), 2), node("check", "passed", Some("verified"), 2), ship],
        "lanes": [{"name": "work", "branch": "proofrun/20260101-090000-00001/work"}],
    });
    receipt(
        progress,
        Some((serde_json::from_value(run.clone()).unwrap(), run["id"].as_str().unwrap())),
        build(Some(Answer::Attached)),
        worded(checked),
        next,
    )
}

#[test]
fn passed() {
    let mut checked = checked(0, true);
    let fact = RunFact::VerifyChanged { first: "make check".into(), now: "make test".into() };
    checked.findings.push(Finding::new(Rule::VerifyChanged, "make test", fact));
    let mut denials = OpenLedger::new(Stage::Run, ["code"]);
    denials.analyse("code", How::Denied, Some(RunFact::Denied { tools: vec!["Bash".into()] }.into()));
    checked.ledger.merge(denials.close().unwrap());
    checked.approve(Actor::Terminal);
    snapshots("passed", &of_run(false, checked, &Next::ReadChange));
}

#[test]
fn failed() {
    let fact = ToolFact::Uncontrolled { control: Control::Approval, declared_by_change: false };
    let mut checked =
        with_tool(checked(2, false), "delete_mail", Effect::Destructive, Rule::ApprovalMissing, fact);
    let remedy = SurfaceFact::Declare {
        tool: "delete_mail".into(),
        approval: None,
        rollback: None,
        in_shipgate: false,
    };
    checked.findings[0].remedy = Some(remedy.into());
    snapshots("failed", &of_check(checked));
}

#[test]
fn review() {
    let fact = ToolFact::Added(Effect::Write);
    snapshots(
        "review",
        &of_check(with_tool(checked(0, false), "send_mail", Effect::Write, Rule::ToolAdded, fact)),
    );
}

#[test]
fn unproven() {
    snapshots("unproven", &of_check(checked(0, true)));
}

#[test]
fn refused() {
    let next = Next::Choose { suggestion: Some("make test".into()) };
    snapshots("refused", &receipt(Progress::Refused, None, build(None), Checked::default(), &next));
}

#[test]
fn undecided() {
    let approve = "proofrun resume 20260101-090000-00001 --approve ship".into();
    let next = Next::Answer { node: "ship".into(), kind: WaitKind::Gate, approve };
    snapshots("undecided", &of_run(true, checked(0, false), &next));
}
