//! `setup`: answers that are given once, and what every command makes of them.

use std::fs;

use serde_json::json;

use crate::support::runs::{BREAK, FIX, FIXED, PLAN, PROJECT, VERIFY, first, node};
use crate::support::{BINARY, Output, Sandbox, finish};

fn setup(sandbox: &Sandbox, flags: &[&str]) -> Output {
    sandbox.run(&[&["setup", "--no-sandbox"], flags].concat())
}

fn within(sandbox: &Sandbox, folder: &str, args: &[&str]) -> Output {
    finish(sandbox.command(BINARY).current_dir(sandbox.repo.join(folder)).args(args), "")
}

#[test]
fn after_it_no_command_needs_a_flag_and_no_message_asks_for_one() {
    let mut sandbox = Sandbox::new();
    sandbox.agent(&[("plan", PLAN), ("work", &first("exit 1", FIX))]);
    sandbox.commit(&[PROJECT, &[("docs/a.md", "")]].concat());
    sandbox.run(&["auto", "fix"]).exits(3).says("proofrun setup");
    sandbox.write(&[("notes.md", "")]);
    let agent = sandbox.env.remove("PROOFRUN_AGENT_CMD").unwrap();
    let said = setup(&sandbox, &[VERIFY[0], VERIFY[1], "--agent-cmd", &agent]).exits(0);
    let said = said.says("No function can be judged in double.sh");
    setup(&sandbox, &["--require", "noticed"]).exits(0);
    said.says("Red in").says("got 7").says("A worktree lacks notes.md (not committed)");
    assert_eq!(
        (
            sandbox.git(&["branch", "--list", "proofrun/*"]),
            sandbox.git(&["worktree", "list"]).lines().count()
        ),
        (String::new(), 1)
    );

    let failed = within(&sandbox, "docs", &["auto", "fix", "--json"]).receipt();
    assert!(failed["next_action"].as_str().unwrap().ends_with("--retry-failed"), "{failed:#}");
    let receipt = sandbox.ends("passed", &[&["resume", "last", "--retry-failed"]]);
    assert_eq!(
        (&receipt["build_evidence"]["answer"], &receipt["build_evidence"]["declared_by"]),
        (&json!("attached"), &json!("setup"))
    );
    within(&sandbox, "docs", &["check", "--base", "HEAD"]).exits(0);
    assert_eq!(
        sandbox.receipt(&["check", "--base", "HEAD", "--accept-no-build-evidence"])["command"],
        json!(null)
    );
    sandbox.run(&["doctor"]).says("--verify-cmd   sh tests/test.sh").says("Sandbox: ");
}

#[test]
fn a_later_call_changes_only_what_it_names_and_a_refused_one_nothing() {
    let mut sandbox = Sandbox::new();
    sandbox.commit(PROJECT);
    setup(&sandbox, &[]).exits(0);
    setup(&sandbox, &[VERIFY[0], VERIFY[1], "--prepare-cmd", "true", "--model", "m"]).exits(0);
    sandbox.run(&["setup", "--prepare-cmd", "", "--require", "lines"]).exits(0);
    let shown = sandbox.run(&["setup", "--show", "--json"]).json();
    let values = ["verify_cmd", "prepare_cmd", "model", "require", "sandbox"].map(|key| shown[key].clone());
    assert_eq!(json!(values), json!([VERIFY[1], null, "m", "lines", false]));

    sandbox.run(&["setup", "--verify-cmd", "no-such-program"]).exits(64).says("nothing was saved");
    sandbox
        .run(&["setup", "--prepare-cmd", "no-such-program"])
        .exits(64)
        .says("prepare command cannot start");
    sandbox.run(&["setup", "--pass-env", "A"]).exits(64).says("add --sandbox");
    sandbox.run(&["setup"]).exits(64).says("--verify-cmd 'make test'");
    sandbox.set("CLAUDECODE", "1");
    for args in [&["setup", "--verify-cmd", "true"][..], &["setup", "--forget"]] {
        sandbox.run(args).exits(64).says("ask your person");
    }
    assert_eq!(sandbox.run(&["setup", "--show", "--json"]).json(), shown);
}

#[test]
fn it_belongs_to_a_repository_and_its_worktrees_and_a_damaged_one_is_named() {
    let sandbox = Sandbox::new();
    sandbox.commit(PROJECT);
    setup(&sandbox, &VERIFY).exits(0);
    sandbox.git(&["worktree", "add", "-q", "../linked"]);
    sandbox.git(&["clone", "-q", ".", "../clone"]);
    within(&sandbox, "../linked", &["setup", "--show"]).says(VERIFY[1]);
    within(&sandbox, "../clone", &["setup", "--show"]).says("has no setup");
    let file = fs::read_dir(sandbox.root.join("state/setups")).unwrap().next().unwrap().unwrap().path();
    fs::write(file, "{").unwrap();
    sandbox.run(&["check"]).exits(64).says("setup --forget");
    sandbox.run(&["setup", "--forget"]).exits(0);
    sandbox.run(&["check"]).exits(2);
}

#[test]
fn its_commands_run_in_the_folder_where_each_was_typed() {
    let mut sandbox = Sandbox::new();
    sandbox.agent(&[("plan", PLAN), ("work", FIX), ("edit", &format!("cd api; {BREAK}"))]);
    sandbox.commit(&[
        ("api/double.sh", PROJECT[1].1),
        ("api/tests/test.sh", PROJECT[2].1),
        (".gitignore", "g.yaml\n"),
    ]);
    within(&sandbox, "api", &["setup", "--no-sandbox", VERIFY[0], VERIFY[1]]).exits(0);
    sandbox.run(&["setup", "--require", "noticed", "--prepare-cmd", "echo hi > NOTES.md"]).exits(0);
    let receipt = sandbox.ends("passed", &[&["auto", "fix"]]);
    assert_eq!(
        (&receipt["change"]["files"], sandbox.read("api/double.sh")),
        (&json!(["NOTES.md", "api/double.sh"]), FIXED.into())
    );

    // A graph stays where it was typed, and is checked only if it changes something.
    sandbox.graph(&["id: look, run: test -d api"]);
    assert_eq!(node(&sandbox.ends("passed", &[&["run", "g.yaml"]]), "check")["basis"], "exit-only");
    sandbox.graph(&["id: edit, prompt: x"]);
    assert_eq!(
        sandbox.ends("failed", &[&["run", "g.yaml"]])["command"]["command"],
        "cd api && sh tests/test.sh"
    );
}

#[test]
fn on_a_terminal_it_suggests_and_asks() {
    let sandbox = Sandbox::new();
    if !sandbox.has("python3 and make", "python3 -c 'import pty' && command -v make") {
        return;
    }
    sandbox.commit(PROJECT);
    let typed = |keys| {
        finish(
            sandbox.command("python3").args([
                "-c",
                "import pty, sys; pty.spawn(sys.argv[1:])",
                BINARY,
                "setup",
            ]),
            keys,
        )
    };
    typed("\necho ready\n").says("tests this project [make test]: ").says("Saved for this repository");
    let shown = sandbox.run(&["setup", "--show", "--json"]).json();
    assert_eq!(
        json!([shown["verify_cmd"], shown["prepare_cmd"], shown["require"]]),
        json!(["make test", "echo ready", "checked"])
    );
}
