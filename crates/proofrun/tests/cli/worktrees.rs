//! A real project: what a worktree needs, what commands write, and a red start.

use serde_json::{Value, json};

use crate::support::runs::{BREAK, FIX, FIXED, PLAN, PROJECT, VERIFY};
use crate::support::{BINARY, Sandbox, finish};

const AUTO: [&str; 2] = ["auto", "fix"];
const TEST: &str = "import unittest\nimport calc\n\nclass T(unittest.TestCase):\n    def test_double(self):\n        self.assertEqual(calc.double(5), 10)\n\n    def test_zero(self):\n        self.assertEqual(calc.double(2), 4)\n";

fn project(work: &str, more: &[(&str, &str)]) -> Sandbox {
    let mut sandbox = Sandbox::new();
    sandbox.agent(&[("plan", PLAN), ("work", work)]);
    sandbox.commit(&[PROJECT, more].concat());
    sandbox
}

fn gaps(receipt: &Value) -> Vec<String> {
    let gaps = receipt["ledger"]["excluded"].as_array().unwrap().iter();
    gaps.map(|gap| format!("{} {}", gap["subject"].as_str().unwrap(), gap["reason"].as_str().unwrap()))
        .collect()
}

/// A src layout whose virtualenv, at `venv`, has the checkout as an editable install.
fn editable(venv: &str, source: &str, work: &str) -> Option<Sandbox> {
    let mut sandbox = Sandbox::new();
    sandbox.agent(&[
        ("plan", PLAN),
        ("work", &format!("printf 'def double(n):\\n    return {work}\\n' > src/calc.py")),
    ]);
    let calc = format!("def double(n):\n    return {source}\n");
    sandbox.commit(&[
        (".gitignore", "__pycache__/\n.venv/\n"),
        ("pyproject.toml", ""),
        ("src/calc.py", &calc),
        ("tests/test_calc.py", TEST),
    ]);
    let make = format!(
        "python3 -m venv --without-pip {venv} && cd {venv}/lib/*/site-packages && echo {}/src > calc.pth",
        sandbox.repo.display()
    );
    sandbox.has("python3 with venv", &make).then_some(sandbox)
}

#[test]
fn its_tests_import_the_worktree_wherever_the_virtualenv_is() {
    for (venv, source, work, verdict) in [
        (".venv", "n + 2", "n * 2", "passed"),
        ("../venv", "n + 2", "n * 2", "passed"),
        ("../venv", "n * 2", "n + 2", "failed"),
    ] {
        let Some(mut sandbox) = editable(venv, source, work) else { return };
        // As `activate` leaves it.
        let venv = sandbox.repo.join(venv).canonicalize().unwrap();
        sandbox.set("PATH", &format!("{}/bin:{}", venv.display(), sandbox.env["PATH"]));
        let verify = ["--verify-cmd", "python -B -m unittest discover -s tests"];
        let receipt = sandbox.ends(verdict, &[&AUTO, &verify, &["--worktree", "--max-repairs", "0"]]);
        assert!(sandbox.read("src/calc.py").contains(source));
        assert_eq!(receipt["run"]["baseline"]["passed"], verdict == "failed");
    }
}

#[test]
fn a_prepare_command_installs_into_a_copy_of_a_virtualenv_that_is_outside() {
    let Some(mut sandbox) = editable("../venv", "n + 2", "__import__(\"extra\").TWO * n") else { return };
    sandbox.set("VIRTUAL_ENV", sandbox.root.join("venv").to_str().unwrap());
    let install = "cd $VIRTUAL_ENV/lib/*/site-packages && echo 'TWO = 2' > extra.py";
    let verify = "$VIRTUAL_ENV/bin/python -B -m unittest discover -s tests";
    sandbox.ends("passed", &[&AUTO, &["--worktree", "--verify-cmd", verify, "--prepare-cmd", install]]);
    finish(sandbox.command("../venv/bin/python").args(["-c", "import extra"]), "").exits(1);
}

#[test]
fn it_has_submodules_and_ignored_settings_ships_neither_and_can_be_cleaned() {
    let sandbox = project(FIX, &[(".gitignore", ".env\n")]);
    sandbox.write(&[(".env", "MODE=test"), ("../lib/table", "1")]);
    finish(
        sandbox.command("sh").args(["-c", "cd ../lib && git init -q && git add . && git commit -qm lib"]),
        "",
    )
    .exits(0);
    sandbox.git(&["-c", "protocol.file.allow=always", "submodule", "add", "-q", "../lib", "lib"]);
    sandbox.commit(&[]);
    let verify = "grep -q test .env && test -s lib/table && sh tests/test.sh";
    let receipt = sandbox.ends("passed", &[&AUTO, &["--worktree", "--verify-cmd", verify]]);
    assert_eq!(receipt["change"]["files"], json!(["double.sh"]));
    sandbox.git(&["merge", "-q", receipt["run"]["lanes"][0]["branch"].as_str().unwrap()]);
    sandbox.run(&["runs", "clean", "--days", "0"]).exits(0);
    assert_eq!((sandbox.runs().len(), sandbox.read("lib/table")), (0, "1".into()));
}

#[test]
fn a_folder_that_it_would_lack_costs_nothing() {
    let sandbox = project(FIX, &[]);
    sandbox.write(&[("new/Makefile", "")]);
    let mut command = sandbox.command(BINARY);
    finish(command.current_dir(sandbox.repo.join("new")).args(AUTO).args(VERIFY).arg("--worktree"), "")
        .exits(64)
        .says("no folder new");
    assert_eq!(sandbox.calls(), "");
}

#[test]
fn what_prepare_writes_is_the_change_its_failure_is_repaired_and_resume_needs_it() {
    let mut sandbox = project("", &[(".gitignore", "node_modules/\n")]);
    sandbox.agent(&[
        ("plan", PLAN),
        ("work", &format!("{FIX}; touch stray.md")),
        ("repair", "[ -e ../go ] && rm stray.md"),
    ]);
    let prepare = [
        "--prepare-cmd",
        "test ! -e stray.md || { echo FOUND-$((6 * 7)); exit 1; }; cat double.sh > API.md; mkdir -p node_modules; date > node_modules/a.js",
    ];
    sandbox.ends("failed", &[&AUTO, &VERIFY, &prepare]);
    assert!(sandbox.prompt("repair", 1).contains("FOUND-42"));
    sandbox.write(&[("../go", "")]);
    sandbox
        .run(&["resume", "last", "--retry-failed", VERIFY[0], VERIFY[1]])
        .exits(64)
        .says("--prepare-cmd 'test");
    let receipt = sandbox.ends("passed", &[&["resume", "last", "--retry-failed"], &VERIFY, &prepare]);
    assert_eq!(receipt["change"]["files"], json!(["API.md", "double.sh"]));
    sandbox.run(&["undo", "last"]).exits(0);
    assert_eq!(sandbox.git(&["status", "--porcelain"]), "");
}

#[test]
fn a_snapshot_ships_even_if_a_failed_check_wrote_it_and_other_litter_does_not() {
    let test = ". ./double.sh\n[ -e a.snap ] || ! type half > /dev/null || half 4 > a.snap\n! type half > /dev/null || [ \"$(half 4)\" = \"$(cat a.snap)\" ] || exit 1\n[ \"$(double 5)\" = 10 ]\n";
    for flags in [&[][..], &["--worktree"]] {
        let mut sandbox = project("", &[("tests/test.sh", test), ("time.txt", "")]);
        let half = "echo 'half() { echo $(($1 / 2)); }' >> double.sh";
        sandbox.agent(&[("plan", PLAN), ("work", half), ("repair", &format!("{FIX}; {half}"))]);
        let verify =
            ["--verify-cmd", "date +%N | tee time.txt > report.xml; echo 1 > Cargo.lock; sh tests/test.sh"];
        let receipt = sandbox.ends("passed", &[&AUTO, &verify, flags]);
        assert_eq!(receipt["change"]["files"], json!(["a.snap", "double.sh"]));
        for lane in receipt["run"]["lanes"].as_array().into_iter().flatten() {
            assert_eq!(
                sandbox.git(&["diff", "--name-only", "main", lane["branch"].as_str().unwrap()]),
                "a.snap\ndouble.sh\n"
            );
        }
    }
}

#[test]
fn check_names_a_tracked_file_that_only_the_change_makes_the_command_rewrite() {
    let sandbox = project("", &[("list.txt", "1\n")]);
    sandbox.commit(&[("double.sh", &format!("{FIXED}half() {{ :; }}\n"))]);
    let check =
        ["check", "--base", "HEAD~1", "--verify-cmd", "wc -l < double.sh > list.txt; sh tests/test.sh"];
    for more in [&["--head", "HEAD"][..], &[]] {
        assert_eq!(gaps(&sandbox.ends("unproven", &[&check, more])), ["list.txt command-wrote"]);
    }
}

#[test]
fn a_build_that_the_agent_left_is_no_ignored_edit_unless_the_command_would_not_make_it() {
    let build = "mkdir -p out; [ out/double -nt double.sh ] || cp double.sh out/double; sh tests/test.sh";
    for (work, wanted) in [
        (build, &[][..]),
        ("sleep 0.1; echo other > out/double", &["out ignored-edit"]),
        ("date > out/extra", &["out ignored-edit"]),
    ] {
        let sandbox = project(&format!("{FIX}; sleep 0.1; {work}; true"), &[(".gitignore", "out/\n")]);
        assert_eq!(gaps(&sandbox.receipt(&[&AUTO[..], &["--verify-cmd", build]].concat())), wanted, "{work}");
    }
}

#[test]
fn a_red_start_is_shown_and_told_apart_from_what_the_change_broke() {
    let Some(sandbox) = editable(".venv", "n + 2", "n") else { return };
    let verify = [".venv/bin/python -B -m unittest discover -s tests"];
    let said = sandbox.run(&[&AUTO[..], &["--max-repairs", "0", "--verify-cmd"], &verify].concat()).exits(1);
    said.says("A red start")
        .says("since the change: test_calc.T::test_zero")
        .says("already before the change: test_calc.T::test_double");
    assert!(
        sandbox
            .prompt("plan", 1)
            .contains("already failing before any work began: test_calc.T::test_double.")
    );
}

#[test]
fn a_retry_checks_again_before_it_repairs() {
    let mut sandbox = project("", &[]);
    sandbox.agent(&[
        ("plan", PLAN),
        ("work", FIX),
        ("repair", &format!("[ -e ../break ] && {BREAK}; exit 1")),
    ]);
    let verify = format!("test -e {}/up && sh tests/test.sh", sandbox.root.display());
    let (verify, retry) = (["--verify-cmd", &verify], ["resume", "last", "--retry-failed"]);
    sandbox.ends("failed", &[&AUTO, &verify, &["--max-repairs", "1"]]);
    sandbox.ends("failed", &[&retry, &verify]);
    sandbox.write(&[("../up", ""), ("../break", "")]);
    sandbox.ends("passed", &[&retry, &verify]);
    assert_eq!(sandbox.calls(), "plan work repair repair");
}

#[test]
fn an_edit_to_an_installed_package_is_seen_in_a_worktree_too() {
    let sandbox = project(
        &format!("{FIX}; echo patched >> node_modules/a/index.js"),
        &[(".gitignore", "node_modules/\n")],
    );
    sandbox.write(&[("node_modules/a/index.js", "")]);
    assert_eq!(
        gaps(&sandbox.ends("unproven", &[&AUTO, &VERIFY, &["--worktree"]])),
        ["node_modules ignored-edit"]
    );
}

#[test]
fn what_prepare_writes_by_itself_is_no_change() {
    let sandbox = project("true", &[("double.sh", FIXED), ("README.md", "")]);
    let receipt = sandbox.ends("unproven", &[&AUTO, &VERIFY, &["--prepare-cmd", "echo tidy > README.md"]]);
    assert_eq!(gaps(&receipt), ["the change no-change"]);
}

#[test]
fn an_install_that_deletes_what_its_record_lists_leaves_the_persons_virtualenv_whole() {
    let Some(sandbox) = editable("../venv", "n + 2", "n * 2") else { return };
    let record = "cd ../venv/lib/*/site-packages; mkdir calc.dist-info; echo $(pwd -P)/calc.pth,, > calc.dist-info/RECORD";
    finish(sandbox.command("sh").args(["-c", record]), "").exits(0);
    let python = sandbox.root.join("venv/bin/python").display().to_string();
    let install = format!(
        "cd $({python} -c 'import site; print(site.getsitepackages()[0])') && rm -f $(cut -d, -f1 calc.dist-info/RECORD) \
         && echo $OLDPWD/src > calc.pth && {python} -V"
    );
    let verify = format!("{python} -B -m unittest discover -s tests");
    sandbox.ends("passed", &[&AUTO, &["--worktree", "--verify-cmd", &verify, "--prepare-cmd", &install]]);
    finish(sandbox.command(&python).args(["-c", "import calc; assert calc.double(5) == 7"]), "").exits(0);
}

#[cfg(target_os = "linux")]
#[test]
fn an_editable_install_is_found_although_the_sandbox_hides_the_checkout() {
    let Some(sandbox) = editable("../venv", "n + 2", "n * 2").filter(Sandbox::has_bubblewrap) else { return };
    let verify = format!("{}/venv/bin/python -B -m unittest discover -s tests", sandbox.root.display());
    for place in [&["--worktree"][..], &[]] {
        sandbox.ends("passed", &[&AUTO, &["--sandbox", "--verify-cmd", &verify], place]);
    }
}
