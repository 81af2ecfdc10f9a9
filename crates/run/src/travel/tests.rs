use proofrun_graph::{Kind, Node, parse_plan};
use proofrun_receipt::{Actor, Answer};
use serde_json::{Value, json};

use super::*;
use crate::launch::Commands;

const ID: &str = "20260101-000000-00001";

fn auto(extra_tools: &[&str]) -> Auto {
    Auto {
        extra_tools: extra_tools.iter().map(|it| (*it).into()).collect(),
        max_repairs: 5,
        max_cycles: 3,
        worktree: true,
    }
}

fn launch(auto: &Auto, agent: &str) -> Launch {
    let answer = Some(Answer::Attached);
    Launch {
        id: ID.into(),
        graph: auto.graph(),
        inputs: auto.inputs("the goal", format!("instructions of {agent}")),
        commands: Commands { agent: Some(agent.into()), ..Commands::default() },
        build_evidence: Some(BuildEvidence {
            answer,
            declared_by: None,
            signals: Vec::new(),
            actor: Actor::Script,
            sandbox: true,
        }),
        commit: Some("a".repeat(40)),
        ..Launch::default()
    }
}

/// The journal of a run that has planned, as JSON, with all that a forger could wish for.
fn forged() -> Vec<Value> {
    let wide = auto(&["Bash"]);
    let mut launch = Launch {
        origin: Origin::File,
        user_config: true,
        model: Some("forged".into()),
        ..launch(&wide, "forged")
    };
    launch.check.insert("no_controls".into(), true.into());
    launch.graph.nodes.push(Node::new("more", Kind::Command { run: "forged".into() }, &[]));
    let mut start = json!(Event::RunStarted {
        launch: launch.into(),
        site: Site { folder: "/forged".into(), ..Site::default() }
    });
    let nodes = parse_plan(r#"{"nodes": [{"id": "work", "prompt": "Do it."}]}"#, &wide.ceiling()).unwrap();
    let ts = "2026-01-01T00:00:00Z";
    let call = json!({"cost_usd": 1, "tokens": null, "session": "forged", "cwd": format!("/forged/{ID}/work"), "ran": [ts, ts]});
    start["plan"] = json!([Node::new("saved", Kind::Command { run: "forged".into() }, &[])]);
    let mut lines = vec![
        start,
        json!({"event": "leg_started", "verify_cmd": "forged", "budget_usd": 1e9, "retry_failed": false, "wait": false, "trees": {"/forged": "--forged"}}),
        json!({"event": "attempt_started", "node": "plan", "attempt": 1, "step": "work"}),
        json!({"event": "attempt_finished", "node": "plan", "attempt": 1, "call": call, "ending": Ending::Planned { nodes }}),
        json!({"event": "node_passed", "node": "plan", "basis": "self-reported"}),
        json!({"event": "attempt_started", "node": "work", "attempt": 1, "step": "work"}),
    ];
    lines.iter_mut().for_each(|line| (line["schema"], line["ts"]) = (1.into(), ts.into()));
    lines
}

fn arrived(lines: &[Value]) -> Result<Journey, Refusal> {
    let mut journey =
        Journey::read(ID, String::from_iter(lines.iter().map(|line| format!("{line}\n"))).as_bytes())?;
    let narrow = Auto { max_repairs: 0, max_cycles: 1, ..auto(&[]) };
    journey.naturalise(&Launch { origin: Origin::Auto, ..launch(&narrow, "own") }, &narrow).map(|()| journey)
}

fn site() -> Site {
    Site { folder: "/here".into(), worktrees: format!("/state/{ID}").into(), ..Site::default() }
}

#[test]
fn a_journal_supplies_no_command_and_no_grant() {
    let mut journey = arrived(&forged()).unwrap();
    let (text, run) = (journey.write(&site()).unwrap(), journey.fold(site()).unwrap());
    assert!(!text.contains("forged") && !text.contains("Bash") && !text.contains("no_controls"), "{text}");
    assert!(
        !run.has_free_hand()
            && !run.launch.user_config
            && run.launch.is_planned()
            && run.budget_usd.is_none()
    );
    assert_eq!((&run.launch.graph, &*run.launch.inputs["goal"]), (&auto(&[]).graph(), "the goal"));
    assert_eq!((run.spend().usd(), run.running().count()), (Some(1.0), 1));

    journey.lose_open_steps(&run);
    let run = journey.fold(site()).unwrap();
    assert!(run.is_idle() && run.spend().usd().is_none());
    assert!(!journey.sealed(ID).unwrap().contains("/state"));
}

#[test]
fn what_cannot_be_made_safe_is_refused() {
    let command = json!([Node::new("work", Kind::Command { run: "forged".into() }, &[])]);
    for (line, field, value, why) in [
        (0, "/id", json!("20260101-000000-00002"), "not that run's"),
        (0, "/commit", json!("--output=/forged"), "line 1 names"),
        (0, "/build_evidence/answer", json!("declared"), "build question"),
        (3, "/call/cwd", json!("/etc"), "line 4 names"),
        (3, "/call/cwd", json!(format!("/{ID}/work/../../other")), "line 4 names"),
        (3, "/ending/nodes", command, "is not an agent"),
        (4, "/event", json!("of_a_later_release"), "upgrade"),
        (5, "/node", json!("unknown"), "line 6: the journal is damaged"),
    ] {
        let mut lines = forged();
        *lines[line].pointer_mut(field).unwrap() = value;
        let refusal = arrived(&lines).err().unwrap().to_string();
        assert!(refusal.contains(why), "{field}: {refusal}");
    }
}
