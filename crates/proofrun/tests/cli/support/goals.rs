//! A green project in plain shell, and an agent that plays a part for each goal of a backlog.

use serde_json::Value;

use super::Sandbox;
use super::runs::{FIXED, PLAN, PROJECT};

/// Runs every test, and fails if two files in `names/` say the same.
const ALL: &str =
    "set -e\nfor test in tests/test*.sh; do sh $test; done\n[ -z \"$(cat names/* | sort | uniq -d)\" ]\n";
pub const CHECK: [&str; 2] = ["--verify-cmd", "sh all.sh"];
/// Asks for review.
pub const BENDS: &str = "echo 'double() { echo $(($1 * 3)); }' > double.sh; sed 's/= 10/= 15/' tests/test.sh > t; mv t tests/test.sh";
pub const GIVES_UP: &str = r#"echo 'PROOFRUN_RESULT: {"status": "failed", "reason": "the goal is unclear"}'"#;

/// Shell that adds the function `name` and its test.
pub fn adds(name: &str) -> String {
    format!(
        "echo '{name}() {{ echo $(($1 + 1)); }}' > {name}.sh; printf '%s\\n' 'set -e' '. ./{name}.sh' '[ $({name} 1) = 2 ]' > tests/test_{name}.sh"
    )
}

/// The same, with a line at the end of a file that every such goal edits.
pub fn logs(name: &str) -> String {
    format!("{}; echo {name} >> CHANGES.md", adds(name))
}

impl Sandbox {
    /// Each part is shell for `GOAL.NODE`. A goal's text is `do-GOAL`.
    pub fn with_goals(parts: &[(&str, &str)]) -> Self {
        let sandbox = Self::new();
        let root = sandbox.root.display();
        let arms = String::from_iter(parts.iter().map(|(part, body)| format!("{part})\n{body}\n;;\n")));
        let agent = sandbox.program(
            "agent",
            &format!(
                "prompt=$(cat); part=$(echo \"$prompt\" | grep -o 'do-[a-z]*' | head -n 1 | cut -c4-).$PROOFRUN_NODE\n\
                 echo \"$prompt\" > {root}/prompt.$part.$PROOFRUN_ATTEMPT; echo $part >> {root}/calls\n\
                 case $part in\n{arms}*.plan) {PLAN};;\nesac"
            ),
        );
        let more = [
            ("double.sh", FIXED),
            ("all.sh", ALL),
            ("names/first.md", "first\n"),
            ("CHANGES.md", "Changes\n=======\n"),
        ];
        sandbox.commit(&[PROJECT, &more].concat());
        let how = ["setup", "--no-sandbox", "--require", "noticed", "--agent-cmd", agent.to_str().unwrap()];
        sandbox.run(&[&how[..], &CHECK].concat()).exits(0);
        sandbox
    }

    /// Writes `../backlog.md` with these goals, and gives its name.
    pub fn backlog(&self, names: &str) -> &'static str {
        self.write(&[(
            "../backlog.md",
            &String::from_iter(names.split(' ').map(|name| format!("- do-{name}\n"))),
        )]);
        "../backlog.md"
    }

    /// The goals of a `batch` or `land` that exits with `code`.
    #[track_caller]
    pub fn goals(&self, code: i32, args: &[&str]) -> Vec<Value> {
        self.run(&[args, &["--json"]].concat()).exits(code).json()["goals"].as_array().unwrap().clone()
    }

    /// The runs of a batch of `names` that lands nothing.
    #[track_caller]
    pub fn worked(&self, code: i32, names: &str) -> Vec<String> {
        let goals = self.goals(code, &["batch", self.backlog(names), "--jobs", "1"]);
        goals.iter().map(|goal| goal["run"].as_str().unwrap().to_owned()).collect()
    }

    /// The goals that have landed on `main`, oldest first. Each is one green commit with one parent.
    #[track_caller]
    pub fn landed(&self) -> String {
        let log = self.git(&["log", "--reverse", "--format=%H %s %P", "--grep=^Proofrun-Run: ", "main"]);
        let goals = log.lines().map(|line| {
            let [commit, subject, _parent] = Vec::from_iter(line.split(' '))[..] else { panic!("{line}") };
            let script = format!("mkdir -p ../{commit} && git archive {commit} | tar -xC ../{commit} && cd ../{commit} && sh all.sh");
            super::finish(self.command("sh").args(["-c", &script]), "").exits(0);
            subject.trim_start_matches("do-")
        });
        Vec::from_iter(goals).join(" ")
    }

    /// What each run in the inbox needs.
    pub fn inbox(&self) -> String {
        let items = self.run(&["inbox", "--json"]).exits(0).json();
        Vec::from_iter(items.as_array().unwrap().iter().map(|item| item["needs"].as_str().unwrap())).join(" ")
    }
}

/// The verdict of each goal, and a `+` if it has landed.
pub fn verdicts(goals: &[Value]) -> String {
    let one = |goal: &Value| {
        goal["verdict"].as_str().unwrap_or("null").to_owned()
            + if goal["landed"].is_string() { "+" } else { "" }
    };
    Vec::from_iter(goals.iter().map(one)).join(" ")
}
