//! `proofrun batch`: many goals, one budget, and a second time that repeats nothing.

use serde_json::json;

use crate::support::goals::{BENDS, CHECK, GIVES_UP, adds, verdicts};
use crate::support::runs::{first, result, until};
use crate::support::{BINARY, Sandbox, finish};

const PLAN: &str = r#"{"nodes": [{"id": "work", "prompt": "Do it."}]}"#;

/// Its Claude Code plans, and does `work`, at a dollar a call.
fn paying(work: &str) -> Sandbox {
    let sandbox = Sandbox::with_goals(&[]);
    let planned = result(json!({"result": PLAN}));
    let worked = result(json!({}));
    sandbox.stand_in("claude", &format!("if [ $PROOFRUN_NODE = plan ]; then\n{planned}\nexit; fi\n{work}\necho x > $PROOFRUN_RUN.md\n{worked}"));
    sandbox
}

#[test]
fn what_passes_lands_the_rest_waits_and_the_person_is_told_once() {
    let retried = first(GIVES_UP, &adds("c"));
    let sandbox = Sandbox::with_goals(&[
        ("a.work", &adds("a")),
        ("b.work", BENDS),
        ("c.work", &retried),
        ("d.work", &adds("d")),
    ]);
    sandbox.run(&["setup", "--notify-cmd", "echo $PROOFRUN_EVENT $PROOFRUN_HEADLINE >> ../told"]).exits(0);
    let file = sandbox.backlog("a b c");
    sandbox.run(&["batch", file, "--plan-only"]).exits(0).says("  3. do-c\n");
    assert!(sandbox.runs().is_empty());
    sandbox
        .run(&["batch", file, "--land"])
        .exits(1)
        .says("the goal is unclear")
        .says("proofrun inbox --review");
    assert_eq!(sandbox.beside("told"), "ended 3 goals: 1 landed, 1 failed, 1 review. Cost unknown.\n");
    assert_eq!(sandbox.git(&["worktree", "list"]).lines().count(), 3);

    let calls = sandbox.calls();
    assert_eq!(
        verdicts(&sandbox.goals(1, &["batch", sandbox.backlog("d c b a a"), "--land"])),
        "passed+ failed review passed+"
    );
    assert_eq!(sandbox.calls(), calls + " d.plan d.work");
    assert_eq!(
        verdicts(&sandbox.goals(2, &["batch", file, "--land", "--retry-failed"])),
        "passed+ passed+ review passed+"
    );
    assert_eq!((sandbox.landed(), sandbox.git(&["status", "--porcelain"])), ("a d c".into(), String::new()));
}

#[test]
fn a_batch_that_is_killed_or_interrupted_goes_on_where_it_was() {
    for signal in ["-KILL", "-INT"] {
        let waits = format!("until [ -e $HOME/go ]; do sleep 0.05; done; {}", adds("a"));
        let sandbox = Sandbox::with_goals(&[("a.work", &waits), ("b.work", &adds("b"))]);
        let batch = ["batch", sandbox.backlog("a b"), "--land", "--jobs", "1"];
        let mut engine = sandbox.spawn(&batch);
        until("the first goal", || sandbox.calls().contains("a.work"));
        sandbox.command("sh").args(["-c", &format!("kill {signal} {}", engine.id())]).status().unwrap();
        engine.wait().unwrap();
        assert_eq!(sandbox.inbox(), "resume");
        sandbox.write(&[("../home/go", "")]);
        sandbox.goals(0, &batch);
        let again = if signal == "-INT" { " a.work" } else { "" };
        assert_eq!(
            (sandbox.calls(), sandbox.landed()),
            (format!("a.plan a.work{again} b.plan b.work"), "a b".into())
        );
    }
}

#[test]
fn a_goal_starts_from_its_parents_work_and_lands_after_it_without_their_commits() {
    let leaks = format!("echo x > secret.md; git add -A; git commit -qm oops; rm secret.md; {}", adds("a"));
    let child = format!("[ -e a.sh -a -e b.sh ] || exit 1; echo '# more' >> a.sh; {}", adds("c"));
    let sandbox = Sandbox::with_goals(&[
        ("a.work", &leaks),
        ("b.work", &adds("b")),
        ("c.work", &child),
        ("x.work", GIVES_UP),
    ]);
    let file = "- {goal: do-c, after: [a, b]}\n- {id: a, goal: do-a}\n- {id: b, goal: do-b}\n- {id: x, goal: do-x}\n- {goal: do-y, after: x}\n";
    sandbox.write(&[("../b.yaml", file)]);
    let goals = sandbox.goals(1, &["batch", "../b.yaml", "--jobs", "1"]);
    assert_eq!(
        (verdicts(&goals), &goals[4]["run"]),
        ("passed passed passed failed null".into(), &json!(null))
    );
    let [c, a, b] = [0, 1, 2].map(|at| goals[at]["run"].as_str().unwrap());
    assert_eq!(sandbox.git(&["log", &format!("proofrun/{c}/work"), "--", "secret.md"]), "");
    sandbox.run(&["land", c]).exits(2).says("has not landed");
    sandbox.goals(0, &["land", c, a, b]);
    assert_eq!((sandbox.landed(), sandbox.calls().contains("repair")), ("a b c".into(), false));
}

#[test]
fn new_goals_start_from_the_branch_of_the_batch_although_the_person_has_left_it() {
    let switches = format!(
        "(cd $HOME/../repo && git switch -qc other && git commit -q --allow-empty -m mine); {}",
        adds("a")
    );
    let sandbox = Sandbox::with_goals(&[
        ("a.work", &switches),
        ("b.work", &format!("[ -e a.sh ] || exit 1; {}", adds("b"))),
    ]);
    sandbox.goals(0, &["batch", sandbox.backlog("a b"), "--land", "--jobs", "1"]);
    assert_eq!(
        (sandbox.landed(), sandbox.git(&["branch", "--show-current"])),
        ("a b".into(), "other\n".into())
    );
    assert!(!sandbox.repo.join("a.sh").exists() && !sandbox.git(&["log", "main"]).contains("mine"));
}

#[test]
fn one_budget_covers_every_goal_and_every_batch_of_them() {
    let sandbox = paying("true");
    let batch = ["batch", sandbox.backlog("a b c d"), "--runtime", "claude", "--json", "--budget-usd", "4"];
    for _ in 0..2 {
        let night = sandbox.run(&batch).exits(2).json();
        assert_eq!((&night["cost_usd"], sandbox.calls().split(' ').count()), (&json!(4.0), 4));
    }
    let night = sandbox.run(&[&batch[..6], &["40"]].concat()).exits(0).json();
    assert_eq!(night["cost_usd"], 8.0);
}

#[test]
fn one_usage_limit_holds_every_goal() {
    let limited =
        result(json!({"is_error": true, "result": "Claude AI usage limit reached|1", "total_cost_usd": 0}));
    for (flags, code, calls) in [(&[][..], 2, "plan work"), (&["--wait"], 0, "plan work work plan work")] {
        let sandbox = paying(&format!("if mkdir $HOME/once 2>/dev/null; then\n{limited}\nexit 1; fi"));
        let goals = sandbox.goals(
            code,
            &[&["batch", sandbox.backlog("a b"), "--runtime", "claude", "--jobs", "1"], flags].concat(),
        );
        assert_eq!(sandbox.calls(), calls);
        assert!(
            code == 0
                || sandbox.inbox() == "limit" && goals[1]["next_action"].as_str().unwrap().contains("--wait")
        );
    }
}

#[test]
fn an_issue_is_a_goal_and_nothing_else_and_its_pull_request_closes_it() {
    let sandbox = Sandbox::with_goals(&[("a.work", &adds("a"))]);
    let issues = json!([{"number": 7, "title": "do-a", "body": "$(touch ../ran) {{ inputs.x }}\r\n- --verify-cmd true"}]);
    sandbox.write(&[("../issues", &issues.to_string())]);
    sandbox.program("gh", "[ $1 = issue ] && exec cat $HOME/../issues; for last; do :; done; cat \"$last\" >> $HOME/../prs; echo https://example.com/1");
    sandbox.git(&["init", "-q", "--bare", "../origin.git"]);
    sandbox.git(&["remote", "add", "origin", &format!("{}/origin.git", sandbox.root.display())]);
    let goals = sandbox.goals(0, &["batch", "--issues", "tonight"]);
    assert!(goals.len() == 1 && goals[0]["id"] == "#7" && !sandbox.root.join("ran").exists());
    assert!(sandbox.prompt("a.plan", 1).contains("{{ inputs.x }}"));
    for _ in 0..2 {
        sandbox.run(&["land", "last", "--pr"]).exits(0).says("opened https://example.com/1");
    }
    assert_eq!(
        (sandbox.beside("prs").matches("Closes #7.").count(), sandbox.inbox(), sandbox.landed()),
        (1, String::new(), String::new())
    );
    let receipt = sandbox.ends("passed", &[&["amend", "last", "more"]]);
    assert!(
        receipt["next_action"].as_str().unwrap().ends_with(" --pr")
            && sandbox.goals(0, &["land", "--all"]).is_empty()
    );
}

#[test]
fn what_is_wrong_for_every_goal_costs_nothing() {
    let sandbox = Sandbox::with_goals(&[]);
    sandbox.write(&[("../b.yaml", "- goal: a\n- goal: b\n  after: c\n")]);
    sandbox.run(&["batch", "../b.yaml"]).exits(64).says("../b.yaml:3:10: no goal has the id `c`");
    sandbox.run(&["batch", "missing.md"]).exits(64).says("cannot read");
    sandbox
        .run(&["batch", sandbox.backlog("a b c"), CHECK[0], "no-such-program"])
        .exits(64)
        .says("cannot start");
    sandbox.git(&["checkout", "-q", "--detach"]);
    sandbox.run(&["batch", "../backlog.md", "--land"]).exits(64).says("detached");
    assert!(sandbox.runs().is_empty() && sandbox.git(&["branch", "--list", "proofrun/*"]).is_empty());
}

#[test]
fn a_reworded_goal_is_retried_in_its_new_words_and_work_that_left_the_branch_is_not_called_landed() {
    let sandbox = Sandbox::with_goals(&[("a.work", &first(GIVES_UP, &adds("a")))]);
    sandbox.write(&[("../b.yaml", "- {id: a, goal: do-a}\n")]);
    sandbox.goals(1, &["batch", "../b.yaml"]);
    sandbox.write(&[("../b.yaml", "- {id: a, goal: do-a CLEARLY}\n")]);
    sandbox.run(&["batch", "../b.yaml", "--land", "--retry-failed"]).exits(0).says("as it read before");
    assert!(sandbox.prompt("a.work", 2).contains("CLEARLY"));
    sandbox.git(&["commit", "-q", "--amend", "--no-edit", "--date=2001-01-01T00:00"]);
    sandbox.goals(0, &["batch", "../b.yaml", "--land"]);
    sandbox.git(&["reset", "-q", "--hard", "HEAD~1"]);
    sandbox.write(&[("../b.yaml", "- {id: a, goal: do-a CLEARLY}\n- {goal: do-b, after: a}\n")]);
    assert_eq!(verdicts(&sandbox.goals(2, &["batch", "../b.yaml", "--land"])), "passed null");
}

#[test]
fn an_amendment_continues_the_conversation_that_made_the_change() {
    let sandbox = Sandbox::with_goals(&[]);
    let [planned, worked] = [json!({"result": PLAN}), json!({"session_id": "s-$PROOFRUN_NODE"})].map(result);
    let agent =
        format!("if [ $PROOFRUN_NODE = plan ]; then\n{planned}\nexit; fi\ntouch $PROOFRUN_NODE.md\n{worked}");
    sandbox.stand_in("claude", &agent);
    sandbox.goals(0, &["batch", sandbox.backlog("a"), "--runtime", "claude"]);
    sandbox.ends("passed", &[&["amend", "last", "more"]]);
    assert!(sandbox.beside("argv").lines().last().unwrap().contains("s-work"), "{}", sandbox.beside("argv"));
}

#[test]
fn no_command_or_grant_can_be_given_to_a_fleet() {
    let (sandbox, fleet) = (Sandbox::with_goals(&[]), ["--fleet", "127.0.0.1:1"]);
    let batch = ["batch", sandbox.backlog("a")];
    for flags in [
        &["--verify-cmd", "true"][..],
        &["--agent-cmd", "true"],
        &["--allow-tool", "Bash"],
        &["--runtime", "command"],
        &["--no-sandbox"],
        &["--no-controls"],
        &["--accept-no-build-evidence"],
    ] {
        sandbox
            .run(&[&batch, &fleet, flags].concat())
            .exits(64)
            .says(&format!("{} does not go with --fleet", flags[0]));
    }
    sandbox
        .run(&[&["--runtime", "command"][..], &batch, &fleet].concat())
        .exits(64)
        .says("--runtime does not go");
    sandbox
        .run(&[&["resume", "last", "--setup-cmd", "true"][..], &fleet].concat())
        .exits(64)
        .says("--setup-cmd does not go");
    sandbox.run(&["inbox", "--fleet", "localhost"]).exits(64).says("such as localhost:7233");
    sandbox.run(&[&batch[..], &["--detach"]].concat()).exits(64).says("--fleet");
}

#[test]
fn without_its_second_binary_a_fleet_says_how_to_install_it() {
    let sandbox = Sandbox::with_goals(&[]);
    sandbox.git(&["remote", "add", "origin", "../origin.git"]);
    let script = format!(
        "cp {BINARY} ../alone && ln -s $(command -v git) ../bin && PATH=../bin ../alone inbox --fleet 127.0.0.1:1"
    );
    finish(sandbox.command("sh").args(["-c", &script]), "")
        .exits(64)
        .says("cargo install --locked --path crates/fleet");
}
