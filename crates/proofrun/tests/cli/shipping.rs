//! What leaves a worktree for the person's branch or remote, and what a branch is compared with.

use serde_json::json;

use crate::support::runs::{FIX, FIXED, PROJECT, VERIFY, node, waiting};
use crate::support::{Sandbox, finish};

const PASS: &str = r#"echo 'PROOFRUN_RESULT: {"status": "success", "verdict": "pass"}'"#;
const APPROVE: &[&str] = &["resume", "last", "--approve", "ship"];

fn project() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.commit(&[PROJECT, &[("NOTES.md", "old\n")]].concat());
    sandbox
}

fn shell(sandbox: &Sandbox, script: &str) {
    finish(sandbox.command("sh").args(["-ec", script]), "").exits(0);
}

fn to_the_gate(sandbox: &mut Sandbox, ship: &str, work: &str) {
    sandbox.agent(&[("code", &format!("{FIX}\n{work}\n{PASS}")), ("*", PASS)]);
    let receipt = sandbox.ends("null", &[&["start", "fix", "--mode", "auto", "--ship", ship], &VERIFY]);
    assert_eq!(waiting(&receipt), "ship:gate");
}

#[test]
fn one_signed_commit_lands_and_the_persons_other_work_stays() {
    let mut sandbox = project();
    if !sandbox.has("ssh-keygen", "command -v ssh-keygen") {
        return;
    }
    to_the_gate(&mut sandbox, "merge", "echo x > secret; git add -A; git commit -qm a; git rm -q secret");
    shell(
        &sandbox,
        "ssh-keygen -q -t ed25519 -N '' -f ../key; git config gpg.format ssh
        git config user.signingKey $PWD/../key; git config commit.gpgSign true
        echo staged > NOTES.md; git add NOTES.md; echo unstaged > NOTES.md",
    );
    sandbox.ends("passed", &[APPROVE, &VERIFY]);
    assert_eq!(
        (sandbox.read("double.sh"), sandbox.git(&["status", "--porcelain"])),
        (FIXED.into(), "MM NOTES.md\n".into())
    );
    assert_eq!(sandbox.git(&["rev-list", "--count", "main"]), "2\n");
    assert!(sandbox.git(&["cat-file", "commit", "main"]).contains("\ngpgsig "));
    assert!(!sandbox.git(&["rev-list", "--objects", "--all"]).contains("secret"));
    sandbox.git(&["fsck", "--connectivity-only"]);
}

#[test]
fn a_merge_asks_again_while_git_is_halfway_through_something() {
    let mut sandbox = project();
    shell(&sandbox, "git switch -qc other; echo x > other; git add .; git commit -qm x; git switch -q main");
    sandbox.commit(&[("NOTES.md", "new\n")]);
    to_the_gate(&mut sandbox, "merge", "");
    for (begin, end) in [
        ("git rebase --exec false HEAD~1 || true", "git rebase --abort"),
        ("git merge --no-commit other", "git merge --abort"),
        ("git bisect start", "git bisect reset"),
    ] {
        shell(&sandbox, begin);
        let receipt = sandbox.ends("null", &[APPROVE, &VERIFY]);
        assert!(
            receipt["run"]["waiting"][0]["message"].as_str().unwrap().contains("is under way on main"),
            "{begin}"
        );
        shell(&sandbox, end);
    }
    sandbox.write(&[("double.sh", "mine")]);
    let refused = sandbox.ends("failed", &[APPROVE, &VERIFY]);
    assert!(node(&refused, "ship")["detail"].as_str().unwrap().contains("uncommitted work in double.sh"));
    assert_eq!(
        (sandbox.read("double.sh"), sandbox.git(&["rev-list", "--count", "main"])),
        ("mine".into(), "2\n".into())
    );
}

#[test]
fn large_files_are_pushed_and_merged_as_their_content() {
    for ship in ["pr", "merge"] {
        let mut sandbox = project();
        if !sandbox.has("git-lfs", "git lfs version") {
            return;
        }
        sandbox.program("gh", "echo https://example.invalid/pull/1");
        shell(
            &sandbox,
            "git lfs install; git init -q --bare ../remote; git remote add origin file://$PWD/../remote",
        );
        sandbox.commit(&[(".gitattributes", "*.png filter=lfs -text\n")]);
        to_the_gate(&mut sandbox, ship, "echo picture > logo.png");
        sandbox.ends("passed", &[APPROVE, &VERIFY]);
        shell(
            &sandbox,
            if ship == "pr" {
                "grep -rq picture ../remote/lfs"
            } else {
                "grep -q picture logo.png; git diff --quiet HEAD"
            },
        );
    }
}

#[test]
fn a_branch_is_compared_with_the_further_base_under_the_policy_of_its_tip() {
    let sandbox = project();
    shell(
        &sandbox,
        "git init -q --bare ../remote; git remote add origin ../remote
        echo theirs > THEIRS.md; git add .; git commit -qm theirs; git switch -qc topic; git switch -q main
        printf '[rules]\\nconflict-markers = \"block\"\\n' > proofrun.toml; git add .; git commit -qm policy
        git push -qu origin main; git switch -q topic; git branch -f main main~2",
    );
    sandbox.commit(&[("NOTES.md", "<<<<<<< HEAD\nold\n=======\nnew\n>>>>>>> other\n")]);
    let receipt = sandbox.ends("failed", &[&["check", "--accept-no-build-evidence"]]);
    assert_eq!(receipt["change"]["files"], json!(["NOTES.md"]));
    assert_eq!(receipt["findings"][0]["source_ref"], "NOTES.md:1");
}

#[test]
fn worktrees_get_build_folders_of_their_own_and_no_model_credential() {
    let mut sandbox = project();
    sandbox.write(&[("../home/.cargo/config.toml", "[build]\ntarget-dir = \"/shared\"\n")]);
    ["AWS_BEARER_TOKEN_BEDROCK", "GROQ_API_KEY"].iter().for_each(|name| sandbox.set(name, "made-up"));
    let run =
        format!("run: '! env | grep made-up && echo $CARGO_TARGET_DIR >> {}/seen'", sandbox.root.display());
    sandbox.graph(&[&format!("id: a, worktree: a, {run}"), &format!("id: b, worktree: b, {run}")]);
    sandbox.ends("passed", &[&["run", "g.yaml"]]);
    let seen = sandbox.beside("seen");
    assert!(seen.contains("/.a.own/build\n") && seen.contains("/.b.own/build\n"), "{seen}");
}

#[test]
fn a_merge_keeps_what_a_filter_kept_out_of_every_commit() {
    let mut sandbox = project();
    sandbox.git(&["config", "filter.strip.clean", "sed /^private/d"]);
    sandbox.commit(&[(".gitattributes", "NOTES.md filter=strip\n"), ("NOTES.md", "old\nprivate\n")]);
    to_the_gate(&mut sandbox, "merge", "echo more >> NOTES.md");
    let receipt = sandbox.ends("passed", &[APPROVE, &VERIFY]);
    let (_, kept) = node(&receipt, "ship")["detail"].as_str().unwrap().split_once(" is in ").unwrap();
    assert_eq!(
        [&format!("{kept}/NOTES.md"), "NOTES.md"].map(|name| sandbox.read(name)),
        ["old\nprivate\n", "old\nmore\n"]
    );
}
