//! Runs the command on one layout after another, within the budget.

use std::time::{Duration, Instant};

use proofrun_process::{Exit, head, tail};
use proofrun_receipt::Reason;

use crate::change::Layout;
use crate::output::Report;
use crate::scratch::Scratch;
use crate::{Error, Request, Result, Verify};

/// How much is read from each end of a run's output.
const READ: u64 = 2 << 20;
const LEAST_BUDGET: Duration = Duration::from_secs(300);
/// A control may take this long even when the clean run was quick.
const LEAST_PATIENCE: Duration = Duration::from_secs(60);

/// Why something is a gap.
#[derive(Clone, Debug, PartialEq)]
pub struct Doubt(pub Reason, pub String);

#[derive(Clone, Debug, PartialEq)]
pub enum End {
    Passed,
    Failed,
    /// It ended in a way that says nothing about the layout.
    Unclear(Doubt),
}

pub struct Run {
    pub end: End,
    pub report: Report,
    pub output: String,
}

pub struct Lab<'a> {
    pub scratch: Scratch<'a>,
    request: &'a Request<'a>,
    verify: &'a Verify,
    budget: Duration,
    started: Instant,
    /// The longest that one run may take, so that a hang does not use up the whole budget.
    patience: Duration,
    runs: usize,
}

impl<'a> Lab<'a> {
    /// `took` is how long the verify run took.
    pub fn new(request: &'a Request<'a>, verify: &'a Verify, scratch: Scratch<'a>, took: Duration) -> Self {
        let budget = request.options.controls_budget.unwrap_or((took * 10).max(LEAST_BUDGET));
        Self { scratch, request, verify, budget, started: Instant::now(), patience: verify.timeout, runs: 0 }
    }

    /// Runs the control `name` on `layout`; `about` says what that holds.
    pub fn run(&mut self, name: &str, about: &str, layout: &Layout) -> Result<Run> {
        let unclear = |reason, why| Run {
            end: End::Unclear(Doubt(reason, why)),
            report: Report::default(),
            output: String::new(),
        };
        let spent = format!(
            "the controls used up their {:.0?} before `{name}` ended; raise --controls-budget",
            self.budget
        );
        if self.started.elapsed() < self.budget {
            self.runs += 1;
            (self.request.progress)(&format!("control {}, {name}: {about}", self.runs));
            self.scratch.lay(layout)?;
        }
        let left = self.budget.saturating_sub(self.started.elapsed());
        if left.is_zero() {
            return Ok(unclear(Reason::OverBudget, spent));
        }
        let mut job =
            self.scratch.job(&name.replace(' ', "-"), &self.verify.command, left.min(self.patience))?;
        if name == "canary" {
            // Read by the Python hook, since pytest would otherwise run on through the whole suite.
            job.set("PROOFRUN_CANARIES", Vec::from_iter(layout.files.keys().map(String::as_str)).join("\n"));
        }
        let ended = self.request.runner.run(&job)?;
        let code = match ended.exit {
            Exit::Code(code) => code,
            Exit::Stopped => return Err(Error::Stopped),
            Exit::TimedOut if left <= self.patience => return Ok(unclear(Reason::OverBudget, spent)),
            exit => {
                return Ok(unclear(Reason::NotChecked, format!("in control `{name}` the command {exit}")));
            }
        };
        let size = job.stdout().metadata()?.len();
        let output = head(&job.stdout(), READ)? + &tail(&job.stdout(), size.saturating_sub(READ).min(READ))?;
        let mut report = Report::read(&output);
        if size > 2 * READ {
            // The counts may have been in the part that was not read.
            report.ran = report.ran.filter(|ran| *ran > 0);
        }
        let doubt =
            |what: &str| End::Unclear(Doubt(Reason::NotChecked, format!("in control `{name}` {what}")));
        let end = match code {
            0 => End::Passed,
            137 | 143 => doubt("the command was killed"),
            _ if matches!(code, 126 | 127) || report.not_started => {
                doubt("a program could not start (exit 126 or 127)")
            }
            _ => End::Failed,
        };
        report.not_started |= matches!(code, 126 | 127);
        if name == "clean" && end == End::Passed {
            self.patience = self.patience.min((ended.elapsed * 10).max(LEAST_PATIENCE).max(self.budget / 4));
        }
        Ok(Run { end, report, output })
    }
}
