//! A server, an `origin` and workers for one test.

use std::fs::{self, File};
use std::net::TcpListener;
use std::ops::Deref;
use std::process::{Child, Command, Stdio};

use serde_json::Value;

use crate::support::goals::CHECK;
use crate::support::runs::until;
use crate::support::{BINARY, Output, Sandbox, finish};

/// A process that ends with the test.
pub struct Process(pub Child);

impl Process {
    pub fn signal(&self, name: &str) {
        assert!(
            Command::new("kill")
                .args([format!("-{name}"), self.0.id().to_string()])
                .status()
                .unwrap()
                .success()
        );
    }

    pub fn exit_code(&mut self) -> Option<i32> {
        until("a process to end", || self.0.try_wait().unwrap().is_some());
        self.0.wait().unwrap().code()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

/// A machine of its own, whose `$WORKER` is its name.
pub struct Worker {
    pub process: Process,
    pub machine: Sandbox,
}

impl Drop for Worker {
    fn drop(&mut self) {
        if std::thread::panicking() {
            let _ = std::io::Write::write_all(&mut std::io::stderr(), self.machine.beside("log").as_bytes());
        }
    }
}

/// It derefs to the clone in which a person types.
pub struct Crew {
    pub server: Option<Process>,
    pub address: String,
    person: Sandbox,
}

impl Deref for Crew {
    type Target = Sandbox;

    fn deref(&self) -> &Sandbox {
        &self.person
    }
}

impl Crew {
    /// The parts are those of [`Sandbox::with_goals`]. In them, `$SHARED` is a folder that every machine sees.
    pub fn new(parts: &[(&str, &str)]) -> Self {
        let person = Sandbox::with_goals(parts);
        person.git(&["clone", "-q", "--bare", ".", "../origin.git"]);
        person.git(&["remote", "add", "origin", "../origin.git"]);
        let mut crew = Self { server: None, address: String::new(), person };
        // Another test may take the port first.
        while crew.server.is_none() {
            crew.address = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().to_string();
            crew.serve();
        }
        crew
    }

    pub fn serve(&mut self) {
        let port = self.address.rsplit(':').next().unwrap();
        let mut server = self.command("temporal");
        server.args([
            "server",
            "start-dev",
            "--headless",
            "--ip",
            "127.0.0.1",
            "--port",
            port,
            "--db-filename",
            "../temporal.db",
        ]);
        // So that a short test has its workflows go on with a new history, as a long night would.
        server.args(["--dynamic-config-value", "limit.historyCount.suggestContinueAsNew=60"]);
        let server = server.stdout(Stdio::null()).stderr(Stdio::null()).spawn();
        let mut server = Process(server.expect("this test needs Temporal's CLI; see scripts/test-fleet"));
        let mut has_ended = false;
        until("Temporal", || {
            has_ended = server.0.try_wait().unwrap().is_some();
            has_ended || self.temporal(&["workflow", "count"]).code == 0
        });
        self.server = (!has_ended).then_some(server);
    }

    pub fn temporal(&self, args: &[&str]) -> Output {
        finish(self.command("temporal").args(args).args(["--address", &self.address]), "")
    }

    /// The history of every workflow.
    pub fn histories(&self) -> Vec<Value> {
        let listed = self.temporal(&["workflow", "list", "--output", "json"]).exits(0).json();
        let history = |listed: &Value| {
            let [id, run] = ["workflowId", "runId"].map(|key| listed["execution"][key].as_str().unwrap());
            self.temporal(&["workflow", "show", "-w", id, "-r", run, "--output", "json"]).exits(0).json()
        };
        listed.as_array().unwrap().iter().map(history).collect()
    }

    pub fn machine(&self, name: &str) -> Sandbox {
        let mut machine = Sandbox::new();
        machine.set("WORKER", name);
        machine.set("SHARED", self.root.to_str().unwrap());
        machine.git(&["clone", "-q", self.root.join("origin.git").to_str().unwrap(), "."]);
        machine
    }

    pub fn worker(&self, name: &str) -> Worker {
        self.start(self.machine(name), &[], &[])
    }

    /// Sets `machine` up with the scripted agent, changes that by `setup`, and types `worker` there with `flags`.
    pub fn start(&self, machine: Sandbox, setup: &[&str], flags: &[&str]) -> Worker {
        let agent = self.root.join("bin/agent");
        let how = ["setup", "--no-sandbox", "--require", "noticed", "--agent-cmd", agent.to_str().unwrap()];
        machine.run(&[&how[..], &CHECK].concat()).exits(0);
        if !setup.is_empty() {
            machine.run(&[&["setup"], setup].concat()).exits(0);
        }
        let mut worker = machine.command(BINARY);
        worker.args(["worker", "--fleet", &self.address]).args(flags);
        worker.args(["--jobs", "1"].iter().filter(|_| !flags.contains(&"--jobs")));
        worker
            .stdin(Stdio::null())
            .stdout(Stdio::null())
            .stderr(File::create(machine.root.join("log")).unwrap());
        let worker = Worker { process: Process(worker.spawn().unwrap()), machine };
        until("a worker", || worker.machine.beside("log").contains("is ready"));
        worker
    }

    /// A worker whose agent is a stand-in for Claude Code: it runs `before`, plays its part, and costs a dollar.
    pub fn paying(&self, name: &str, before: &str, flags: &[&str]) -> Worker {
        let (machine, agent) = (self.machine(name), self.root.join("bin/agent"));
        let result = r#"{type: "result", is_error: false, result: ., total_cost_usd: 1, session_id: "of-\(env.WORKER)"}"#;
        let body = format!(
            "{before}\n{} < $HOME/../prompt.$PROOFRUN_NODE.$PROOFRUN_ATTEMPT | jq -cRs '{result}'",
            agent.display()
        );
        machine.stand_in("claude", &body);
        self.start(machine, &["--runtime", "claude"], flags)
    }

    /// A command with `--fleet`, typed in `clone`. The bound only keeps a broken test from hanging.
    pub fn typed_in(&self, clone: &Sandbox, args: &[&str]) -> Output {
        let bounded = ["-e", "alarm 200; exec @ARGV", BINARY];
        finish(clone.command("perl").args(bounded).args(args).args(["--fleet", &self.address]), "")
    }

    pub fn fleet(&self, args: &[&str]) -> Output {
        self.typed_in(self, args)
    }

    /// The goals of a `batch` or `land` that exits with `code`.
    #[track_caller]
    pub fn night(&self, code: i32, args: &[&str]) -> Vec<Value> {
        self.fleet(&[args, &["--json"]].concat()).exits(code).json()["goals"].as_array().unwrap().clone()
    }

    /// What each run in the fleet's inbox needs.
    pub fn needs(&self) -> String {
        let items = self.fleet(&["inbox", "--json"]).exits(0).json();
        Vec::from_iter(items.as_array().unwrap().iter().map(|item| item["needs"].as_str().unwrap())).join(" ")
    }

    /// As [`Sandbox::landed`], on `origin`.
    #[track_caller]
    pub fn on_origin(&self) -> String {
        self.git(&["pull", "-q", "--ff-only", "origin", "main"]);
        self.landed()
    }

    pub fn origin(&self, args: &[&str]) -> String {
        self.git(&[&["-C", "../origin.git"], args].concat()).trim().to_owned()
    }

    pub fn hook(&self, body: &str) {
        fs::create_dir_all(self.root.join("origin.git/hooks")).unwrap();
        fs::rename(self.program("hook", body), self.root.join("origin.git/hooks/pre-receive")).unwrap();
    }

    /// Tells `worker` to end while its agent is at `pause("working", "told")`, and gives its exit code.
    pub fn hand_over(&self, worker: &mut Worker) -> Option<i32> {
        self.wait_for("working");
        worker.process.signal("TERM");
        until("it to hear", || worker.machine.beside("log").contains("Finishing the calls"));
        self.touch("told");
        worker.process.exit_code()
    }

    /// A worker whose git runs the shell `before` and `after` it pushes to `main`.
    pub fn pushing(&self, name: &str, [before, after]: [&str; 2]) -> Worker {
        let (machine, git) = (self.machine(name), r#"PATH=${PATH#*:} git "$@""#);
        machine.program(
            "git",
            &format!(
                "case $* in *push*:refs/heads/main*) {before}; {git} || exit; {after};; *) {git};; esac"
            ),
        );
        self.start(machine, &[], &[])
    }

    pub fn touch(&self, name: &str) {
        fs::write(self.root.join(name), "").unwrap();
    }

    #[track_caller]
    pub fn wait_for(&self, name: &str) {
        until(name, || self.root.join(name).exists());
    }
}

/// Shell that creates the shared file `here`, and then waits for the file `go`, or for the test to end.
pub fn pause(here: &str, go: &str) -> String {
    format!("touch $SHARED/{here}; while [ -d $SHARED ] && [ ! -e $SHARED/{go} ]; do sleep 0.1; done")
}

/// A planner's reply. The second step continues the first one's conversation.
pub const TWO_STEPS: &str = r#"echo '{"nodes": [{"id": "first", "prompt": "One."}, {"id": "second", "prompt": "Two.", "depends_on": ["first"], "handoff": "session"}]}'"#;

pub fn run_of(goal: &Value) -> &str {
    goal["run"].as_str().unwrap()
}
