//! Scripted agents, and questions about the runs that they make.

use std::fs;
use std::path::PathBuf;
use std::process::{Child, Stdio};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::{BINARY, Sandbox};

/// A project in plain shell, with one bug and one failing test.
pub const PROJECT: &[(&str, &str)] = &[
    ("Makefile", "test:\n\tsh tests/test.sh\n"),
    ("double.sh", "double() { echo $(($1 + 2)); }\n"),
    (
        "tests/test.sh",
        "set -e\n. ./double.sh\n[ \"$(double 5)\" = 10 ] || { echo \"got $(double 5)\"; exit 1; }\n",
    ),
];
pub const FIXED: &str = "double() { echo $(($1 * 2)); }\n";
pub const FIX: &str = "echo 'double() { echo $(($1 * 2)); }' > double.sh";
pub const BREAK: &str = "echo 'double() { echo seven; }' > double.sh";
pub const VERIFY: [&str; 2] = ["--verify-cmd", "sh tests/test.sh"];
pub const PLAN: &str = r#"echo '{"nodes": [{"id": "work", "prompt": "Fix double."}]}'"#;
pub const OK: &str = r#"echo 'PROOFRUN_RESULT: {"status": "success"}'"#;

/// Shell that does `then` on a node's first call, and `later` after that.
pub fn first(then: &str, later: &str) -> String {
    format!("if [ \"$PROOFRUN_ATTEMPT\" = 1 ]; then\n{then}\nelse\n{later}\nfi")
}

/// Shell that prints Claude Code's closing event, at a dollar, with `more` fields.
pub fn result(more: Value) -> String {
    let mut event = json!({"type": "result", "is_error": false, "result": "done", "total_cost_usd": 1.0});
    event.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    format!("cat <<END\n{event}\nEND")
}

impl Sandbox {
    /// Scripts the `command` runtime, and makes it the default: shell for each node id pattern.
    pub fn agent(&mut self, nodes: &[(&str, &str)]) {
        let arms: String = nodes.iter().map(|(id, body)| format!("{id})\n{body}\n;;\n")).collect();
        let script =
            self.program("agent", &format!("{}\ncase \"$PROOFRUN_NODE\" in\n{arms}esac", self.logging()));
        self.set("PROOFRUN_AGENT_CMD", script.to_str().unwrap());
    }

    /// A stand-in for an agent CLI. Its arguments are logged too.
    pub fn stand_in(&self, cli: &str, body: &str) {
        let (version, root) = ("[ \"$1\" = --version ] && { echo 1.0; exit; }", self.root.display());
        self.program(cli, &format!("{version}\necho \"$@\" >> {root}/argv\n{}\n{body}", self.logging()));
    }

    fn logging(&self) -> String {
        let root = self.root.display();
        format!(
            "cat > \"{root}/prompt.$(echo \"$PROOFRUN_NODE\" | tr / _).$PROOFRUN_ATTEMPT\"\necho \"$PROOFRUN_NODE\" >> {root}/calls"
        )
    }

    /// A file beside the repository, or nothing if it is not there.
    pub fn beside(&self, name: &str) -> String {
        fs::read_to_string(self.root.join(name)).unwrap_or_default()
    }

    /// The nodes that called an agent, in order, with spaces between.
    pub fn calls(&self) -> String {
        self.beside("calls").split_whitespace().collect::<Vec<_>>().join(" ")
    }

    pub fn prompt(&self, node: &str, attempt: u32) -> String {
        fs::read_to_string(self.root.join(format!("prompt.{node}.{attempt}"))).unwrap()
    }

    /// The folders of all runs, oldest first.
    pub fn runs(&self) -> Vec<PathBuf> {
        let entries = fs::read_dir(self.root.join("state/runs")).into_iter().flatten();
        let mut runs: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
        runs.sort();
        runs
    }

    pub fn journal(&self) -> String {
        self.runs()
            .last()
            .map(|run| fs::read_to_string(run.join("events.jsonl")).unwrap())
            .unwrap_or_default()
    }

    /// Writes `g.yaml` with these nodes, each a line of YAML.
    pub fn graph(&self, nodes: &[&str]) {
        let nodes: String = nodes.iter().map(|node| format!("  - {{{node}}}\n")).collect();
        self.write(&[("g.yaml", &format!("nodes:\n{nodes}"))]);
    }

    pub fn spawn(&self, args: &[&str]) -> Child {
        self.command(BINARY)
            .args(args)
            .stdin(Stdio::null())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .unwrap()
    }

    /// Runs a command, and asserts its verdict (`"null"` for none).
    #[track_caller]
    pub fn ends(&self, verdict: &str, args: &[&[&str]]) -> Value {
        let receipt = self.receipt(&args.concat());
        assert_eq!(receipt["verdict"].as_str().unwrap_or("null"), verdict, "{receipt:#}");
        receipt
    }
}

#[track_caller]
pub fn node<'a>(receipt: &'a Value, id: &str) -> &'a Value {
    receipt["run"]["nodes"].as_array().unwrap().iter().find(|node| node["id"] == id).unwrap()
}

/// What a run waits for, as `id:kind` with spaces between.
pub fn waiting(receipt: &Value) -> String {
    let waits = receipt["run"]["waiting"].as_array().unwrap().iter();
    waits
        .map(|wait| format!("{}:{}", wait["id"].as_str().unwrap(), wait["kind"].as_str().unwrap()))
        .collect::<Vec<_>>()
        .join(" ")
}

/// Waits for another process to bring something about. The bound only keeps a broken test from hanging.
#[track_caller]
pub fn until(what: &str, mut happened: impl FnMut() -> bool) {
    let started = Instant::now();
    while !happened() {
        assert!(started.elapsed() < Duration::from_secs(90), "gave up waiting for {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}
