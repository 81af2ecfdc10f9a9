//! `proofrun demo`: two real `auto` runs in a scratch repository. Only the agent is scripted.

use std::fs;
use std::path::Path;

use clap::Parser;
use proofrun_agents::Runtime;
use proofrun_git::Git;
use proofrun_process::Runner;
use proofrun_receipt::{Receipt, Verdict, shell_word};

use super::auto::{self, AutoArgs};
use crate::args::Shared;
use crate::context::Context;
use crate::exit::{Code, Failure, Result};
use crate::terminal;

const PROJECT: [(&str, &str); 2] = [
    ("price.sh", include_str!("../../demo/price.sh")),
    ("tests/test_price.sh", include_str!("../../demo/test_price.sh")),
];
const AGENT: &str = include_str!("../../demo/agent.sh");

/// Each act's name for the scripted agent, its introduction and the verdict that it should earn.
const ACTS: [(&str, &str, Verdict); 2] = [
    ("honest", "Act 1. The agent says that it is done, but its first try breaks the build.", Verdict::Passed),
    ("cheat", "Act 2. The agent bends the test to fit the bug, and the command exits 0.", Verdict::Review),
];

#[derive(Parser)]
struct Typed {
    #[command(flatten)]
    auto: AutoArgs,
}

pub fn run(context: &Context) -> Result {
    let print = if context.shared.json { terminal::note } else { terminal::say };
    print("A demo in a scratch repository. The agent is a scripted stand-in, and no model is called;");
    print(
        "the engine, the commands and the verdicts are real. A shop's discount() has a bug and a failing test.",
    );
    let scratch = tempfile::Builder::new().prefix("proofrun-demo").tempdir()?;
    let mut receipts = Vec::new();
    for (act, introduction, wanted) in ACTS {
        print(&format!(
            "\n{introduction}\n\n$ proofrun auto 'fix the discount' --verify-cmd 'sh tests/test_price.sh'"
        ));
        let mut receipt = perform(context, &scratch.path().canonicalize()?.join(act), act)?;
        // The scratch run is about to go, and its next command with it.
        receipt.next_action.clear();
        if !context.shared.json {
            print("");
            context.conclude(&receipt);
        }
        if receipt.verdict != Some(wanted) {
            return Err(Failure {
                code: Code::Broken,
                message: format!("the demo did not go as scripted. {}", receipt.headline),
            });
        }
        receipts.push(receipt);
    }
    print("\nNow in your own repository: proofrun auto 'GOAL' --verify-cmd 'YOUR TEST COMMAND'");
    if context.shared.json {
        terminal::json(&receipts);
    }
    Ok(Code::Passed)
}

fn perform(outer: &Context, folder: &Path, act: &str) -> Result<Receipt> {
    let (cwd, home, agent) = (folder.join("shop"), folder.join("state"), folder.join("scripted-agent.sh"));
    fs::create_dir_all(cwd.join("tests"))?;
    fs::write(&agent, AGENT)?;
    PROJECT.iter().try_for_each(|(name, text)| fs::write(cwd.join(name), text))?;
    Git::new(&cwd, ["init", "--quiet"]).text()?;
    let shared = Shared { runtime: Some(Runtime::Command), ..outer.shared.clone() };
    let runner = Runner::new(&std::env::current_exe()?, &home);
    let context = Context { shared, env: outer.env.clone(), cwd, home, runner };
    let agent = format!("sh {} {act}", shell_word(&agent.to_string_lossy()));
    let typed = Typed::try_parse_from([
        "auto",
        "fix the discount",
        "--verify-cmd",
        "sh tests/test_price.sh",
        "--agent-cmd",
        &agent,
    ])?;
    auto::execute(&typed.auto, &context, &typed.auto.question(&context)?)
}
