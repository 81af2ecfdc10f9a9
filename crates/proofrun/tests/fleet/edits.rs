//! A backlog that is changed while the fleet has it.

use crate::crew::{Crew, pause, run_of};
use crate::support::goals::{BENDS, adds, verdicts};
use crate::support::runs::until;

#[test]
fn a_new_text_and_a_budget_reach_goals_that_are_queued_or_at_work() {
    let work = format!("{}; {}", pause("working", "told"), adds("a"));
    let crew = Crew::new(&[("a.work", &work), ("right.work", &adds("right")), ("c.work", &adds("c"))]);
    let _worker = crew.paying("one", "", &[]);
    let write = |rest: &str| crew.write(&[("../b.yaml", &format!("- do-a\n{rest}"))]);
    write("");
    crew.night(2, &["batch", "../b.yaml", "--detach"]);
    crew.wait_for("working");
    write("- {id: b, goal: do-wrong}\n- do-c\n");
    let gone = crew.night(2, &["batch", "../b.yaml", "--detach"]).remove(2);

    write("- {id: b, goal: do-right}\n");
    let stop = format!("proofrun stop {}", run_of(&gone));
    crew.fleet(&["batch", "../b.yaml", "--budget-usd", "3", "--detach"]).exits(2).says(&stop);
    crew.fleet(&["stop", run_of(&gone)]).exits(0);
    crew.touch("told");
    assert_eq!(verdicts(&crew.night(2, &["batch", "../b.yaml"])), "passed null");
    assert_eq!(crew.calls(), "a.plan a.work right.plan");
}

#[test]
fn a_follower_hears_of_its_parent_whatever_became_of_the_backlog() {
    let crew = Crew::new(&[("a.work", BENDS), ("b.work", &adds("b"))]);
    let _worker = crew.worker("one");
    crew.write(&[("../b.yaml", "- {goal: do-a, id: a}\n- {goal: do-b, after: [a]}\n")]);
    crew.night(2, &["batch", "../b.yaml"]);
    crew.night(2, &["batch", crew.backlog("a")]);
    let a = crew.night(2, &["batch", "../backlog.md"]).remove(0);
    crew.fleet(&["resume", run_of(&a), "--approve", "check"]).exits(0);
    until("the follower", || crew.needs() == "land land");

    crew.fleet(&["inbox", "--dismiss", "last"]).exits(0);
    crew.fleet(&["runs", "clean", "--days", "0"]).exits(0).says("Removed 1 run");
    let night = crew.night(0, &["batch", "../b.yaml"]);

    // A follower that waits to land can be stopped.
    crew.night(2, &["land", run_of(&night[1])]);
    crew.fleet(&["stop", run_of(&night[1])]).exits(0);
    crew.night(0, &["land", run_of(&a)]);
    assert_eq!((crew.needs(), crew.on_origin()), ("land".into(), "a".into()));

    crew.commit(&[("later.md", "later\n")]);
    crew.git(&["push", "-q", "origin", "main"]);
    let shallow = crate::support::Sandbox::new();
    shallow.git(&["clone", "-q", "--depth=1", &format!("file://{}/origin.git", crew.root.display()), "."]);
    crew.typed_in(&shallow, &["batch", crew.root.join("b.yaml").to_str().unwrap(), "--land"]).exits(0);
    assert_eq!(crew.on_origin(), "a b");
}

#[test]
fn a_goal_is_never_taken_for_another_branch() {
    let crew = Crew::new(&[]);
    crew.night(2, &["batch", crew.backlog("a"), "--detach"]);
    crew.git(&["switch", "-qc", "feature/x"]);
    crew.git(&["push", "-q", "origin", "HEAD"]);
    crew.fleet(&["batch", "../backlog.md", "--land"])
        .exits(64)
        .says("for the branch main, and you are on feature/x");
}
