//! Real agent CLIs on a worker, against a scripted model. The whole fleet is in one network namespace.

use serde_json::json;

use crate::support::goals::verdicts;
use crate::support::runs::{FIX, PROJECT};
use crate::support::{BINARY, Sandbox, finish};

const NIGHT: &str = r#"
set -e
"$TEMPORAL" server start-dev --headless --ip 127.0.0.1 >/dev/null 2>&1 &
until "$TEMPORAL" workflow count >/dev/null 2>&1; do sleep 0.2; done
"$0" setup --sandbox --require noticed --runtime "$1" --verify-cmd 'sh tests/test.sh' >&2
"$0" worker --fleet 127.0.0.1:7233 &
timeout 200 "$0" batch ../backlog.md --fleet 127.0.0.1:7233 --land --json
"#;

#[test]
fn a_real_agent_works_in_the_sandbox_of_a_worker_and_its_work_lands() {
    let top = env!("CARGO_MANIFEST_DIR");
    let isolated = format!("{top}/tests/model/isolated.sh");
    for (cli, fix) in [
        ("claude", json!({"tool": "mcp__proofrun__shell", "input": {"command": FIX}})),
        ("codex", json!({"shell": FIX})),
    ] {
        let mut sandbox = Sandbox::new();
        let root = sandbox.root.display().to_string();
        sandbox.set("AGENT_BIN", &format!("{top}/../../target/agents/node_modules/.bin"));
        sandbox.set("MOCK_SCRIPT", &format!("{root}/rules.json"));
        sandbox.set("STATE_DIR", &format!("{root}/isolated"));
        let plan = json!({"nodes": [{"id": "work", "prompt": "STEP-TOKEN"}]}).to_string();
        let rules = json!([{"match": "STEP-TOKEN", "turns": [fix, {"text": "Done."}]}, {"match": "do-a", "turns": [{"text": plan}]}]);
        sandbox.write(&[("../rules.json", &rules.to_string())]);
        let probe = format!("test -x \"$AGENT_BIN/{cli}\" && {isolated} true");
        if !sandbox.has(&format!("{cli} from scripts/test, and network namespaces"), &probe)
            || !sandbox.has_bubblewrap()
        {
            return;
        }
        sandbox.commit(PROJECT);
        sandbox.git(&["clone", "-q", "--bare", ".", "../origin.git"]);
        sandbox.git(&["remote", "add", "origin", "../origin.git"]);
        sandbox.backlog("a");
        let temporal = finish(sandbox.command("sh").args(["-c", "command -v temporal"]), "").exits(0).out;
        let variables = [format!("TEMPORAL={}", temporal.trim()), format!("PROOFRUN_HOME={root}/state")];
        let night =
            finish(sandbox.command(&isolated).args(variables).args(["sh", "-c", NIGHT, BINARY, cli]), "")
                .exits(0)
                .json();
        assert_eq!(verdicts(night["goals"].as_array().unwrap()), "passed+", "{cli}");
        assert!(sandbox.git(&["-C", "../origin.git", "show", "main:double.sh"]).contains("* 2"));
    }
}
