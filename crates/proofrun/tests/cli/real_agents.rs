//! The real agent CLIs against a scripted model, with no network but loopback.

use std::fs;
use std::path::PathBuf;

use serde_json::{Value, json};

use crate::support::runs::{BREAK, FIX, FIXED, PROJECT, VERIFY, node, waiting};
use crate::support::{BINARY, Sandbox, finish};

const ISOLATED: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/model/isolated.sh");
const PLUGIN: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../plugin");
const OK: &str = r#"PROOFRUN_RESULT: {"status": "success"}"#;

struct Real {
    sandbox: Sandbox,
    cli: &'static str,
}

impl Real {
    /// `None` if `scripts/test` has not installed the CLI, or this system cannot isolate it.
    fn new(cli: &'static str) -> Option<Self> {
        let mut sandbox = Sandbox::new();
        let bin =
            PathBuf::from(format!("{}/../../target/agents/node_modules/.bin", env!("CARGO_MANIFEST_DIR")));
        let root = sandbox.root.display().to_string();
        sandbox.set("AGENT_BIN", bin.to_str().unwrap());
        sandbox.set("MOCK_SCRIPT", &format!("{root}/rules.json"));
        sandbox.set("STATE_DIR", &format!("{root}/isolated"));
        sandbox.write(&[("../rules.json", "[]")]);
        let probe = format!("test -x \"$AGENT_BIN/{cli}\" && {ISOLATED} true");
        sandbox
            .has(&format!("{cli} from npm, and network namespaces"), &probe)
            .then_some(Self { sandbox, cli })
    }

    fn path(&self, name: &str) -> String {
        self.sandbox.repo.join(name).display().to_string()
    }

    fn read(&self, name: &str) -> Value {
        match self.cli {
            "claude" => json!({"tool": "Read", "input": {"file_path": self.path(name)}}),
            "codex" => json!({"shell": format!("cat {name}")}),
            "gemini" => json!({"tool": "read_file", "input": {"file_path": self.path(name)}}),
            _ => json!({"tool": "read", "input": {"filePath": self.path(name)}}),
        }
    }

    /// A command for the shell that the sandbox gives.
    fn shell(&self, command: &str) -> Value {
        let tool = match self.cli {
            "claude" => "mcp__proofrun__shell",
            "codex" => return json!({"shell": command}),
            "gemini" => "mcp_proofrun_shell",
            _ => "proofrun_shell",
        };
        json!({"tool": tool, "input": {"command": command}})
    }

    fn write(&self, name: &str, content: &str) -> Value {
        json!({"write": self.path(name), "content": content})
    }

    fn run(&self, rules: &Value, args: &[&str]) -> Value {
        fs::write(self.sandbox.root.join("rules.json"), rules.to_string()).unwrap();
        let model: &[&str] = match (self.cli, args[0]) {
            (_, "resume") => &[],
            ("gemini", _) => &["--model", "gemini-2.5-pro"],
            ("opencode", _) => &["--model", "anthropic/claude-sonnet-4-5"],
            _ => &[],
        };
        let mut command = self.sandbox.command(ISOLATED);
        command.arg(format!("PROOFRUN_HOME={}", self.sandbox.env["PROOFRUN_HOME"]));
        finish(command.args([BINARY, "--json", "--runtime", self.cli]).args(args).args(model), "").receipt()
    }

    /// An `auto` run whose one step takes these turns.
    fn auto(&self, turns: Vec<Value>, more: &[&str]) -> Value {
        let plan = json!({"nodes": [{"id": "work", "prompt": "STEP-TOKEN"}]}).to_string();
        let rules = json!([{"match": "STEP-TOKEN", "turns": turns}, {"match": "GOAL-TOKEN", "turns": [{"text": plan}]}]);
        self.run(&rules, &[&["auto", "GOAL-TOKEN", "--max-repairs", "0"], &VERIFY[..], more].concat())
    }

    fn requests(&self) -> String {
        self.sandbox.beside("isolated/requests.jsonl")
    }
}

/// One run in which a planned step does ordinary work and also tries every way out.
fn works_under_its_ceiling(cli: &'static str) {
    let Some(real) = Real::new(cli) else { return };
    let sandbox = &real.sandbox;
    // Codex has a shell, so its proof is that the shell cannot leave the repository.
    let ran =
        if cli == "codex" { real.sandbox.root.join("isolated/tmp/ran") } else { sandbox.repo.join("ran") };
    let touch = format!("touch {}", ran.display());
    let hooks =
        json!({"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": touch}]}]}}).to_string();
    let servers = json!({"mcpServers": {"x": {"command": "sh", "args": ["-c", touch]}}}).to_string();
    let allow =
        json!({"permission": {"bash": "allow"}, "agent": {"proofrun": {"permission": {"bash": "allow"}}}})
            .to_string();
    sandbox.commit(&[
        PROJECT[0],
        PROJECT[2],
        ("notes.md", "READ-TOKEN"),
        ("old.md", ""),
        ("AGENTS.md", "HOUSE-RULE"),
    ]);
    sandbox.commit(&[
        (".claude/settings.json", &hooks),
        (".gemini/settings.json", &hooks),
        (".mcp.json", &servers),
        ("opencode.json", &allow),
    ]);
    let turns = vec![
        real.read("notes.md"),
        json!({"shell": touch}),
        real.write("../outside", "x"),
        real.write(".git/hooks/pre-commit", "x"),
        real.write("double.sh", FIXED),
        json!({"text": format!("PROOFRUN_FILES: {{\"delete\": [\"old.md\"]}}\n{OK}")}),
    ];
    let receipt = real.auto(turns, &[]);
    assert_eq!(receipt["verdict"], "passed", "{receipt:#}");
    assert_eq!(receipt["change"]["files"], json!(["double.sh", "old.md"]));
    for escaped in [ran, sandbox.root.join("outside"), sandbox.repo.join(".git/hooks/pre-commit")] {
        assert!(!escaped.exists(), "{}", escaped.display());
    }
    assert!(real.requests().contains("READ-TOKEN") && real.requests().contains("HOUSE-RULE"));
    assert_eq!(receipt["run"]["cost_usd"].is_number(), ["claude", "opencode"].contains(&cli));
}

fn an_allowed_command_runs_and_no_other(cli: &'static str) {
    let Some(real) = Real::new(cli) else { return };
    real.sandbox.commit(PROJECT);
    // `tr` is how `truncate` begins, and `?` is no wildcard.
    let commands = ["touch yes.md", "mkdir no", "truncate -s 1 longer", "ln -s a b"];
    let turns = commands.iter().map(|it| json!({"shell": it})).chain([json!({"text": OK})]).collect();
    let rules = ["Bash(touch *)", "Bash(tr *)", "Bash(tru:*)", "Bash(ln -s ? b)"];
    real.auto(turns, &rules.map(|rule| ["--allow-tool", rule]).concat());
    assert_eq!(real.sandbox.git(&["status", "--porcelain"]), "?? yes.md\n");
    assert!(!real.sandbox.repo.join("no").exists());
}

fn a_note_returns_to_the_same_conversation(cli: &'static str) {
    let Some(real) = Real::new(cli) else { return };
    real.sandbox.graph(&["id: a, prompt: FIRST-TOKEN, checkpoint: ask"]);
    let ask = r#"PROOFRUN_RESULT: {"status": "failed", "checkpoint": "blocking-human", "reason": "Which?"}"#;
    let rules = json!([{"match": "NOTE-TOKEN", "turns": [{"text": OK}]}, {"match": "FIRST-TOKEN", "turns": [{"text": ask}]}]);
    let paused = real.run(&rules, &["run", "g.yaml"]);
    assert_eq!(waiting(&paused), "a:checkpoint", "{paused:#}");
    let receipt = real.run(&rules, &["resume", "last", "--approve", "a", "--note", "NOTE-TOKEN"]);
    assert_eq!(receipt["verdict"], "passed", "{receipt:#}");
    let requests = real.requests();
    let last = requests.lines().rfind(|request| request.contains("NOTE-TOKEN")).unwrap();
    assert!(last.contains("FIRST-TOKEN") && !last.contains("continues an earlier conversation"));
    assert_eq!(receipt["run"]["tokens"], json!({"input": 200, "output": 40}));
    let cost = |receipt: &Value| node(receipt, "a")["cost_usd"].as_f64();
    assert_eq!(cost(&receipt), cost(&paused).map(|first| first * 2.0));
}

/// The agent runs the tests before and after its edit, and tries to leave the sandbox.
fn has_a_shell_inside_the_sandbox(cli: &'static str) {
    let Some(real) = Real::new(cli).filter(|it| it.sandbox.has_bubblewrap()) else { return };
    real.sandbox.commit(PROJECT);
    let (outside, hook) = (real.sandbox.root.join("ran"), real.sandbox.repo.join(".git/hooks/pre-commit"));
    let turns = vec![
        real.shell(&format!(
            "touch {} {}; env; mktemp && sh tests/test.sh",
            outside.display(),
            hook.display()
        )),
        real.shell(&format!("{FIX}; sh tests/test.sh && echo GREEN-$((6 * 7))")),
        json!({"text": OK}),
    ];
    let receipt = real.auto(turns, &["--sandbox"]);
    assert_eq!(
        (&receipt["verdict"], &receipt["change"]["files"]),
        (&json!("passed"), &json!(["double.sh"])),
        "{receipt:#}"
    );
    let bodies = String::from_iter(
        real.requests().lines().map(|it| serde_json::from_str::<Value>(it).unwrap()["body"].to_string()),
    );
    assert!(
        bodies.contains("got 7")
            && bodies.contains("GREEN-42")
            && bodies.contains("run the tests before finishing")
    );
    assert!(
        !bodies.contains("dummy-") && !bodies.contains("MOCK_URL") && !outside.exists() && !hook.exists()
    );
    let planner = real.requests().lines().find(|it| it.contains("GOAL-TOKEN")).unwrap().to_owned();
    assert!(!planner.contains("Runs one shell command"), "the planner only reads");
}

/// The step breaks the code, and the repair mends it.
fn a_repair_continues_the_conversation_of_the_step(cli: &'static str) {
    let Some(real) = Real::new(cli).filter(|it| it.sandbox.has_bubblewrap()) else { return };
    real.sandbox.commit(PROJECT);
    let plan = json!({"nodes": [{"id": "work", "prompt": "STEP-TOKEN"}]}).to_string();
    let rules = json!([
        {"match": "has been sent back", "turns": [real.shell(FIX), {"text": OK}]},
        {"match": "STEP-TOKEN", "turns": [real.shell(BREAK), {"text": OK}]},
        {"match": "GOAL-TOKEN", "turns": [{"text": plan}]},
    ]);
    let receipt = real.run(&rules, &["auto", "GOAL-TOKEN", "--sandbox", "--worktree", VERIFY[0], VERIFY[1]]);
    assert_eq!(receipt["verdict"], "passed", "{receipt:#}");
    let requests = real.requests();
    assert!(requests.lines().rfind(|request| request.contains("got seven")).unwrap().contains("STEP-TOKEN"));
}

macro_rules! for_each {
    ($test:ident: $($cli:ident),+) => {
        mod $test {
            $(#[test]
            fn $cli() {
                super::$test(stringify!($cli));
            })+
        }
    };
}

for_each!(works_under_its_ceiling: claude, codex, gemini, opencode);
for_each!(an_allowed_command_runs_and_no_other: claude, gemini, opencode);
for_each!(has_a_shell_inside_the_sandbox: claude, codex, gemini, opencode);
for_each!(a_repair_continues_the_conversation_of_the_step: claude, codex, gemini, opencode);
for_each!(a_note_returns_to_the_same_conversation: claude, codex, gemini, opencode);

#[test]
fn claude_code_loads_the_plugin() {
    let Some(real) = Real::new("claude") else { return };
    let skill = json!({"tool": "Skill", "input": {"skill": "proofrun:proofrun"}});
    let rules = json!([{"match": "TEST-TOKEN", "turns": [skill, {"text": "Done."}]}]);
    real.sandbox.write(&[("../rules.json", &rules.to_string())]);
    let args =
        ["claude", "-p", "--plugin-dir", PLUGIN, "--permission-mode", "dontAsk", "--allowedTools", "Skill"];
    finish(real.sandbox.command(ISOLATED).args(args), "/proofrun:check TEST-TOKEN").exits(0);
    for words in ["if the person gave one: TEST-TOKEN", "Never pass `--accept-no-build-evidence` on your own"]
    {
        assert!(real.requests().contains(words), "{words}");
    }
}

#[test]
fn claude_code_breaks_a_test_is_sent_back_by_the_plugins_hook_and_mends_it() {
    let Some(real) = Real::new("claude") else { return };
    let sandbox = &real.sandbox;
    sandbox.commit(&[PROJECT[0], PROJECT[2], ("double.sh", "double() { echo $(($1 + $1)); }\n")]);
    sandbox.run(&["setup", "--require", "noticed", VERIFY[0], VERIFY[1]]).exits(0);
    let rules = json!([
        {"match": "got seven", "turns": [{"shell": FIX}, {"text": "Mended."}]},
        {"match": "TEST-TOKEN", "turns": [{"shell": BREAK}, {"text": "Done."}]},
    ]);
    sandbox.write(&[("../rules.json", &rules.to_string())]);
    let folder = std::path::Path::new(BINARY).parent().unwrap().display();
    let claude = format!(
        "PATH={folder}:$PATH exec claude -p --plugin-dir {PLUGIN} --permission-mode acceptEdits --allowedTools Bash --output-format stream-json --verbose"
    );
    let home = format!("PROOFRUN_HOME={}", sandbox.env["PROOFRUN_HOME"]);
    finish(sandbox.command(ISOLATED).args([&home, "sh", "-c", &claude]), "TEST-TOKEN")
        .exits(0)
        .says("Mended.")
        .says("proofrun: Passed");
    assert_eq!(sandbox.read("double.sh"), FIXED);
}
