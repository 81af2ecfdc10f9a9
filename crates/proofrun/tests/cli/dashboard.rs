//! The dashboard, over HTTP and in Chromium. Screenshots are left in `target/tmp/screenshots`.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Stdio};
use std::time::Duration;

use serde_json::{Value, json};

use crate::support::runs::{BREAK, FIX, PLAN, PROJECT, VERIFY, until};
use crate::support::{BINARY, Sandbox, finish};

struct Served {
    server: Child,
    url: String,
}

impl Served {
    fn new(sandbox: &Sandbox) -> Self {
        let mut command = sandbox.command(BINARY);
        command.args(["serve", "--port", "0", "--no-open"]).stdin(Stdio::null()).stderr(Stdio::null());
        let (mut server, mut url) = (command.stdout(Stdio::piped()).spawn().unwrap(), String::new());
        BufReader::new(server.stdout.take().unwrap()).read_line(&mut url).unwrap();
        Self { server, url: url.trim().to_owned() }
    }

    /// The status and the body. `headers` may replace `Host`.
    fn ask(&self, request: &str, headers: &str, body: &str) -> (u16, String) {
        let address = self.url.split('/').nth(2).unwrap();
        let host = if headers.starts_with("Host") { String::new() } else { format!("Host: {address}\r\n") };
        let (mut stream, mut reply) = (TcpStream::connect(address).unwrap(), String::new());
        write!(stream, "{request} HTTP/1.0\r\n{host}{headers}Content-Length: {}\r\n\r\n{body}", body.len())
            .unwrap();
        stream.read_to_string(&mut reply).unwrap();
        (reply[9..12].parse().unwrap(), reply.split_once("\r\n\r\n").unwrap().1.to_owned())
    }
}

impl Drop for Served {
    fn drop(&mut self) {
        let _ = self.server.kill().and_then(|()| self.server.wait());
    }
}

#[test]
fn only_its_own_page_with_the_token_can_answer() {
    let mut sandbox = Sandbox::new();
    sandbox.graph(&["id: g, type: gate"]);
    sandbox.ends("null", &[&["run", "g.yaml"]]);
    let served = Served::new(&sandbox);
    let token = served.url.split("token=").nth(1).unwrap();
    let run = served.ask("GET /api/runs/last", "", "").1;
    assert!(![&run, &served.ask("GET /", "", "").1].iter().any(|page| page.contains(token)));
    let asked = serde_json::from_str::<Value>(&run).unwrap()["asked"]["g"].clone();
    let (post, body) = (
        "POST /api/runs/last/answer",
        json!({"node": "g", "asked": asked, "approve": true, "note": ""}).to_string(),
    );
    let with_token = format!("X-Proofrun-Token: {token}\r\n");
    for headers in
        ["", "X-Proofrun-Token: guess\r\n", &format!("Origin: http://other.example\r\n{with_token}")]
    {
        assert_eq!(served.ask(post, headers, &body).0, 403, "{headers}");
    }
    assert_eq!(served.ask("GET /api/runs", "Host: localhost.other.example\r\n", "").0, 403);
    assert_eq!(served.ask("GET /api/runs/last/output/../1/0", "", "").0, 400);
    assert!(!sandbox.journal().contains("answered"));
    assert_eq!([served.ask(post, &with_token, &body).0, served.ask(post, &with_token, &body).0], [200, 400]);
    sandbox.ends("passed", &[&["resume", "last"]]);
    sandbox.set("CLAUDECODE", "1");
    assert!(!Served::new(&sandbox).url.contains("token"));
}

/// A browser opens several connections at once, and keeps each open.
#[test]
fn connections_that_arrive_together_and_stay_open_are_all_answered() {
    let sandbox = Sandbox::new();
    let served = Served::new(&sandbox);
    let address = served.url.split('/').nth(2).unwrap();
    let signal = |name| {
        finish(sandbox.command("sh").args(["-c", &format!("kill -{name} {}", served.server.id())]), "")
            .exits(0)
    };
    assert_eq!(served.ask("GET /", "", "").0, 200);
    signal("STOP");
    let mut streams: Vec<_> = (0..32).map(|_| TcpStream::connect(address).unwrap()).collect();
    for stream in &mut streams {
        write!(stream, "GET /app.js HTTP/1.1\r\nHost: {address}\r\n\r\n").unwrap();
    }
    signal("CONT");
    for stream in &mut streams {
        let mut status = [0; 12];
        stream.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
        stream.read_exact(&mut status).unwrap();
        assert_eq!(&status, b"HTTP/1.1 200");
    }
}

#[test]
fn a_person_reads_and_answers_runs_in_chromium() {
    let mut sandbox = Sandbox::new();
    sandbox.set("NODE_PATH", concat!(env!("CARGO_MANIFEST_DIR"), "/../../target/browser/node_modules"));
    let find = "command -v chromium || command -v google-chrome";
    if !sandbox
        .has("Chromium and playwright-core", &format!("({find}) && node -e 'require(\"playwright-core\")'"))
    {
        return;
    }
    let tool = json!({"name": "send_mail", "description": "Sends mail.", "inputSchema": {"type": "object"}});
    let work =
        format!("if grep -q 'send mail' ../prompt.work.1; then echo '{tool}' > tools.json; else {BREAK}; fi");
    let talk = "echo '<img src=x onerror=alert(1)>'; for i in $(seq 3000); do [ -f ../go ] || sleep 0.1; done; echo second line";
    let ask = r#"echo 'PROOFRUN_RESULT: {"status": "failed", "checkpoint": "blocking-human", "reason": "Which licence?"}'"#;
    sandbox.agent(&[("plan", PLAN), ("work", &work), ("repair", FIX), ("talk", talk), ("choose", ask)]);
    sandbox.commit(&[PROJECT, &[(".gitignore", "*.yaml\n")]].concat());
    sandbox.ends("passed", &[&["auto", "Fix the doubling bug"], &VERIFY]);
    let wide = (0..200).map(|n| {
        let parent = if n < 60 { n.max(1) - 1 } else { 59 + (n - 60) / 70 * (n - 129) };
        format!(
            "{{id: n{n}, run: 'true', depends_on: [{}]}}",
            if n == 0 { String::new() } else { format!("n{parent}") }
        )
    });
    for (name, nodes) in [
        ("large", wide.collect::<Vec<_>>().join(",")),
        ("broken", "{id: build, run: 'echo no such target; false'}, {id: test, run: 'true', depends_on: [build]}".into()),
        ("checkpoint", "{id: choose, prompt: x, checkpoint: ask}".into()),
        ("live", "{id: talk, prompt: x}, {id: release, type: gate, depends_on: [talk], prompt: 'Release <b>it</b>?'}".into()),
    ] {
        sandbox.write(&[(&format!("{name}.yaml"), &format!("name: {name}\nnodes: [{nodes}]"))]);
    }
    for name in ["large.yaml", "broken.yaml", "checkpoint.yaml"] {
        sandbox.receipt(&["run", name]);
    }
    sandbox.ends("review", &[&["auto", "Let the agent send mail"], &VERIFY]);
    let mut engine = sandbox.spawn(&["run", "live.yaml", "--wait"]);
    until("the live agent", || sandbox.calls().ends_with("talk"));

    let served = Served::new(&sandbox);
    let chromium = finish(sandbox.command("sh").args(["-c", find]), "").out;
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/browser/dashboard.mjs");
    let shots = concat!(env!("CARGO_TARGET_TMPDIR"), "/screenshots");
    let browsed =
        finish(sandbox.command("node").args([script, &served.url, chromium.trim(), "../go", shots]), "");
    sandbox.run(&["stop", "last"]);
    let ended = engine.wait().unwrap();
    browsed.exits(0);
    assert!(ended.success());
    let journals: String =
        sandbox.runs().iter().map(|run| std::fs::read_to_string(run.join("events.jsonl")).unwrap()).collect();
    assert!(
        journals.contains(r#""approve":false,"note":"not without a test""#)
            && journals.contains(r#""approve":true,"note":"MIT""#)
    );
}
