//! `proofrun resume`: another leg of a run, perhaps with an answer.

use std::time::Duration;

use clap::{ArgGroup, Args};
use proofrun_agents::Runtime;
use proofrun_engine::{Held, Leg, RunDir};
use proofrun_graph::{Kind, suggest};
use proofrun_receipt::{Actor, Confinement, Status, WaitKind, list, typed_flags};
use proofrun_report::receipt_of;
use proofrun_run::{Answer, Commands, Run};

use crate::args::{RunArgs, SandboxArgs};
use crate::context::Context;
use crate::exit::{Result, usage};
use crate::launch::{self, runtimes};
use crate::{answers, terminal};

#[derive(Args)]
#[command(group = ArgGroup::new("answer").args(["approve", "reject"]))]
pub struct ResumeArgs {
    /// A run's id, a unique prefix of it, or `last`
    run: String,
    /// Approve this gate, checkpoint or review
    #[arg(long, value_name = "ID")]
    approve: Option<String>,
    /// Reject it
    #[arg(long, value_name = "ID")]
    reject: Option<String>,
    /// Words for the agent, with the answer
    #[arg(long, value_name = "TEXT", requires = "answer")]
    note: Option<String>,
    /// Run the failed nodes again; those that passed are kept
    #[arg(long)]
    retry_failed: bool,
    #[command(flatten)]
    rest: RunArgs,
}

pub fn run(args: &ResumeArgs, context: &Context) -> Result {
    let dir = context.store().find(&args.run)?;
    if let Some(held) = dir.hold()? {
        return match args.answer(&held.run, context.actor())? {
            Some(answer) if answer.actor == Actor::Agent => {
                drop(held);
                refuse(&dir, &answer)
            }
            answer => go_on(args, context, held, answer),
        };
    }
    let state = dir.load()?;
    let answer = args.answer(&state, context.actor())?.ok_or_else(|| {
        usage(format!("run {0} is live in another process; see `proofrun watch {0}`", state.launch.id))
    })?;
    if answer.actor == Actor::Agent {
        return refuse(&dir, &answer);
    }
    hand_over(args, context, &dir, &answer)
}

fn refuse(dir: &RunDir, answer: &Answer) -> Result {
    // A sandbox may keep the refusal from being recorded, and it is a refusal all the same.
    let _ = dir.answer(answer);
    Err(usage("an agent cannot answer a gate, checkpoint or review; ask your person to type this command"))
}

impl ResumeArgs {
    fn answer(&self, state: &Run, actor: Actor) -> Result<Option<Answer>> {
        let Some(named) = self.approve.as_ref().or(self.reject.as_ref()) else { return Ok(None) };
        let mut waiting = state.waiting();
        waiting.retain(|wait| wait.kind != WaitKind::Limit);
        // The receipt's approval id answers the review that it was made for.
        let review = waiting.iter().find(|wait| wait.kind == WaitKind::Review);
        let node = review
            .filter(|_| receipt_of(state.account(false)).approval.as_ref() == Some(named))
            .map_or(named, |wait| &wait.id);
        let asked = state.asked(node).or((actor == Actor::Agent).then_some(0)).ok_or_else(|| {
            let ids: Vec<_> = waiting.iter().map(|wait| wait.id.as_str()).collect();
            let open =
                if ids.is_empty() { "nothing is".into() } else { format!("only {} is", list(&ids, 10)) };
            usage(format!(
                "`{node}` is not waiting for an answer; {open}{}",
                suggest(node, ids.iter().copied())
            ))
        })?;
        let note = self.note.clone().filter(|note| !note.trim().is_empty());
        Ok(Some(Answer { node: node.clone(), asked, approve: self.approve.is_some(), note, actor }))
    }

    fn retyped(&self) -> String {
        let (approve, reject, note) = (self.approve.as_ref(), self.reject.as_ref(), self.note.as_ref());
        typed_flags(&[("--approve", approve), ("--reject", reject), ("--note", note)])
            + if self.retry_failed { " --retry-failed" } else { "" }
    }

    /// The commands of this leg. Only a graph file's run may fall back on those that it stored.
    fn commands(&self, state: &Run, context: &Context) -> Result<Commands> {
        let (launch, mut filled) = (&state.launch, self.rest.clone());
        if let Some(saved) = answers::at(&context.home, &state.site.folder)? {
            // A run that began without a command is not given one behind the person's back.
            answers::fill_run(&mut filled, &saved, &context.env, launch.commands.verify.is_none());
        }
        let (given, saved) = (self.rest.commands(&context.env), filled.commands(&context.env));
        let stored = if launch.is_planned() { Commands::default() } else { launch.commands.clone() };
        Ok(Commands {
            verify: given.verify.or(stored.verify).or(saved.verify),
            agent: self.rest.agent_cmd.clone().or(stored.agent).or(saved.agent),
            setup: given.setup.or(stored.setup).or(saved.setup),
            prepare: given.prepare.or(stored.prepare).or(saved.prepare),
            notify: given.notify.or(stored.notify).or(saved.notify),
        })
    }

    /// A run stays in the sandbox that it began in. What `setup` has let in since is let in too.
    fn confinement(&self, state: &Run, context: &Context) -> Result<Option<Confinement>> {
        let saved = answers::at(&context.home, &state.site.folder)?.and_then(|saved| saved.confinement());
        let usual = state.launch.sandbox.clone().map(|own| {
            let saved = saved.unwrap_or_default();
            Confinement {
                network: own.network || saved.network,
                pass_env: [own.pass_env, saved.pass_env].concat(),
            }
        });
        SandboxArgs { usual, ..self.rest.verify.sandbox.clone() }.confinement()
    }
}

fn go_on(args: &ResumeArgs, context: &Context, mut held: Held, answer: Option<Answer>) -> Result {
    held.read_inbox()?;
    let (state, launch) = (&held.run, &held.run.launch);
    let receipt = receipt_of(state.account(false));
    let retries = args.retry_failed && receipt.verdict == Some(proofrun_receipt::Verdict::Failed);
    if state.is_finished() && !retries {
        return Ok(context.conclude(&receipt));
    }
    if state.is_undone() {
        return Err(usage("this run's edits were undone, so it cannot go on; start a new one"));
    }
    if launch.is_planned() && state.has_free_hand() {
        return Err(usage(
            "this planned run's journal holds a command or an unconfined agent, so it was altered",
        ));
    }
    if !state.site.folder.is_dir() {
        return Err(usage(format!("the run began in {}, which is gone", state.site.folder.display())));
    }
    if let Some((named, own)) =
        context.shared.runtime.zip(launch.runtime.as_ref()).filter(|(named, own)| named.name() != *own)
    {
        return Err(usage(format!("this run uses {own}, and cannot go on with {named}")));
    }
    let host = launch::host(context, args.commands(state, context)?, args.confinement(state, context)?)?;
    let leg = Leg { answer, retry_failed: args.retry_failed, ..args.rest.leg() };
    let ahead = leg.preview(state, &host);
    if ahead.needs_verify() && host.commands.verify.is_none()
        || ahead.needs_prepare() && host.commands.prepare.is_none()
    {
        let line = state.whole_resume_line(&args.retyped());
        return Err(usage(format!(
            "the check has still to run, and a run's folder supplies no command; type it again: {line}"
        )));
    }
    if args.rest.verify.verify_cmd.is_some()
        && !launch.graph.nodes.iter().any(|node| node.kind == Kind::Check)
    {
        terminal::note("warning: this run has no check, so --verify-cmd is not used");
    }
    for name in ahead.runtimes_ahead() {
        let runtime = Runtime::named(name)?;
        runtimes::fits(runtime, &host.commands, leg.budget_usd)?;
        runtimes::require(context, runtime)?;
    }
    Ok(context.conclude(&launch::drive(context, &mut held, &leg, &host, true)?))
}

/// Gives the answer to the engine that holds the run, and reports where the run then comes to rest.
fn hand_over(args: &ResumeArgs, context: &Context, dir: &RunDir, answer: &Answer) -> Result {
    let _posted = dir.post(answer)?;
    terminal::note("The run is live in another process, which takes the answer");
    let mut tail = dir.tail();
    loop {
        std::thread::sleep(Duration::from_millis(100));
        if !dir.is_live()
            && let Some(held) = dir.hold()?
        {
            return go_on(args, context, held, None);
        }
        let state = tail.advance(|_, _| {})?;
        let account = state.account(true);
        if account.summary.status == Status::Paused && state.asked(&answer.node) != Some(answer.asked) {
            return Ok(context.conclude(&receipt_of(account)));
        }
    }
}
