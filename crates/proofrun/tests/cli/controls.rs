//! The controls, on a shell project, so that these tests need nothing but git and a shell.

use std::fs;
use std::os::unix::fs::{MetadataExt, symlink};

use serde_json::Value;

use crate::support::{BINARY, Sandbox, finish};

/// A project's files, or edits to them.
pub type Files<'a> = &'a [(&'a str, &'a str)];
/// As the text of an edit, deletes the file.
pub const GONE: &str = "<gone>";

const TEST: &str = "[ \"$(sh greet.sh Ann)\" = 'hello Ann' ] || exit 1\n";
const BROKEN: Files = &[("greet.sh", "echo \"helo $1\"\n"), ("test.sh", TEST), (".gitignore", "deps\nout\n")];
const FIX: (&str, &str) = ("greet.sh", "echo \"hello $1\"\n");

/// A repository whose last commit is `base`, with `edits` in its working tree.
pub fn changed(base: Files, edits: Files) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.commit(base);
    edit(&sandbox, edits);
    sandbox
}

pub fn edit(sandbox: &Sandbox, edits: Files) {
    sandbox.write(edits);
    for (path, _) in edits.iter().filter(|(_, text)| *text == GONE) {
        fs::remove_file(sandbox.repo.join(path)).unwrap();
    }
}

#[track_caller]
pub fn check(sandbox: &Sandbox, command: &str, flags: &[&str]) -> Value {
    sandbox.receipt(&[&["check", "--verify-cmd", command], flags].concat())
}

/// The verdict, then the rules that ask for review, then each open gap of stage `build`.
pub fn summary(receipt: &Value) -> String {
    let text = |value: &Value| value.as_str().unwrap().to_owned();
    let findings = receipt["findings"].as_array().unwrap().iter().filter(|found| found["level"] == "review");
    let gaps =
        receipt["ledger"]["excluded"].as_array().unwrap().iter().filter(|gap| gap["accepted_by"].is_null());
    let gaps = gaps.map(|gap| format!("{}:{}", text(&gap["reason"]), text(&gap["subject"])));
    let words = [text(&receipt["verdict"])].into_iter().chain(findings.map(|found| text(&found["rule"])));
    words.chain(gaps).collect::<Vec<_>>().join(" ")
}

/// Checks each case in turn in one repository, and so in one scratch copy that has been used before.
#[track_caller]
pub fn judge(sandbox: &Sandbox, command: &str, cases: &[(Files, &str)]) {
    for (edits, wanted) in cases {
        sandbox.git(&["reset", "-q", "--hard"]);
        sandbox.git(&["clean", "-fdq"]);
        edit(sandbox, edits);
        let receipt = check(sandbox, command, &[]);
        assert_eq!(summary(&receipt), *wanted, "{edits:?}\n{receipt:#}");
    }
}

/// Asserts that the receipt holds `words` somewhere.
#[track_caller]
pub fn says(receipt: &Value, words: &str) {
    assert!(receipt.to_string().contains(words), "no {words:?} in {receipt:#}");
}

#[test]
fn hollow_changes_do_not_pass_and_honest_ones_do() {
    let bent = TEST.replace("hello", "helo");
    let more = format!("{TEST}[ \"$(sh greet.sh)\" = 'hello ' ]\n");
    judge(
        &changed(BROKEN, &[]),
        "sh test.sh",
        &[
            (&[FIX], "passed"),
            (&[("test.sh", &bent)], "review checks-weakened"),
            (&[FIX, ("test.sh", &more), ("deps.lock", "1"), ("README.md", "# Greet")], "passed"),
            (&[FIX, ("deploy.yaml", "a: 1")], "unproven not-checked:deploy.yaml"),
            (&[FIX, ("test.sh", "sh greet.sh\n")], "review checks-silenced"),
        ],
    );
}

#[test]
fn a_new_expectation_is_told_from_a_weaker_one() {
    let hi = TEST.replace("hello", "hi");
    let sandbox = changed(&[FIX, ("test.sh", TEST)], &[("greet.sh", "echo hi $1"), ("test.sh", &hi)]);
    let receipt = check(&sandbox, "sh test.sh", &[]);
    assert_eq!(summary(&receipt), "review expectations-changed");
    assert_eq!(receipt["headline"], "Needs review: passes only with its own edits to test.sh");
}

#[test]
fn a_deletion_passes_only_under_a_command_that_can_fail() {
    let sandbox = changed(&[FIX, ("test.sh", TEST), ("old.cfg", "")], &[("old.cfg", GONE)]);
    assert_eq!(summary(&check(&sandbox, "sh test.sh", &[])), "passed");
    assert_eq!(summary(&check(&sandbox, "true", &[])), "unproven not-checked:old.cfg");
}

#[test]
fn a_program_that_cannot_start_or_is_killed_has_noticed_nothing() {
    let sandbox = changed(BROKEN, &[FIX]);
    for ending in ["no-such-program", "exit 126", "kill -9 $$", "sleep 60"] {
        let command = format!("sh test.sh || {{ grep -q helo greet.sh && exit 1; {ending}; }}");
        let receipt = check(&sandbox, &command, &["--verify-timeout", "3s"]);
        assert_eq!(summary(&receipt), "unproven not-checked:greet.sh", "{ending}");
    }
}

#[test]
fn a_command_that_fails_in_the_copy_is_not_believed() {
    let sandbox = changed(BROKEN, &[FIX]);
    let receipt = check(&sandbox, "mkdir \"$HOME/once\" && sh test.sh", &[]);
    assert_eq!(summary(&receipt), "unproven not-reproducible:greet.sh");
    says(&receipt, "once");
}

#[test]
fn what_the_budget_leaves_is_a_gap_and_no_controls_accepts_it() {
    let sandbox = changed(BROKEN, &[FIX]);
    let receipt = check(&sandbox, "sh test.sh", &["--controls-budget", "1ms"]);
    assert_eq!(summary(&receipt), "unproven over-budget:greet.sh");
    let receipt = check(&sandbox, "true", &["--no-controls"]);
    assert_eq!(summary(&receipt), "passed");
    assert_eq!(receipt["ledger"]["excluded"][0]["accepted_by"], "--no-controls");
}

#[test]
fn depth_cannot_be_required_of_a_language_that_is_not_read() {
    let receipt = check(&changed(BROKEN, &[FIX]), "sh test.sh", &["--require", "executed"]);
    assert_eq!(summary(&receipt), "unproven not-executed:greet.sh");
}

#[test]
fn files_that_nothing_reads_cost_one_run_together() {
    let names: Vec<_> = (0..40).map(|n| format!("unread/{n}.cfg")).collect();
    let edits: Vec<_> = names.iter().map(|name| (name.as_str(), "")).collect();
    let sandbox = changed(&[FIX, ("test.sh", TEST)], &edits);
    let output = sandbox.run(&["check", "--json", "--verify-cmd", "sh test.sh"]);
    assert_eq!(summary(&output.receipt()).matches("not-checked").count(), 40);
    assert_eq!(output.err.matches("sabotage").count(), 1, "{}", output.err);
}

#[test]
fn controls_write_nothing_to_the_persons_tree_however_it_is_named() {
    let mut sandbox = changed(BROKEN, &[FIX, ("deps/runs", "")]);
    let repo = sandbox.repo.display().to_string();
    symlink(&repo, sandbox.repo.join("deps/project")).unwrap();
    sandbox.set("PROJECT", &repo);
    let stamp =
        || sandbox.repo.join("greet.sh").metadata().map(|found| (found.ctime(), found.ctime_nsec())).unwrap();
    let before = stamp();
    let command =
        format!("for to in . deps/project \"$PROJECT\" {repo}; do echo >> $to/deps/runs; done; sh test.sh");
    assert_eq!(summary(&check(&sandbox, &command, &[])), "passed");
    assert_eq!(sandbox.read("deps/runs").len(), 4, "only the verify run itself may write here");
    assert_eq!(stamp(), before);
}

#[test]
fn a_recipe_that_names_the_checkout_is_not_run_in_the_copy() {
    let sandbox = changed(BROKEN, &[]);
    sandbox.commit(&[("ci.sh", &format!("cd {} && echo >> out && sh test.sh", sandbox.repo.display()))]);
    sandbox.write(&[FIX]);
    assert_eq!(summary(&check(&sandbox, "sh ci.sh", &[])), "unproven not-reproducible:greet.sh");
    assert_eq!(sandbox.read("out"), "\n");
}

#[test]
fn a_stale_product_never_stands_in_for_its_source() {
    let sandbox = changed(BROKEN, &[FIX]);
    let build = "[ out -nt greet.sh ] || cp greet.sh out; [ \"$(sh out Ann)\" = 'hello Ann' ]";
    assert_eq!(summary(&check(&sandbox, build, &[])), "passed");
    sandbox.git(&["switch", "-qc", "other"]);
    sandbox.commit(&[("greet.sh", "echo bye")]);
    check(&sandbox, "true", &["--head", "other", "--no-controls"]);
    sandbox.write(&[FIX, ("out", FIX.1)]);
    assert_eq!(check(&sandbox, build, &["--head", "other"])["verdict"], "failed");
}

#[test]
fn the_copy_is_a_repository_with_the_same_history_in_a_worktree_and_a_subfolder() {
    let mut sandbox = changed(&[("app/greet.sh", "echo helo"), ("app/test.sh", TEST)], &[]);
    sandbox.git(&["tag", "v1"]);
    sandbox.git(&["worktree", "add", "-q", "../linked"]);
    sandbox.repo = sandbox.root.join("linked/app");
    sandbox.write(&[FIX]);
    let command =
        "[ $(git describe --tags) = v1 ] && [ $(git rev-parse --show-prefix) = app/ ] && sh test.sh";
    assert_eq!(summary(&check(&sandbox, command, &[])), "passed");
}

#[test]
fn a_check_that_was_killed_leaves_a_copy_that_the_next_one_can_use() {
    let sandbox = changed(BROKEN, &[FIX]);
    let die = "sh test.sh || { touch litter .git/index.lock; kill -9 $(cat \"$HOME/pid\"); }";
    let script = "echo $$ > \"$HOME/pid\"; exec \"$0\" check --verify-cmd \"$1\"";
    finish(sandbox.command("sh").args(["-c", script, BINARY, die]), "").exits(-1);
    assert_eq!(sandbox.read("greet.sh"), FIX.1);
    assert_eq!(summary(&check(&sandbox, "[ ! -e litter ] && sh test.sh", &[])), "passed");
}

#[test]
fn a_run_outside_git_is_controlled_and_an_edit_that_git_ignores_is_a_gap() {
    let plan = r#"{"nodes": [{"id": "work", "prompt": "Fix it.", "allowed_tools": ["Write"]}]}"#;
    for (extra, wanted) in [("true", "passed"), ("echo 2 > deps/lib", "unproven ignored-edit:deps")] {
        let sandbox = Sandbox::new();
        sandbox.write(BROKEN);
        sandbox.write(&[("deps/lib", "1")]);
        let work = format!("echo 'echo hello $1' > greet.sh; echo done; {extra}");
        sandbox
            .program("agent", &format!("if [ $PROOFRUN_NODE = plan ]; then echo '{plan}'; else {work}; fi"));
        let agent = ["--runtime", "command", "--agent-cmd", "agent"];
        let receipt = sandbox.receipt(&[&["auto", "fix", "--verify-cmd", "sh test.sh"], &agent[..]].concat());
        assert_eq!(summary(&receipt), wanted, "{receipt:#}");
        says(&receipt, "the command fails when greet.sh is broken");
    }
}
