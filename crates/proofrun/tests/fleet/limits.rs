//! One budget for all machines, and what holds back only one.

use serde_json::json;

use crate::crew::{Crew, pause};
use crate::support::goals::{adds, verdicts};
use crate::support::runs::result;

fn crew() -> Crew {
    Crew::new(&[
        ("a.work", &adds("a")),
        ("b.work", &adds("b")),
        ("c.work", &adds("c")),
        ("d.work", &adds("d")),
    ])
}

#[test]
fn one_budget_covers_every_machine_and_every_batch() {
    let crew = crew();
    let _workers = ["one", "two", "three"].map(|name| crew.paying(name, "sleep 0.5", &[]));
    let batch = ["batch", crew.backlog("a b c d"), "--json"];
    for flags in [&["--budget-usd", "5"][..], &[]] {
        let night = crew.fleet(&[&batch, flags].concat()).exits(2).says("a larger --budget-usd").json();
        assert_eq!((&night["cost_usd"], crew.calls().split(' ').count()), (&json!(5.0), 5));
    }
    assert_eq!(crew.fleet(&[&batch[..], &["--budget-usd", "40"]].concat()).exits(0).json()["cost_usd"], 8.0);
}

#[test]
fn a_worker_that_cannot_count_dollars_makes_no_call_under_a_budget() {
    let crew = crew();
    let _worker = crew.worker("one");
    crew.fleet(&["batch", crew.backlog("a"), "--budget-usd", "5"])
        .exits(2)
        .says("--budget-usd cannot be kept");
    assert_eq!((crew.calls(), crew.needs()), (String::new(), "resume".into()));
}

/// Shell that ends a call with a usage limit that resets in so many seconds.
fn limited(seconds: u32) -> String {
    let event = r#"{type: "rate_limit_event", rate_limit_info: {status: "rejected", resetsAt: (now + $ahead | floor)}}"#;
    let end = result(json!({"is_error": true, "result": "usage limit reached", "total_cost_usd": 0}));
    format!("echo $WORKER >> $SHARED/limited; jq -cn --argjson ahead {seconds} '{event}'\n{end}\nexit 1")
}

#[test]
fn a_usage_limit_holds_back_its_worker_and_no_goal() {
    let crew = crew();
    let held = crew.paying("one", &limited(3600), &[]);
    crew.night(2, &["batch", crew.backlog("a b c"), "--land", "--detach"]);
    crew.wait_for("limited");
    let _free = crew.paying("two", "", &[]);
    assert_eq!(verdicts(&crew.night(0, &["batch", "../backlog.md", "--land"])), "passed+ passed+ passed+");
    assert_eq!(crew.beside("limited"), "one\n");
    assert!(held.machine.beside("log").contains("A usage limit was met; taking no new goal for 3"));
}

#[test]
fn a_lone_worker_goes_on_once_its_limit_resets() {
    let crew = crew();
    let _worker = crew.paying("one", &format!("if [ ! -e $SHARED/limited ]; then\n{}\nfi", limited(3)), &[]);
    crew.fleet(&["batch", crew.backlog("a")]).exits(0).says("a usage limit holds");
    assert_eq!(crew.calls(), "a.plan a.work");
}

#[test]
fn a_worker_that_is_logged_out_leaves_and_fails_no_goal() {
    let crew = crew();
    let refusal = result(json!({"is_error": true, "result": "Not logged in", "total_cost_usd": 0}));
    let mut first =
        crew.paying("one", &format!("if [ $PROOFRUN_NODE = work ]; then\n{refusal}\nexit 1; fi"), &[]);
    crew.night(2, &["batch", crew.backlog("a b"), "--detach"]);
    assert!(first.process.exit_code() == Some(64) && first.machine.beside("log").contains("error: "));
    let _second = crew.paying("two", "", &[]);
    assert_eq!(verdicts(&crew.night(0, &["batch", "../backlog.md"])), "passed passed");
    assert_eq!(crew.calls().split(' ').count(), 4);
}

#[test]
fn two_backlogs_of_one_name_keep_their_own_budgets() {
    let crew = crew();
    crew.night(2, &["batch", crew.backlog("a b"), "--budget-usd", "1", "--detach"]);
    crew.night(2, &["batch", crew.backlog("c"), "--budget-usd", "50", "--detach"]);
    let _worker = crew.paying("one", "", &[]);
    crew.night(0, &["batch", crew.backlog("c")]);
    assert_eq!(crew.fleet(&["batch", crew.backlog("a b"), "--json"]).exits(2).json()["cost_usd"], 1.0);
}

#[test]
fn a_worker_that_cannot_set_up_fails_no_goal() {
    let crew = crew();
    // With no build marker, the verify command is not tried before the first node.
    crew.git(&["rm", "-q", "Makefile"]);
    crew.commit(&[]);
    crew.git(&["push", "-q", "origin", "main"]);
    let _sick = crew.start(
        crew.machine("sick"),
        &["--setup-cmd", "[ ! -e $SHARED/full ] || { touch $SHARED/met; exit 1; }"],
        &[],
    );
    crew.touch("full");
    crew.night(2, &["batch", crew.backlog("a b c"), "--detach"]);
    crew.wait_for("met");
    let _well = crew.worker("well");
    assert_eq!(verdicts(&crew.night(0, &["batch", "../backlog.md"])), "passed passed passed");
}

#[test]
fn a_job_that_sat_out_does_not_wait_for_the_others() {
    let crew = Crew::new(&[
        ("a.work", &format!("{}; {}", pause("working", "done"), adds("a"))),
        ("b.work", &adds("b")),
    ]);
    let once = "[ ! -e $SHARED/working ] || ! mkdir $SHARED/flaked";
    let _worker = crew.start(crew.machine("one"), &["--setup-cmd", once], &["--jobs", "2"]);
    crew.night(2, &["batch", crew.backlog("a"), "--detach"]);
    crew.wait_for("working");
    crew.fleet(&["batch", crew.backlog("b")]).exits(0).says("--setup-cmd exited 1");
}
