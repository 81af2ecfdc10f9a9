//! Workers that die, are cut off or are told to end, and a server and an `origin` that are away.

use std::fs;

use crate::crew::{Crew, TWO_STEPS, pause, run_of};
use crate::support::goals::adds;
use crate::support::runs::{node, until};

#[test]
fn another_worker_goes_on_after_the_last_node_and_repeats_one_call() {
    let second = format!(
        "if [ $WORKER = one ]; then echo $$ > $SHARED/pid; echo half > half.sh; {}; fi; {}",
        pause("working", "never"),
        adds("b")
    );
    let crew = Crew::new(&[
        ("a.plan", TWO_STEPS),
        ("a.first", &format!("{}; echo I added a", adds("a"))),
        ("a.second", &second),
    ]);
    let first = crew.worker("one");
    crew.night(2, &["batch", crew.backlog("a"), "--land", "--detach"]);
    crew.wait_for("working");
    first.process.signal("KILL");
    let is_alive =
        || crew.command("kill").args(["-0", crew.beside("pid").trim()]).output().unwrap().status.success();
    until("its call to end with it", || !is_alive());
    drop(first);

    let _second = crew.worker("two");
    let night = crew.fleet(&["batch", "../backlog.md", "--json"]).exits(0).json();
    assert_eq!(crew.calls(), "a.plan a.first a.second a.second");
    assert!(crew.prompt("a.second", 2).contains("I added a") && night["cost_usd"].is_null());
    assert_eq!(
        crew.origin(&["diff", "--name-only", "main^", "main"]),
        "a.sh\nb.sh\ntests/test_a.sh\ntests/test_b.sh"
    );
}

#[test]
fn a_worker_that_was_only_cut_off_cannot_overwrite_its_successor() {
    let work = format!(
        "if [ $WORKER = one ]; then {}; {}; else {}; fi",
        pause("working", "back"),
        adds("late"),
        adds("a")
    );
    let crew = Crew::new(&[("a.work", &work)]);
    let first = crew.worker("one");
    crew.night(2, &["batch", crew.backlog("a"), "--detach"]);
    crew.wait_for("working");
    first.process.signal("STOP");
    let _second = crew.worker("two");
    let night = crew.night(0, &["batch", "../backlog.md"]);
    let saves = crew.origin(&["for-each-ref"]);

    crew.touch("back");
    until("its refusal", || first.machine.beside("log").contains("another worker has taken the run over"));
    first.process.signal("CONT");
    assert_eq!(crew.origin(&["for-each-ref"]), saves);
    crew.night(0, &["land", run_of(&night[0])]);
    assert_eq!(crew.origin(&["diff", "--name-only", "main^", "main"]), "a.sh\ntests/test_a.sh");
}

#[test]
fn a_worker_that_was_cut_off_as_it_landed_cannot_land() {
    let crew = Crew::new(&[("a.work", &adds("a"))]);
    let worker = |name| crew.pushing(name, [&pause("$WORKER.pushes", "$WORKER.may"), "true"]);
    let first = worker("one");
    crew.night(2, &["batch", crew.backlog("a"), "--land", "--detach"]);
    crew.wait_for("one.pushes");
    first.process.signal("STOP");
    let _second = worker("two");
    crew.wait_for("two.pushes");
    crew.touch("one.may");
    until("its refusal", || first.machine.beside("log").contains("another worker has taken the run over"));
    assert_eq!(crew.on_origin(), "");
    drop(first);
    crew.touch("two.may");
    crew.night(0, &["batch", "../backlog.md", "--land"]);
    assert_eq!(crew.on_origin(), "a");
}

#[test]
fn a_landing_whose_worker_died_before_it_could_say_so_is_not_repeated() {
    let crew = Crew::new(&[("a.work", &adds("a"))]);
    let first = crew.pushing("one", ["true", &pause("pushed", "never")]);
    crew.night(2, &["batch", crew.backlog("a"), "--land", "--detach"]);
    crew.wait_for("pushed");
    first.process.signal("KILL");
    let commit = crew.origin(&["rev-parse", "main"]);
    crew.on_origin();
    crew.commit(&[("later.md", "later\n")]);
    crew.git(&["push", "-q", "origin", "main"]);
    let _second = crew.worker("two");
    assert_eq!(crew.night(0, &["batch", "../backlog.md", "--land"])[0]["landed"], commit);
    assert_eq!(crew.on_origin(), "a");
}

#[test]
fn on_term_a_worker_finishes_its_call_and_hands_over() {
    let note = "echo $WORKER >> $SHARED/workers";
    let first = format!("{note}; {}; {}", pause("working", "told"), adds("a"));
    let crew = Crew::new(&[
        ("a.plan", TWO_STEPS),
        ("a.first", &first),
        ("a.second", &format!("{note}; {}", adds("b"))),
    ]);
    let mut first = crew.worker("one");
    crew.night(2, &["batch", crew.backlog("a"), "--detach"]);
    assert_eq!((crew.hand_over(&mut first), crew.calls()), (Some(0), "a.plan a.first".into()));

    let _second = crew.worker("two");
    let night = crew.night(0, &["batch", "../backlog.md"]);
    assert_eq!(
        (crew.calls(), crew.beside("workers")),
        ("a.plan a.first a.second".into(), "one\ntwo\n".into())
    );
    assert_eq!(node(&crew.fleet(&["show", run_of(&night[0]), "--json"]).json(), "first")["attempts"], 1);
}

#[test]
fn a_call_that_ends_while_origin_or_the_server_is_away_is_not_repeated() {
    let first = format!("{}; {}", pause("first", "origin-away"), adds("a"));
    let second = format!("{}; {}", pause("second", "server-away"), adds("b"));
    let mut crew = Crew::new(&[("a.plan", TWO_STEPS), ("a.first", &first), ("a.second", &second)]);
    let worker = crew.worker("one");
    crew.night(2, &["batch", crew.backlog("a"), "--land", "--detach"]);
    let has_ended =
        |node: &str| until(node, || worker.machine.beside("log").contains(&format!("{node}: passed")));

    crew.wait_for("first");
    let (origin, away) = (crew.root.join("origin.git"), crew.root.join("away.git"));
    fs::rename(&origin, &away).unwrap();
    crew.touch("origin-away");
    has_ended("first");
    crew.fleet(&["batch", "../backlog.md"]).exits(70).says("origin: ");
    fs::rename(&away, &origin).unwrap();

    crew.wait_for("second");
    crew.server = None;
    crew.touch("server-away");
    has_ended("second");
    crew.serve();
    crew.night(0, &["batch", "../backlog.md", "--land"]);
    assert_eq!((crew.calls(), crew.on_origin()), ("a.plan a.first a.second".into(), "a".into()));
}
