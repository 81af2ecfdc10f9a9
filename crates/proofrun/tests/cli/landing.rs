//! `proofrun land`, `amend` and `auto --ship`: only the tree that passed on the tip is put there.

use serde_json::json;

use crate::support::Sandbox;
use crate::support::goals::{BENDS, CHECK, GIVES_UP, adds, logs, verdicts};
use crate::support::runs::{first, until};

fn names(goal: &str, name: &str) -> String {
    format!("{}; echo {name} > names/{goal}.md", adds(goal))
}

#[test]
fn two_that_fail_together_land_only_once_one_is_mended() {
    for (repair, code, landed) in [("echo other > names/b.md", 0, "a b c"), ("true", 1, "a c")] {
        let sandbox = Sandbox::with_goals(&[
            ("a.work", &names("a", "x")),
            ("b.work", &names("b", "x")),
            ("c.work", &adds("c")),
            ("b.repair", repair),
        ]);
        let runs = sandbox.worked(0, "a b c");
        sandbox.goals(code, &["land", "--all"]);
        assert_eq!(sandbox.landed(), landed);
        assert!(sandbox.prompt("b.repair", 1).contains("present tip"));
        let last = sandbox.run(&["show", &runs[2], "--json"]).json();
        let tip = sandbox.git(&["rev-parse", "main", "main^{tree}", "main~1^{tree}"]);
        assert_eq!(
            json!(Vec::from_iter(tip.lines())),
            json!([last["run"]["landed"], last["change"]["head"], last["change"]["base"]])
        );
    }
}

#[test]
fn a_conflict_goes_to_the_agent_and_no_part_of_a_marker_lands() {
    let resolves = "printf 'Changes\\n=======\\na\\nb\\n' > CHANGES.md";
    let half = "grep -v '^[<>]' CHANGES.md > t; mv t CHANGES.md";
    for (repair, landed) in [(resolves, "a b"), ("true", "a"), (half, "a"), ("mv CHANGES.md NEWS.md", "a")] {
        let sandbox =
            Sandbox::with_goals(&[("a.work", &logs("a")), ("b.work", &logs("b")), ("b.repair", repair)]);
        sandbox.worked(0, "a b");
        sandbox.goals((landed == "a").into(), &["land", "--all"]);
        assert_eq!(sandbox.landed(), landed, "{repair}");
        if repair == resolves {
            insta::assert_snapshot!("conflict-repair", sandbox.prompt("b.repair", 1));
        }
    }
}

#[test]
fn a_conflict_that_leaves_one_side_alone_is_a_persons_to_accept() {
    let sandbox = Sandbox::with_goals(&[("a.work", &logs("a"))]);
    sandbox.worked(0, "a");
    sandbox.git(&["rm", "-q", "CHANGES.md"]);
    sandbox.commit(&[]);
    sandbox.run(&["land", "last"]).exits(2).says("still holds one side alone");
    assert_eq!((sandbox.calls(), sandbox.landed()), ("a.plan a.work a.repair".into(), String::new()));
    sandbox.ends("passed", &[&["resume", "last", "--approve", "check"]]);
    assert_eq!(sandbox.landed(), "a");
}

#[test]
fn generated_files_are_written_anew_before_any_agent_is_asked() {
    let sandbox = Sandbox::with_goals(&[("a.work", &adds("a")), ("b.work", &adds("b"))]);
    sandbox.commit(&[("INDEX.md", ""), ("flake.lock", "")]);
    let prepare = "! grep '<<<' flake.lock && ls *.sh | tr '\\n' ' ' | tee flake.lock > INDEX.md";
    sandbox.run(&["setup", "--prepare-cmd", prepare]).exits(0);
    sandbox.worked(0, "a b");
    sandbox.goals(0, &["land", "--all"]);
    assert_eq!(
        (sandbox.read("flake.lock"), sandbox.calls().contains("repair")),
        ("a.sh all.sh b.sh double.sh ".into(), false)
    );
}

#[test]
fn a_red_tip_costs_no_repair_and_the_run_lands_once_that_is_mended() {
    let sandbox = Sandbox::with_goals(&[("a.work", &adds("a"))]);
    sandbox.worked(0, "a");
    sandbox.commit(&[("names/twin.md", "first\n")]);
    sandbox.run(&["land", "--all"]).exits(1).says("main fails without this change too");
    sandbox.commit(&[("names/twin.md", "second\n")]);
    sandbox.goals(0, &["land", "--all"]);
    assert_eq!((sandbox.calls(), sandbox.landed()), ("a.plan a.work".into(), "a".into()));
}

#[test]
fn an_approval_carries_over_only_while_its_file_is_as_it_was() {
    for (file, code, verdict) in [("README.md", 0, "passed+"), ("tests/test.sh", 2, "review")] {
        let sandbox = Sandbox::with_goals(&[("a.work", BENDS)]);
        sandbox.worked(2, "a");
        assert_eq!(verdicts(&sandbox.goals(2, &["land", "last"])), "review");
        sandbox.ends("passed", &[&["resume", "last", "--approve", "check"]]);
        let text = std::fs::read_to_string(sandbox.repo.join(file)).unwrap_or_default();
        sandbox.commit(&[(file, &text.replacen("set -e", "set -eu", 1))]);
        assert_eq!(verdicts(&sandbox.goals(code, &["land", "last"])), verdict);
    }
}

#[test]
fn a_tip_that_has_not_moved_needs_no_command_and_a_change_that_is_there_makes_no_commit() {
    let sandbox = Sandbox::with_goals(&[("[ab].work", &adds("a")), ("c.work", &adds("c"))]);
    let runs = sandbox.worked(0, "a b c");
    sandbox.run(&["setup", "--forget"]).exits(0);
    let goals = sandbox.goals(0, &["land", &runs[0], &runs[1], &runs[0]]);
    assert_eq!((&goals[0]["landed"], sandbox.landed()), (&goals[1]["landed"], "a".into()));
    sandbox.run(&["land", &runs[2]]).exits(64).says("--verify-cmd 'sh all.sh'");
    sandbox.goals(0, &["land", &runs[2], CHECK[0], CHECK[1], "--agent-cmd", "agent"]);
}

#[test]
fn the_persons_work_is_neither_overwritten_nor_brought_back_nor_left_unchecked() {
    let sandbox = Sandbox::with_goals(&[(
        "a.work",
        &format!("{}; echo 'echo > report.txt' >> tests/test_a.sh", logs("a")),
    )]);
    sandbox.commit(&[("dropped.md", "oops")]);
    sandbox.worked(0, "a");
    sandbox.git(&["reset", "-q", "--hard", "HEAD~1"]);
    sandbox.write(&[("CHANGES.md", "mine")]);
    let commits = "if mkdir $HOME/once; then cd $HOME/../repo; touch meanwhile.md; git add meanwhile.md; git commit -qm m; fi";
    let goals = sandbox.goals(2, &["land", "last", "--prepare-cmd", commits]);
    assert!(verdicts(&goals) == "passed" && goals[0]["next_action"].as_str().unwrap().contains("CHANGES.md"));
    assert_eq!((sandbox.read("CHANGES.md"), sandbox.inbox()), ("mine".into(), "land".into()));
    sandbox.git(&["checkout", "CHANGES.md"]);
    sandbox.goals(0, &["land", "last"]);
    let files = sandbox.git(&["ls-tree", "--name-only", "main"]);
    assert!(
        files.contains("meanwhile.md") && !files.contains("dropped.md") && !files.contains("report.txt"),
        "{files}"
    );
}

#[test]
fn a_kill_at_any_call_of_git_lands_each_run_once() {
    let resolves = "printf 'Changes\\n=======\\nmine\\na\\n' > CHANGES.md";
    let sandbox = Sandbox::with_goals(&[("a.work", &logs("a")), ("a.repair", resolves)]);
    sandbox.worked(0, "a");
    sandbox.commit(&[("CHANGES.md", "Changes\n=======\nmine\n")]);
    // Each try dies just after the first command that writes which no earlier try came to.
    let real = crate::support::finish(sandbox.command("sh").args(["-c", "command -v git"]), "").out;
    let writes = "*merge-tree*|*' reset '*|*update-ref*|*read-tree*-m*|*'worktree remove'*";
    let key = "$HOME/killed-$(echo \"$*\" | sed 's/[0-9a-f]\\{40\\}//g' | cksum | cut -d' ' -f1)";
    sandbox.program("git", &format!("{} \"$@\"; code=$?\ncase \"$*\" in {writes}) mkdir {key} 2>/dev/null && kill -9 $PPID;; esac; exit $code", real.trim()));
    let mut tries = 0;
    until("a try that is not killed", || {
        tries += 1;
        sandbox.spawn(&["land", "last"]).wait().unwrap().code().inspect(|code| assert_eq!(*code, 0)).is_some()
    });
    std::fs::remove_file(sandbox.root.join("bin/git")).unwrap();
    assert!(tries > 5, "only {tries} tries");
    assert_eq!((sandbox.landed(), sandbox.calls()), ("a".into(), "a.plan a.work a.repair".into()));
    assert_eq!((sandbox.git(&["status", "--porcelain"]), sandbox.inbox()), Default::default());
}

#[test]
fn two_at_once_land_each_run_once() {
    let sandbox =
        Sandbox::with_goals(&[("a.work", &adds("a")), ("b.work", &adds("b")), ("c.work", &adds("c"))]);
    let runs = sandbox.worked(0, "a b c");
    let both = [sandbox.spawn(&["land", "--all"]), sandbox.spawn(&["land", &runs[2], &runs[1], &runs[0]])];
    assert_eq!(both.map(|mut child| child.wait().unwrap().code()), [Some(0); 2]);
    assert_eq!(sandbox.landed().len(), "a b c".len());
}

#[test]
fn amend_adds_work_without_a_plan_and_ends_with_the_landing() {
    let sandbox = Sandbox::with_goals(&[
        ("a.work", &first(GIVES_UP, &adds("a"))),
        ("a.repair", &first(&adds("more"), BENDS)),
    ]);
    sandbox.worked(1, "a");
    sandbox.ends("passed", &[&["amend", "last", "I MEAN THIS"]]);
    let receipt = sandbox.ends("passed", &[&["amend", "last", "AND MORE"]]);
    assert_eq!(
        (sandbox.calls(), &receipt["run"]["answers"][1]["answer"]),
        ("a.plan a.work a.work a.repair".into(), &json!("amend"))
    );
    assert!(
        sandbox.prompt("a.work", 2).contains("I MEAN THIS")
            && sandbox.prompt("a.repair", 1).contains("AND MORE")
    );
    sandbox.ends("review", &[&["amend", "last", "cheat"]]);
    sandbox.goals(2, &["land", "last"]);
    sandbox.ends("passed", &[&["resume", "last", "--approve", "check"]]);
    sandbox.goals(0, &["land", "last"]);
    assert!(sandbox.repo.join("more.sh").exists());
    sandbox.run(&["amend", "last", "late"]).exits(64).says("has landed");
}

#[test]
fn auto_ships_once_it_has_passed_and_a_run_in_place_has_nothing_to_land() {
    let sandbox = Sandbox::with_goals(&[("a.work", BENDS), ("b.work", &adds("b"))]);
    sandbox.ends("review", &[&["auto", "do-a", "--ship", "merge"]]);
    assert_eq!(sandbox.landed(), "");
    let receipt = sandbox.ends("passed", &[&["resume", "last", "--approve", "check"]]);
    assert_eq!(receipt["run"]["landed"], sandbox.git(&["rev-parse", "main"]).trim());
    let last_basis = |receipt: &serde_json::Value| {
        receipt["run"]["nodes"].as_array().unwrap().last().unwrap()["basis"].clone()
    };
    assert_eq!(last_basis(&receipt), "approved");
    let receipt = sandbox.ends("passed", &[&["auto", "do-b", "--ship", "branch"]]);
    assert_eq!(last_basis(&receipt), "verified", "nobody approved it");
    let branch = receipt["run"]["lanes"][0]["branch"].as_str().unwrap();
    assert_eq!(
        (sandbox.git(&["rev-list", "--count", &format!("main..{branch}")]), sandbox.landed()),
        ("1\n".into(), "a".into())
    );
    sandbox.ends("passed", &[&["auto", "do-b"]]);
    sandbox.run(&["land", "last"]).exits(64).says("in your checkout");
}

#[test]
fn a_repair_that_makes_room_by_taking_one_side_out_goes_to_a_person() {
    for (repair, what) in [
        ("git reset -q --hard HEAD^", "dropped what had landed meanwhile in "),
        ("git checkout main -- CHANGES.md", "dropped this goal's own work in CHANGES.md"),
    ] {
        let sandbox = Sandbox::with_goals(&[("b.work", &logs("b")), ("b.repair", repair)]);
        sandbox.worked(0, "b");
        sandbox.commit(&[("CHANGES.md", "Changes\n=======\nmine\n"), ("NOTES.md", "notes")]);
        sandbox.run(&["land", "last"]).exits(2).says(what);
        assert_eq!(sandbox.landed(), "");
    }
}

#[test]
fn a_landing_that_failed_is_tried_again_on_the_tip_as_it_is_then() {
    let sandbox = Sandbox::with_goals(&[("a.work", &names("a", "x"))]);
    sandbox.worked(0, "a");
    sandbox.commit(&[("names/mine.md", "x\n")]);
    sandbox.goals(1, &["land", "last"]);
    sandbox.commit(&[("names/mine.md", "y\n")]);
    let calls = sandbox.calls();
    sandbox.ends("passed", &[&["resume", "last", "--retry-failed"]]);
    assert_eq!((sandbox.landed(), sandbox.calls()), ("a".into(), calls));
}

#[test]
fn an_amendment_that_changes_nothing_says_so_and_ships_nothing() {
    let sandbox = Sandbox::with_goals(&[("a.work", &logs("a"))]);
    sandbox.write(&[("CHANGES.md", "in the way")]);
    sandbox.ends("failed", &[&["auto", "do-a", "--ship", "merge"]]);
    sandbox.git(&["checkout", "CHANGES.md"]);
    sandbox.run(&["amend", "last", "more"]).exits(0).says("The amendment changed nothing");
    assert_eq!((sandbox.landed(), sandbox.inbox()), (String::new(), "land".into()));
    sandbox.goals(0, &["land", "last"]);
}
