//! `proofrun inbox`: what needs a person, and stepping through it on a terminal.

use crate::support::goals::{BENDS, GIVES_UP, adds};
use crate::support::{BINARY, Sandbox, finish};

#[test]
fn a_run_leaves_once_it_is_undone_merged_or_dismissed_and_no_agent_can_dismiss_one() {
    let mut sandbox = Sandbox::with_goals(&[("a.work", &adds("a")), ("b.work", BENDS), ("c.work", GIVES_UP)]);
    let runs = sandbox.worked(1, "a b c");
    sandbox.ends("review", &[&["auto", "do-b"]]);
    assert_eq!(sandbox.inbox(), "land review failed review");
    finish(sandbox.command(BINARY).current_dir("/").arg("inbox"), "")
        .exits(0)
        .says(&format!("proofrun land {}", runs[0]));
    sandbox.run(&["undo", "last"]).exits(0);
    sandbox.git(&["merge", "-q", &format!("proofrun/{}/work", runs[0])]);
    sandbox.run(&["inbox", "--dismiss", &runs[2]]).exits(0);
    sandbox.git(&["revert", "--no-edit", "HEAD"]);
    assert_eq!((sandbox.inbox(), sandbox.goals(0, &["land", "--all"]).len()), ("review".into(), 0));
    sandbox.ends("failed", &[&["resume", &runs[2], "--retry-failed"]]);
    sandbox.run(&["inbox", "--review"]).exits(64).says("needs a terminal");
    sandbox.set("CLAUDECODE", "1");
    sandbox.run(&["inbox", "--dismiss", &runs[1]]).exits(64).says("ask your person");
    assert_eq!(sandbox.inbox(), "review failed");
}

#[test]
fn one_key_for_each_run_empties_it() {
    let mends = format!("git checkout -q HEAD~1 .; {}", adds("b"));
    let caveat =
        format!(r#"{}; echo 'PROOFRUN_RESULT: {{"status": "success", "caveats": ["UNSURE"]}}'"#, adds("d"));
    let sandbox = Sandbox::with_goals(&[
        ("[ab].work", BENDS),
        ("b.repair", &mends),
        ("c.work", GIVES_UP),
        ("d.work", &caveat),
        ("d.repair", &adds("e")),
    ]);
    if !sandbox.has("python3", "python3 -c 'import pty'") {
        return;
    }
    sandbox.worked(1, "a b c d");
    // Each answer is typed once its prompt is on the screen, as a person would.
    let person = "import os, pty, sys\n\
        pid, fd = pty.fork()\n\
        if not pid: os.execv(sys.argv[1], [sys.argv[1], 'inbox', '--review'])\n\
        seen = b''\n\
        for number, keys in enumerate(sys.argv[2].split('|') + [''], 1):\n\
        \x20   while sum(seen.count(it) for it in (b'[q] quit', b'goes back', b' the inbox.')) < number: seen += os.read(fd, 9999)\n\
        \x20   os.write(fd, keys.encode())\n\
        print(seen.decode()); os.wait()";
    let said = finish(
        sandbox.command("python3").args(["-c", person, BINARY, "a|s|r|not the test\n|l|d|xm|more\n|l"]),
        "",
    );
    said.exits(0).says("+double() { echo $(($1 * 3)); }").says("UNSURE").says("1 run left in the inbox");
    assert_eq!((sandbox.landed(), sandbox.inbox()), ("b d".into(), "land".into()));
    assert!(sandbox.prompt("b.repair", 1).contains("not the test") && sandbox.repo.join("e.sh").exists());
}
