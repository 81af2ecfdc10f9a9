//! A scratch repository and a cleared environment for each test.

pub mod goals;
pub mod runs;

use std::collections::BTreeMap;
use std::fs;
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;
use tempfile::TempDir;

pub const BINARY: &str = env!("CARGO_BIN_EXE_proofrun");

pub struct Sandbox {
    _folder: TempDir,
    /// Holds `repo`, `bin` (first on `PATH`), `home` and `state`.
    pub root: PathBuf,
    pub repo: PathBuf,
    pub env: BTreeMap<String, String>,
}

impl Sandbox {
    pub fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path().canonicalize().unwrap();
        for name in ["repo", "bin", "home"] {
            fs::create_dir(root.join(name)).unwrap();
        }
        let mut sandbox = Self { _folder: folder, repo: root.join("repo"), root, env: BTreeMap::new() };
        let at = sandbox.root.display().to_string();
        sandbox.set("PATH", &format!("{at}/bin:{}", std::env::var("PATH").unwrap()));
        sandbox.set("HOME", &format!("{at}/home"));
        sandbox.set("PROOFRUN_HOME", &format!("{at}/state"));
        sandbox.set("GIT_CONFIG_NOSYSTEM", "1");
        sandbox.set("LANG", "C.UTF-8");
        // An empty cache would have each test build the standard library.
        sandbox.set("GOCACHE", concat!(env!("CARGO_TARGET_TMPDIR"), "/go"));
        sandbox.set("npm_config_update_notifier", "false");
        for name in ["AUTHOR_NAME", "AUTHOR_EMAIL", "COMMITTER_NAME", "COMMITTER_EMAIL"] {
            sandbox.set(&format!("GIT_{name}"), "test@example.com");
        }
        for (name, default) in
            [("RUSTUP_HOME", ".rustup"), ("CARGO_HOME", ".cargo"), ("PYENV_ROOT", ".pyenv")]
        {
            let home = std::env::var("HOME").unwrap_or_default();
            sandbox.set(name, &std::env::var(name).unwrap_or(format!("{home}/{default}")));
        }
        // These hide any installed agent, which a test must never reach.
        for cli in proofrun_agents::CLIS.iter().map(|cli| cli.name).chain(["gh"]) {
            sandbox.program(cli, &format!("echo 'no {cli} in this test' >&2; exit 127"));
        }
        sandbox
    }

    pub fn set(&mut self, name: &str, value: &str) {
        self.env.insert(name.to_owned(), value.to_owned());
    }

    /// Puts a shell script on `PATH`. A child writes it: a descriptor open for writing in this
    /// process could leak into another test's fork and make the script "busy".
    pub fn program(&self, name: &str, body: &str) -> PathBuf {
        let path = self.root.join("bin").join(name);
        finish(self.command("sh").args(["-c", "cat > \"$0\""]).arg(&path), &format!("#!/bin/sh\n{body}\n"))
            .exits(0);
        fs::set_permissions(&path, fs::Permissions::from_mode(0o755)).unwrap();
        path
    }

    pub fn write(&self, files: &[(&str, &str)]) {
        for (name, text) in files {
            let path = self.repo.join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.repo.join(name)).unwrap()
    }

    pub fn git(&self, args: &[&str]) -> String {
        finish(self.command("git").args(args), "").exits(0).out
    }

    /// Writes `files` and commits the whole folder, on branch `main` of a new repository at first.
    pub fn commit(&self, files: &[(&str, &str)]) {
        if !self.repo.join(".git").exists() {
            self.git(&["init", "-q", "-b", "main"]);
        }
        self.write(files);
        self.git(&["add", "-A"]);
        self.git(&["commit", "-q", "--allow-empty", "-m", "step"]);
    }

    /// Any program, in the repository and the cleared environment.
    pub fn command(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        command.current_dir(&self.repo).env_clear().envs(&self.env);
        command
    }

    pub fn run(&self, args: &[&str]) -> Output {
        finish(self.command(BINARY).args(args), "")
    }

    /// Runs a command that ends in a verdict, and holds it to the receipt's invariants.
    #[track_caller]
    pub fn receipt(&self, args: &[&str]) -> Value {
        finish(self.command(BINARY).arg("--json").args(args), "").receipt()
    }

    pub fn has_bubblewrap(&self) -> bool {
        self.has("bubblewrap, and user namespaces", "bwrap --unshare-all --ro-bind / / --proc /proc true")
    }

    /// Whether the shell test `probe` passes. If not, the test is skipped aloud, or fails in CI.
    pub fn has(&self, what: &str, probe: &str) -> bool {
        let found = finish(self.command("sh").args(["-c", probe]), "").code == 0;
        assert!(found || std::env::var("CI").as_deref() != Ok("true"), "this test needs {what}");
        if !found {
            // Written past the harness's capture, which hides what a passing test prints.
            let test = std::thread::current().name().unwrap_or_default().to_owned();
            let _ = writeln!(std::io::stderr(), "skipped {test}: needs {what}; see .ci/run");
        }
        found
    }
}

/// Runs `command` to its end with `input` on stdin.
pub fn finish(command: &mut Command, input: &str) -> Output {
    let mut child =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let _ = child.stdin.take().unwrap().write_all(input.as_bytes());
    let output = child.wait_with_output().unwrap();
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    Output { code: output.status.code().unwrap_or(-1), out: text(&output.stdout), err: text(&output.stderr) }
}

#[derive(Debug)]
pub struct Output {
    pub code: i32,
    pub out: String,
    pub err: String,
}

impl Output {
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, code, "\n{}\n{}", self.out, self.err);
        self
    }

    /// Asserts that `words` are on stdout or stderr.
    #[track_caller]
    pub fn says(self, words: &str) -> Self {
        assert!(
            self.out.contains(words) || self.err.contains(words),
            "no {words:?} in\n{}\n{}",
            self.out,
            self.err
        );
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.out).unwrap_or_else(|_| panic!("no JSON: {self:?}"))
    }

    #[track_caller]
    pub fn receipt(&self) -> Value {
        let receipt = self.json();
        let code = match receipt["verdict"].as_str() {
            Some("passed") => 0,
            Some("failed") => 1,
            Some("refused") => 3,
            _ => 2,
        };
        assert_eq!(self.code, code, "{receipt:#}\n{}", self.err);
        let entries = |list: &str| receipt["ledger"][list].as_array().unwrap().clone();
        let (analysed, excluded) = (entries("analysed"), entries("excluded"));
        assert_eq!(receipt["ledger"]["observed"], analysed.len() + excluded.len());
        assert_eq!(receipt["gap_count"], excluded.len());
        assert!(code != 0 || excluded.iter().all(|gap| gap["accepted_by"].is_string()), "{receipt:#}");
        for file in receipt["change"]["files"].as_array().into_iter().flatten() {
            assert!(
                analysed.iter().chain(&excluded).any(|entry| entry["subject"] == *file),
                "{file} has no entry"
            );
        }
        receipt
    }
}
