//! `undo` gives back the person's bytes, and takes nothing of theirs.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use serde_json::{Value, json};

use crate::support::Sandbox;
use crate::support::runs::{FIX, PLAN, PROJECT, VERIFY};

fn project(more: &[(&str, &str)]) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.commit(&[PROJECT, more].concat());
    sandbox
}

/// Runs an agent that fixes the project and does `work`, and then takes that back.
fn undone(sandbox: &mut Sandbox, work: &str) -> Value {
    sandbox.agent(&[("plan", PLAN), ("work", &format!("{FIX}\n{work}"))]);
    sandbox.receipt(&[&["auto", "fix", "--no-controls"][..], &VERIFY].concat());
    sandbox.run(&["undo", "last", "--json"]).exits(0).json()
}

#[test]
fn bytes_come_back_as_they_were_on_disk() {
    let mut sandbox = project(&[(".gitattributes", "notes filter=strip\nrot filter=rot\n*.txt text\n")]);
    sandbox.git(&["config", "filter.strip.clean", "sed /^private/d"]);
    sandbox.git(&["config", "filter.rot.clean", "tr a-z n-za-m"]);
    let files = [("notes", "a\nprivate\n"), ("rot", "same size\n"), ("mixed.txt", "a\r\nb\n")];
    sandbox.commit(&files);
    let odd = sandbox.repo.join(OsStr::from_bytes(b"caf\xe9"));
    fs::write(&odd, "mine").unwrap();
    fs::set_permissions(&odd, fs::Permissions::from_mode(0o600)).unwrap();

    // git sees no change in the first and the third.
    let undone =
        undone(&mut sandbox, "echo a > notes; echo other > rot; printf 'a\\nb\\n' > mixed.txt; rm caf*");
    assert_eq!(files.map(|(name, _)| sandbox.read(name)), files.map(|(_, text)| text));
    assert_eq!(
        (fs::read(&odd).unwrap(), odd.metadata().unwrap().permissions().mode() & 0o777),
        (b"mine".into(), 0o600)
    );
    assert_eq!(
        fs::read_to_string(Path::new(undone["kept"].as_str().unwrap()).join("rot")).unwrap(),
        "other\n"
    );
}

#[test]
fn an_ignored_file_survives_being_renamed_or_no_longer_ignored() {
    let mut sandbox = project(&[(".gitignore", ".env\ndata/\n*.key\n")]);
    sandbox.write(&[(".env", "mine"), ("data/rows", "mine")]);
    let undone = undone(&mut sandbox, "mv .env settings; echo > .gitignore; echo new > a.key");
    assert_eq!([".env", "data/rows"].map(|name| sandbox.read(name)), ["mine"; 2]);
    assert_eq!(undone["left"], json!(["a.key", "data/rows"]));
    assert_eq!(sandbox.git(&["status", "--porcelain"]), "");
}

#[test]
fn an_edit_in_a_submodule_is_taken_back_and_the_persons_own_stays() {
    let mut sandbox = project(&[]);
    sandbox.write(&[("../lib/a", "old"), ("../lib/b", "old")]);
    for args in [&["init", "-q"][..], &["add", "."], &["commit", "-qm", "lib"]] {
        sandbox.git(&[&["-C", "../lib"], args].concat());
    }
    sandbox.git(&["-c", "protocol.file.allow=always", "submodule", "add", "-q", "../lib", "lib"]);
    sandbox.commit(&[("lib/b", "mine")]);
    undone(&mut sandbox, "echo new | tee lib/a lib/b lib/c");
    assert_eq!(["lib/a", "lib/b"].map(|name| sandbox.read(name)), ["old", "mine"]);
    assert!(!sandbox.repo.join("lib/c").exists());
}

#[test]
fn no_snapshot_is_in_the_repository_and_none_needs_what_gc_takes() {
    let mut sandbox = project(&[]);
    sandbox.write(&[("staged", "only staged"), ("diary", "never added")]);
    sandbox.git(&["add", "staged"]);
    let diary = sandbox.git(&["hash-object", "diary"]);
    undone(&mut sandbox, "git reset -q; rm staged diary; git gc -q --prune=now");
    assert_eq!(["staged", "diary"].map(|name| sandbox.read(name)), ["only staged", "never added"]);
    assert!(!sandbox.git(&["cat-file", "--batch-all-objects", "--batch-check"]).contains(diary.trim()));
    assert_eq!(sandbox.git(&["for-each-ref", "--format=%(refname)"]), "refs/heads/main\n");
}

#[test]
fn what_is_in_no_tree_comes_back_or_is_named() {
    let mut sandbox = project(&[(".gitignore", ".env\ndata/\n")]);
    sandbox.write(&[(".env", "mine"), ("data/rows", "mine"), ("side/idea", "mine"), ("closed/key", "mine")]);
    sandbox.git(&["init", "-q", "side"]);
    fs::set_permissions(sandbox.repo.join("closed"), fs::Permissions::from_mode(0o700)).unwrap();
    let undone = undone(&mut sandbox, "echo dummy > .env; rm -rf data side closed");
    assert_eq!([".env", "side/idea", "closed/key"].map(|name| sandbox.read(name)), ["mine"; 3]);
    assert_eq!(sandbox.repo.join("closed").metadata().unwrap().permissions().mode() & 0o777, 0o700);
    assert_eq!(undone["gone"], json!(["data/"]));
}

#[test]
fn large_files_come_back_whole_whatever_lfs_has_kept() {
    let mut sandbox = project(&[]);
    if !sandbox.has("git-lfs", "git lfs version") {
        return;
    }
    sandbox.git(&["lfs", "install", "--skip-smudge"]);
    sandbox.commit(&[(".gitattributes", "*.png filter=lfs -text\n"), ("old.png", "committed")]);
    sandbox.write(&[("new.png", "mine")]);
    undone(&mut sandbox, "rm *.png; git lfs prune");
    assert_eq!(["old.png", "new.png"].map(|name| sandbox.read(name)), ["committed", "mine"]);
}
