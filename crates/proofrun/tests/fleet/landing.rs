//! Landing on `origin`.

use crate::crew::{Crew, pause, run_of};
use crate::support::goals::{adds, logs, verdicts};

#[test]
fn goals_land_one_at_a_time_and_each_is_checked_on_the_tip() {
    let names = |name: &str| format!("{}; echo same > names/{name}.md", adds(name));
    let mend = "for file in $(git diff --name-only HEAD^2 HEAD -- names); do echo $file > $file; done";
    let keep_both =
        "grep -v '^[<=>]\\{7\\}\\( \\|$\\)' CHANGES.md > t; sed '1a\\\n=======' t > CHANGES.md; rm t";
    let crew = Crew::new(&[
        ("a.work", &names("a")),
        ("b.work", &names("b")),
        ("[ab].repair", mend),
        ("c.work", &logs("c")),
        ("d.work", &logs("d")),
        ("[cd].repair", keep_both),
    ]);
    // A second landing that began meanwhile would be overtaken, and refused here.
    crew.hook(r#"if grep -q ' refs/heads/main$'; then echo push >> ../pushes; sleep 1; fi"#);
    let _workers = ["one", "two", "three"].map(|name| crew.worker(name));
    crew.night(0, &["batch", crew.backlog("a b c d")]);
    assert_eq!(
        verdicts(&crew.night(0, &["batch", "../backlog.md", "--land"])),
        "passed+ passed+ passed+ passed+"
    );
    assert_eq!((crew.on_origin().len(), crew.beside("pushes").lines().count()), (7, 4));
    assert_eq!((crew.calls().matches("repair").count(), crew.read("CHANGES.md").lines().count()), (2, 4));
}

#[test]
fn a_push_by_someone_else_in_between_means_another_round() {
    let crew = Crew::new(&[
        ("a.work", &format!("{}; echo same > names/a.md", adds("a"))),
        ("a.repair", "echo own > names/a.md"),
    ]);
    let _worker = crew.pushing("one", [&pause("pushing", "pushed"), "true"]);
    crew.night(2, &["batch", crew.backlog("a"), "--land", "--detach"]);
    crew.wait_for("pushing");
    crew.commit(&[("names/theirs.md", "same\n")]);
    crew.git(&["push", "-q", "origin", "main"]);
    crew.touch("pushed");
    crew.night(0, &["batch", "../backlog.md", "--land"]);
    assert_eq!((crew.on_origin(), crew.calls()), ("a".into(), "a.plan a.work a.repair".into()));
    assert_eq!([crew.read("names/theirs.md"), crew.read("names/a.md")], ["same\n", "own\n"]);
}

#[test]
fn a_branch_that_refuses_the_push_keeps_the_run_for_a_pull_request() {
    let crew = Crew::new(&[("a.work", &adds("a")), ("a.repair", &adds("more"))]);
    crew.hook("! grep -q ' refs/heads/main$' || { echo main is protected >&2; exit 1; }");
    let worker = |name| {
        let machine = crew.machine(name);
        machine.program("gh", "echo $WORKER >> $SHARED/requests; echo https://example.com/1");
        crew.start(machine, &[], &[])
    };
    let first = worker("one");
    let night = crew.night(2, &["batch", crew.backlog("a"), "--land"]);
    assert!(
        verdicts(&night) == "passed"
            && night[0]["next_action"].as_str().unwrap().contains("main is protected")
    );
    let (run, branch) = (run_of(&night[0]), format!("proofrun/{}/work", run_of(&night[0])));
    crew.fleet(&["land", run, "--pr"]).exits(0).says("https://example.com/1");

    // Another worker adds to the same request, and forces nothing.
    drop(first);
    let (_second, pushed) = (worker("two"), crew.origin(&["rev-parse", &branch]));
    crew.fleet(&["amend", run, "One more"]).exits(0);
    crew.fleet(&["land", run, "--pr"]).exits(0);
    assert_eq!(crew.origin(&["rev-parse", &format!("{branch}^")]), pushed);
    assert_eq!((crew.beside("requests"), crew.on_origin()), ("one\ntwo\n".into(), String::new()));
}

#[test]
fn a_push_that_fails_once_is_no_refusal() {
    let crew = Crew::new(&[("a.work", &adds("a"))]);
    let _worker = crew.pushing("one", ["mkdir $SHARED/failed 2>/dev/null && exit 128", "true"]);
    crew.night(0, &["batch", crew.backlog("a"), "--land"]);
    assert!(crew.root.join("failed").exists() && crew.on_origin() == "a");
}

#[test]
fn a_save_that_origin_refuses_is_not_paid_for_again() {
    let crew = Crew::new(&[("a.work", "echo key > secret.md")]);
    crew.hook(
        "read old new name; ! git log --name-only $new | grep -q secret.md || { echo a secret >&2; exit 1; }",
    );
    let _worker = crew.worker("one");
    crew.fleet(&["batch", crew.backlog("a"), "--json"]).exits(2).says("remote: a secret");
    assert_eq!((crew.calls(), crew.needs()), ("a.plan a.work".into(), "resume".into()));
}

#[test]
fn a_large_file_travels_and_lands_with_its_content() {
    let crew = Crew::new(&[("a.work", &format!("{}; echo content > notes.md", adds("a")))]);
    if !crew.has("git-lfs", "git lfs version") {
        return;
    }
    crew.commit(&[(".gitattributes", "notes.md filter=lfs -text\n")]);
    crew.git(&["push", "-q", "origin", "main"]);
    let machine = |name| {
        let machine = crew.machine(name);
        machine.git(&["lfs", "install", "--skip-repo"]);
        machine
    };
    let first = crew.start(machine("one"), &[], &[]);
    crew.night(0, &["batch", crew.backlog("a")]);
    drop(first);
    let (_second, reader) = (crew.start(machine("two"), &[], &[]), machine("desk"));
    crew.night(0, &["batch", "../backlog.md", "--land"]);
    reader.git(&["pull", "-q"]);
    assert!(
        reader.read("notes.md") == "content\n"
            && crew.origin(&["show", "main:notes.md"]).starts_with("version ")
    );
}

#[test]
fn a_commit_that_was_taken_off_the_branch_meanwhile_is_not_brought_back() {
    let crew = Crew::new(&[("a.work", &adds("a"))]);
    crew.commit(&[("mistake.md", "oops\n")]);
    crew.git(&["push", "-q", "origin", "main"]);
    let _worker = crew.pushing("one", [&pause("pushing", "rewound"), "true"]);
    crew.night(2, &["batch", crew.backlog("a"), "--land", "--detach"]);
    crew.wait_for("pushing");
    crew.git(&["reset", "-q", "--hard", "HEAD^"]);
    crew.git(&["push", "-q", "--force", "origin", "main"]);
    crew.touch("rewound");
    crew.night(0, &["batch", "../backlog.md", "--land"]);
    assert!(crew.on_origin() == "a" && !crew.repo.join("mistake.md").exists());
}

#[test]
fn a_branch_that_was_deleted_meanwhile_is_not_made_again() {
    let crew = Crew::new(&[("a.work", &adds("a"))]);
    let _worker = crew.pushing("one", ["git -C $SHARED/origin.git branch -m main trunk", "true"]);
    let night = crew.night(2, &["batch", crew.backlog("a"), "--land"]);
    assert!(night[0]["next_action"].as_str().unwrap().contains("It has not landed"), "{night:?}");
    assert_eq!(crew.origin(&["branch", "--format=%(refname:short)"]), "trunk");
}
