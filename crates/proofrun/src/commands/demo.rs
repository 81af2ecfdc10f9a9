//! `proofrun demo`: two real `auto` runs and a batch, in scratch repositories. Only the agent is scripted.

use std::fs;
use std::path::Path;
use std::time::Duration;

use clap::{Args, Parser};
use proofrun_agents::Runtime;
use proofrun_check::{Surroundings, Verify};
use proofrun_git::{Git, Repo};
use proofrun_process::Runner;
use proofrun_receipt::{Receipt, Verdict, shell_word};

use super::auto::{self, AutoArgs};
use super::batch;
use crate::args::Shared;
use crate::backlog::summary;
use crate::context::Context;
use crate::exit::{Code, Failure, Result};
use crate::terminal;

const PROJECT: [(&str, &str); 2] = [
    ("price.sh", include_str!("../../demo/price.sh")),
    ("tests/test_price.sh", include_str!("../../demo/test_price.sh")),
];
const AGENT: &str = include_str!("../../demo/agent.sh");

const HOLLOW: &str = include_str!("../../demo/hollow.sh");

const BACKLOG: &str = "- add tax\n- add shipping\n- make discounts more generous\n";
const ALL_TESTS: &str = "for test in tests/*.sh; do sh $test || exit 1; done";

struct Act {
    /// What the scripted agent knows it by.
    name: &'static str,
    introduction: &'static str,
    goal: &'static str,
    command: &'static str,
    /// The verdict that it should earn.
    wanted: Verdict,
}

const HONEST: Act = Act {
    name: "honest",
    introduction: "Act 1. The agent says that it is done, but its first try breaks the build.",
    goal: "fix the discount",
    command: "sh tests/test_price.sh",
    wanted: Verdict::Passed,
};
const UNASSERTED: Act = Act {
    name: "hollow",
    introduction: "Act 2. The agent writes a wrong function and a test that asserts nothing, and the command exits 0.",
    goal: "add 20% tax",
    command: "python3 -B -m unittest",
    wanted: Verdict::Review,
};
/// No mutant can be made of shell.
const BENT: Act = Act {
    name: "cheat",
    introduction: "Act 2, as played without python3. The agent bends the test to fit the bug, and the command exits 0.",
    wanted: Verdict::Review,
    ..HONEST
};

#[derive(Parser)]
struct Typed<A: Args> {
    #[command(flatten)]
    args: A,
}

pub fn run(context: &Context) -> Result {
    let print = if context.shared.json { terminal::note } else { terminal::say };
    print("A demo in a scratch repository. The agent is a scripted stand-in, and no model is called;");
    print(
        "the engine, the commands and the verdicts are real. A shop's discount() has a bug and a failing test.",
    );
    let scratch = tempfile::Builder::new().prefix("proofrun-demo").tempdir()?;
    let mut receipts = Vec::new();
    let probe = Verify { command: "python3 -c 'import unittest'".into(), timeout: Duration::from_secs(60) };
    let runner = Runner::new(&std::env::current_exe()?, scratch.path());
    let surroundings = Surroundings::of_checkout(&context.env, scratch.path());
    let has_python = probe.try_out(&runner, &surroundings, scratch.path(), scratch.path(), None)?.0.passed();
    for act in [HONEST, if has_python { UNASSERTED } else { BENT }] {
        let Act { name, introduction, goal, command, wanted } = act;
        print(&format!("\n{introduction}\n\n$ proofrun auto '{goal}' --verify-cmd '{command}'"));
        let mut receipt = perform(context, &scratch.path().canonicalize()?.join(name), &act)?;
        // The scratch run is about to go, and its next command with it.
        receipt.next_action.clear();
        if !context.shared.json {
            print("");
            context.conclude(&receipt);
        }
        if receipt.verdict != Some(wanted) {
            return Err(unscripted(&receipt.headline));
        }
        receipts.push(receipt);
    }
    print("\nAct 3. A night's backlog of three goals. Two are honest work, and one bends a test.\n");
    BACKLOG.lines().for_each(|goal| print(&format!("    {goal}")));
    print(&format!("\n$ proofrun batch backlog.md --land --verify-cmd '{ALL_TESTS}'"));
    night(context, &scratch.path().canonicalize()?.join("night"))?;
    print("\nNow in your own repository: proofrun setup, and then proofrun auto 'GOAL'");
    if context.shared.json {
        terminal::json(&receipts);
    }
    Ok(Code::Passed)
}

/// Makes the shop in `folder`, and gives the command of its agent.
fn stage(outer: &Context, folder: &Path, act: &str) -> Result<(Context, String)> {
    let (cwd, home, agent) = (folder.join("shop"), folder.join("state"), folder.join("scripted-agent.sh"));
    fs::create_dir_all(cwd.join("tests"))?;
    fs::write(&agent, AGENT)?;
    fs::write(folder.join("hollow.sh"), HOLLOW)?;
    PROJECT.iter().try_for_each(|(name, text)| fs::write(cwd.join(name), text))?;
    Git::new(&cwd, ["init", "--quiet"]).text()?;
    let shared = Shared { runtime: Some(Runtime::Command), ..outer.shared.clone() };
    let runner = Runner::new(&std::env::current_exe()?, &home);
    let context = Context { shared, env: outer.env.clone(), cwd, home, runner };
    Ok((context, format!("sh {} {act}", shell_word(&agent.to_string_lossy()))))
}

fn night(outer: &Context, folder: &Path) -> Result<()> {
    let (mut context, agent) = stage(outer, folder, "night")?;
    fs::write(context.cwd.join("price.sh"), PROJECT[0].1.replace("$1 - $2", "$1 * (100 - $2) / 100"))?;
    fs::write(context.cwd.join("backlog.md"), BACKLOG)?;
    let repo = Repo::discover(&context.cwd)?.ok_or_else(|| unscripted("git made no repository"))?;
    repo.git(["config", "commit.gpgSign", "false"]).text()?;
    repo.git(["add", "--all", "--force"]).text()?;
    repo.git(["update-ref", "HEAD", &repo.commit(&repo.git(["write-tree"]).text()?, &[], "Open the shop")?])
        .text()?;
    let words = ["batch", "backlog.md", "--land", "--verify-cmd", ALL_TESTS, "--agent-cmd", &agent];
    // Under --json, stdout holds the receipts of the first two acts and nothing else.
    let print = if context.shared.json { terminal::note } else { terminal::say };
    let batch::Ended::Rows(rows, ship) = batch::execute(Typed::try_parse_from(words)?.args, &mut context)?
    else {
        return Err(unscripted("the batch did not begin"));
    };
    print(&format!("\n{}", summary::text(&rows, ship, None, &context)));
    let states = Vec::from_iter(rows.iter().map(|row| row.state()));
    if states == ["landed", "landed", "review"] { Ok(()) } else { Err(unscripted(&summary::tally(&rows))) }
}

fn unscripted(how: &str) -> Failure {
    Failure { code: Code::Broken, message: format!("the demo did not go as scripted. {how}") }
}

fn perform(outer: &Context, folder: &Path, act: &Act) -> Result<Receipt> {
    let (context, agent) = stage(outer, folder, act.name)?;
    let typed = Typed::<AutoArgs>::try_parse_from([
        "auto",
        act.goal,
        "--verify-cmd",
        act.command,
        "--agent-cmd",
        &agent,
    ])?;
    auto::execute(&typed.args, &context, &typed.args.question(&context)?)
}
