//! A night on a fleet, and what a person does in the morning.

use std::fs;
use std::process::Stdio;

use crate::crew::{Crew, Process, pause, run_of};
use crate::support::goals::{BENDS, GIVES_UP, adds, verdicts};
use crate::support::runs::{first, until};
use crate::support::{BINARY, Sandbox};

#[test]
fn workers_share_a_backlog_and_a_second_batch_needs_none() {
    let meets = |name: &str, other: &str| format!("{}; {}", pause(name, other), adds(name));
    let crew = Crew::new(&[("a.work", &meets("a", "b")), ("b.work", &meets("b", "a")), ("c.work", BENDS)]);
    let workers = ["one", "two"].map(|name| crew.worker(name));
    let batch = ["batch", crew.backlog("a b c"), "--land"];
    assert_eq!(verdicts(&crew.night(2, &batch)), "passed+ passed+ review");
    assert!(["a b", "b a"].contains(&&*crew.on_origin()));
    for machine in workers.iter().map(|it| &it.machine) {
        assert_eq!(machine.git(&["branch", "--format=%(refname:short) %(subject)"]), "main step\n");
        assert_eq!(
            (machine.git(&["worktree", "list"]).lines().count(), machine.git(&["status", "-s"])),
            (1, String::new())
        );
        assert_eq!(machine.inbox(), "");
    }

    drop(workers);
    let calls = crew.calls();
    assert_eq!(verdicts(&crew.night(2, &batch)), "passed+ passed+ review");
    assert_eq!((crew.calls(), crew.needs()), (calls, "review".into()));
}

#[test]
fn any_clone_reads_and_answers_and_an_agent_cannot() {
    let bends = format!("{BENDS}; echo It triples now");
    let crew = Crew::new(&[("a.work", &bends), ("a.repair", "echo kept")]);
    let (_worker, mut other) = (crew.worker("one"), crew.machine("desk"));
    let night = crew.night(2, &["batch", crew.backlog("a"), "--land"]);
    let (run, approve) = (run_of(&night[0]), ["resume", "last", "--approve", "check"]);
    assert!(
        night[0]["next_action"]
            .as_str()
            .unwrap()
            .ends_with(&format!("resume {run} --fleet {} --approve check", crew.address))
    );

    assert_eq!(crew.typed_in(&other, &["show", run, "--json"]).exits(0).json()["verdict"], "review");
    crew.typed_in(&other, &["show", run, "--diff"]).exits(0).says("+double() { echo $(($1 * 3)); }");
    crew.typed_in(&other, &["show", run, "work"]).exits(0).says("It triples now");
    crew.typed_in(&other, &["show", "1999"]).exits(64).says("the fleet has no run `1999`");
    crew.typed_in(&other, &["resume", run, "--approve", "chek"]).exits(64).says("only check is");
    crew.typed_in(&other, &["resume", run, "--reject", "check", "--note", "Say why"]).exits(2);
    assert!(crew.prompt("a.repair", 1).contains("Say why"));

    other.set("CLAUDECODE", "1");
    crew.typed_in(&other, &approve).exits(64).says("an agent cannot answer");
    assert_eq!((crew.needs(), crew.on_origin()), ("review".into(), String::new()));
    let receipt = crew.fleet(&[&approve[..], &["--json"]].concat()).receipt();
    assert_eq!((&receipt["run"]["answers"][1]["actor"], crew.on_origin()), (&"script".into(), "a".into()));
}

#[test]
fn a_run_is_retried_amended_landed_dismissed_and_cleaned_away() {
    let parts =
        [("a.work", &*first(GIVES_UP, &adds("a"))), ("a.repair", &adds("more")), ("b.work", GIVES_UP)];
    let crew = Crew::new(&parts);
    let (_worker, batch) = (crew.worker("one"), ["batch", crew.backlog("a b")]);
    assert_eq!(verdicts(&crew.night(1, &batch)), "failed failed");
    let night = crew.night(1, &[&batch[..], &["--retry-failed"]].concat());
    assert_eq!((verdicts(&night), crew.needs()), ("passed failed".into(), "land failed".into()));
    let [a, b] = [0, 1].map(|at| run_of(&night[at]));

    crew.fleet(&["amend", a, "One more"]).exits(0);
    assert_eq!(verdicts(&crew.night(0, &["land", "--all"])), "passed+");
    assert!(crew.on_origin() == "a" && crew.repo.join("more.sh").exists());
    assert_eq!(verdicts(&crew.night(1, &["land", a, b])), "passed+ failed");

    let clean = |flags: &[&str]| crew.fleet(&[&["runs", "clean", "--json"], flags].concat()).exits(0).json();
    let refs = || crew.origin(&["for-each-ref", "--format=%(refname:lstrip=3)", "refs/proofrun"]);
    assert_eq!(clean(&[])["removed"], serde_json::json!([]));
    assert_eq!(
        (&clean(&["--days", "0", "--dry-run"])["removed"][0], refs()),
        (&a.into(), format!("{a}\n{b}"))
    );
    assert_eq!((&clean(&["--days", "0"])["kept"][0]["id"], refs()), (&b.into(), b.into()));
    crew.fleet(&["inbox", "--dismiss", b]).exits(0);
    assert_eq!(crew.needs(), "");
    clean(&["--days", "0"]);
    assert_eq!(refs(), "");
    crew.fleet(&["show", b]).exits(64);
}

#[test]
fn a_goal_starts_from_the_work_that_it_builds_on_once_that_has_passed() {
    let needs = |file: &str, name: &str| format!("[ -e {file} ] || exit 1; {}", adds(name));
    let crew = Crew::new(&[
        ("a.work", BENDS),
        ("b.work", &format!("grep -q 15 tests/test.sh || exit 1; {}", adds("b"))),
        ("c.work", &needs("b.sh", "c")),
    ]);
    let _workers = ["one", "two"].map(|name| crew.worker(name));
    crew.write(&[(
        "../b.yaml",
        "- {goal: do-c, after: [b]}\n- {goal: do-b, id: b, after: [a]}\n- {goal: do-a, id: a}\n",
    )]);
    let night = crew.night(2, &["batch", "../b.yaml"]);
    assert!(verdicts(&night) == "null null review" && night[1]["run"].is_null());
    assert!(night[1]["next_action"].as_str().unwrap().contains("once `a` has passed"));

    crew.fleet(&["resume", run_of(&night[2]), "--approve", "check"]).exits(0);
    let night = crew.night(0, &["batch", "../b.yaml"]);
    crew.fleet(&["land", run_of(&night[0])]).exits(2).says("It builds on a run that has not landed");
    crew.night(0, &["batch", "../b.yaml", "--land"]);
    assert_eq!(crew.on_origin(), "a b c");
}

#[test]
fn a_stopped_goal_stays_stopped_until_it_is_resumed() {
    let crew =
        Crew::new(&[("a.work", &first(&pause("working", "never"), &adds("a"))), ("b.work", &adds("b"))]);
    let _worker = crew.worker("one");
    crew.night(2, &["batch", crew.backlog("a"), "--detach"]);
    crew.wait_for("working");
    let night = crew.night(2, &["batch", crew.backlog("a b"), "--detach"]);
    let [a, b] = [0, 1].map(|at| run_of(&night[at]));
    crew.fleet(&["show", a]).exits(0).says("The fleet has it in hand");
    crew.fleet(&["stop", b]).exits(0).says("It was stopped");
    assert_eq!(crew.fleet(&["stop", a, "--json"]).exits(0).json()["run"]["status"], "stopped");
    assert_eq!((crew.calls(), crew.needs()), ("a.plan a.work".into(), "resume".into()));

    crew.fleet(&["resume", a]).exits(0);
    crew.night(0, &["batch", crew.backlog("a b")]);
    assert_eq!(crew.calls(), "a.plan a.work a.work b.plan b.work");
}

#[test]
fn without_a_worker_a_batch_says_so_and_waits() {
    let crew = Crew::new(&[("a.work", &adds("a"))]);
    let mut batch = crew.command(BINARY);
    batch.args(["batch", crew.backlog("a"), "--fleet", &crew.address]).stdout(Stdio::null());
    let mut batch = Process(batch.stderr(fs::File::create(crew.root.join("said")).unwrap()).spawn().unwrap());
    until("the notice", || {
        crew.beside("said").contains(&format!("proofrun worker --fleet {}", crew.address))
    });
    crew.fleet(&["batch", "../backlog.md", "--detach"]).exits(2).says("No worker serves");
    crew.fleet(&["show", "last"]).exits(64).says("It waits for a worker");
    let _worker = crew.worker("one");
    assert_eq!((batch.exit_code(), crew.calls()), (Some(0), "a.plan a.work".into()));
}

#[test]
fn what_is_missing_is_named_with_its_remedy() {
    let mut crew = Crew::new(&[]);
    let batch = ["batch", crew.backlog("a")];
    crew.typed_in(&crew.machine("new"), &["worker"]).exits(64).says("type `proofrun setup`");
    let mut lone = Sandbox::with_goals(&[]);
    crew.typed_in(&lone, &["inbox"]).exits(64).says("this clone has none");
    lone.git(&["remote", "add", "origin", "../nowhere.git"]);
    crew.typed_in(&lone, &["worker"]).exits(64).says("must be able to push to origin");
    lone.set("TEMPORAL_NAMESPACE", "other");
    crew.typed_in(&lone, &["inbox"]).exits(64).says("the namespace `other`");

    crew.git(&["switch", "-qc", "unpushed"]);
    crew.fleet(&batch).exits(64).says("origin has no branch unpushed");
    crew.server = None;
    for command in [&batch[..], &["worker"], &["inbox"]] {
        crew.fleet(command).exits(64).says("temporal server start-dev");
    }
}
