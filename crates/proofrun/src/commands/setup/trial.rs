//! Trying the answers as a run would, and saying what was seen.

use proofrun_engine::rehearse;
use proofrun_git::Repo;
use proofrun_receipt::{Bar, TestId, count, list};
use proofrun_report::elapsed;
use proofrun_run::{Commands, VERIFY_TIMEOUT, Verify};
use serde::Serialize;

use crate::context::Context;
use crate::exit::{Failure, Result};
use crate::saved::Saved;
use crate::{launch, terminal};

#[derive(Serialize)]
pub struct Seen {
    passed: bool,
    seconds: f64,
    /// Null if the runner does not say.
    tests: Option<usize>,
    failing: Vec<TestId>,
    /// What the checkout has, and a worktree does not.
    lacked: Vec<String>,
    #[serde(skip)]
    advice: Vec<String>,
    #[serde(skip)]
    is_prepared: bool,
}

/// `None` if there is no verify command. If the person `insists` on the sandbox, nothing runs outside it.
pub fn run(saved: &Saved, context: &Context, repo: &Repo, insists: bool) -> Result<Option<Seen>> {
    let verify = saved.verify_cmd.clone().map(|command| Verify { command, timeout: VERIFY_TIMEOUT });
    let commands = Commands {
        verify,
        setup: saved.setup_cmd.clone(),
        prepare: saved.prepare_cmd.clone(),
        ..Commands::default()
    };
    let host = launch::host(context, commands.clone(), saved.confinement())?;
    let Some(command) = &saved.verify_cmd else { return Ok(None) };
    let (store, folder) =
        (context.store(), repo.root().iter().chain(&saved.folder).collect::<std::path::PathBuf>());
    terminal::note(&format!(
        "Trying `{command}` in a fresh worktree{}",
        if saved.sandbox { ", in the sandbox" } else { "" }
    ));
    let unsaved = |error| {
        let failure = Failure::from(error);
        Failure { message: failure.message + "; nothing was saved", ..failure }
    };
    let (tried, prepared) = rehearse(&store, &folder, &host).map_err(unsaved)?;
    let Some(run) = tried.run else { return Ok(None) };

    let is_prepared = prepared.is_none();
    let mut advice =
        Vec::from_iter(prepared.map(|how| format!("{how}\nEvery run would fail there, so mend that first.")));
    if !run.passed() {
        let lines = Vec::from_iter(run.output.trim_end().lines());
        let end = String::from_iter(
            lines[lines.len().saturating_sub(12)..].iter().map(|line| format!("\n    {line}")),
        );
        advice.push(format!("Its output ends:{end}"));
        let outside = || -> Result<bool> {
            terminal::note("Trying it outside the sandbox, to see whether that is the cause");
            let host = launch::host(context, Commands { prepare: None, ..commands }, None)?;
            Ok(rehearse(&store, &folder, &host)?.0.run.is_some_and(|run| run.passed()))
        };
        advice.push(match saved.sandbox && !insists && outside()? {
            true => {
                "It passes outside the sandbox, so every run would fail for want of something in there. Give \
                     `proofrun setup` --sandbox-network or --pass-env NAME, or else --no-sandbox."
                    .into()
            }
            false if saved.prepare_cmd.is_some() => {
                "It was tried before the prepare command. If it only lacks what that installs, run that once here. \
                     Otherwise a run starts from red, and passes only once the command does."
                    .into()
            }
            false => {
                "A run can start from red: its planner is told, and it passes only once the command does."
                    .into()
            }
        });
    }
    let unread = proofrun_check::unread_sources(repo)?;
    if saved.require >= Some(Bar::Executed) && !unread.is_empty() {
        advice.push(format!(
            "No function can be judged in {}, so a change there ends unproven. `proofrun setup --require noticed` \
             asks only that the command fails when such a file is broken.",
            list(&unread, 3)
        ));
    }
    let status = repo.git(["status", "--porcelain", "-z", "--no-renames"]).fields()?;
    let uncommitted = status.iter().filter_map(|line| Some(format!("{} (not committed)", line.get(3..)?)));
    let absent = repo.submodules()?.into_iter().filter(|path| !repo.root().join(path).join(".git").exists());
    let lacked = uncommitted
        .chain(absent.map(|path| format!("{} (a submodule that is not checked out)", path.display())))
        .chain(tried.left_out.iter().map(|path| format!("{path} (ignored, and too large to copy)")));
    let (passed, seconds, tests) = (run.passed(), run.seconds, tried.tests);
    Ok(Some(Seen {
        passed,
        seconds,
        tests,
        failing: run.failing,
        lacked: lacked.collect(),
        advice,
        is_prepared,
    }))
}

impl Seen {
    pub fn text(&self) -> String {
        let tests = self
            .tests
            .map_or("its output gives no count of tests".into(), |ran| format!("{} ran", count(ran, "test")));
        let mut lines = vec![format!(
            "{} in {}; {tests}{}.",
            if self.passed { "Green" } else { "Red" },
            elapsed(self.seconds),
            if self.is_prepared { "" } else { ", but the prepare command fails" }
        )];
        lines.extend((!self.failing.is_empty()).then(|| format!("Failing: {}", list(&self.failing, 5))));
        lines.push(match &self.lacked[..] {
            [] => "The worktree had every file of this checkout, less build caches.".into(),
            lacked => format!("A worktree lacks {}.", list(lacked, 5)),
        });
        [lines, self.advice.clone()].concat().join("\n")
    }
}
