//! One night that takes the workflows through all that they do. `RECORD=NAME` keeps its histories for the replay test.

use std::path::Path;

use crate::crew::{Crew, pause, run_of};
use crate::support::goals::{BENDS, adds, verdicts};
use crate::support::{BINARY, finish};

#[test]
fn a_night_with_a_loss_a_stop_a_review_a_follower_and_a_budget() {
    let work = format!(
        "if [ $PROOFRUN_ATTEMPT -lt 3 ]; then {}; fi; {BENDS}",
        pause("call$PROOFRUN_ATTEMPT", "never")
    );
    let crew = Crew::new(&[("a.work", &work), ("b.work", &adds("b"))]);
    crew.write(&[("../b.yaml", "- {goal: do-a, id: a}\n- {goal: do-b, after: [a]}\n")]);
    let (lost, batch) = (crew.paying("one", "", &[]), ["batch", "../b.yaml", "--land", "--budget-usd", "20"]);
    let night = crew.night(2, &[&batch[..], &["--detach"]].concat());
    crew.wait_for("call1");
    drop(lost);
    let _worker = crew.paying("two", "", &[]);
    crew.wait_for("call2");
    crew.fleet(&["stop", run_of(&night[0])]).exits(0);
    assert_eq!(verdicts(&crew.night(2, &batch)), "review null");
    crew.fleet(&["resume", run_of(&night[0]), "--approve", "check"]).exits(0);
    crew.night(0, &batch);
    assert_eq!(crew.on_origin(), "a b");

    if let Ok(name) = std::env::var("RECORD") {
        finish(
            crew.command(Path::new(BINARY).with_file_name("examples/record")).args([&crew.address, &name]),
            "",
        )
        .exits(0);
    }
}
