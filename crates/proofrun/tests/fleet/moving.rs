//! A worktree that is made again on another machine is as the first one was.

use crate::crew::{Crew, run_of};
use crate::support::goals::adds;
use crate::support::runs::node;

/// A crew whose project also has `files`.
fn crew(parts: &[(&str, &str)], files: &[(&str, &str)]) -> Crew {
    let crew = Crew::new(parts);
    crew.commit(files);
    crew.git(&["push", "-q", "origin", "main"]);
    crew
}

#[test]
fn what_a_worker_sets_up_is_there_and_is_no_part_of_the_change() {
    let crew = crew(
        &[("a.work", &adds("a")), ("a.repair", &format!("grep -q two state.txt && {{ {}; }}", adds("b")))],
        &[("state.txt", "raw\n")],
    );
    let set_up = "echo $WORKER > made-on-$WORKER.txt; echo $WORKER > state.txt";
    let worker = |name| crew.start(crew.machine(name), &["--setup-cmd", set_up], &[]);
    let first = worker("one");
    crew.night(0, &["batch", crew.backlog("a")]);
    drop(first);
    let _second = worker("two");
    crew.fleet(&["amend", "last", "One more"]).exits(0);
    let night = crew.night(0, &["batch", "../backlog.md", "--land"]);
    assert_eq!(
        crew.origin(&["diff", "--name-only", "main^", "main"]),
        "a.sh\nb.sh\ntests/test_a.sh\ntests/test_b.sh"
    );
    // The tip had not moved, so the landing reused the check.
    assert_eq!(node(&crew.fleet(&["show", run_of(&night[0]), "--json"]).json(), "check")["attempts"], 2);
}

#[test]
fn what_the_verify_command_wrote_elsewhere_does_not_become_work() {
    let reports = [("tests/test_report.sh", "[ ! -e a.sh ] || date +%N > report.md\n")];
    let crew = crew(&[("a.work", &adds("a")), ("a.repair", &format!("{}; sh all.sh", adds("b")))], &reports);
    let _worker = crew.worker("one");
    crew.night(0, &["batch", crew.backlog("a")]);
    crew.fleet(&["amend", "last", "One more"]).exits(0);
    crew.night(0, &["land", "last"]);
    assert_eq!(
        crew.origin(&["diff", "--name-only", "main^", "main"]),
        "a.sh\nb.sh\ntests/test_a.sh\ntests/test_b.sh"
    );
}

#[test]
fn a_follower_is_set_up_with_the_work_that_it_builds_on() {
    let parts = [
        ("a.work", &*adds("a")),
        ("b.work", &adds("b")),
        ("b.repair", &format!("[ -e installed ] && {{ {}; }}", adds("c"))),
    ];
    let crew = crew(&parts, &[(".gitignore", "installed\n")]);
    let _worker = crew.start(crew.machine("one"), &["--setup-cmd", "[ ! -e a.sh ] || touch installed"], &[]);
    crew.write(&[("../b.yaml", "- {goal: do-a, id: a}\n- {goal: do-b, after: [a]}\n")]);
    let night = crew.night(0, &["batch", "../b.yaml"]);
    crew.fleet(&["amend", run_of(&night[1]), "One more"]).exits(0).says("c.sh");
}
