//! One file for each command.

mod amend;
mod auto;
mod batch;
mod chat;
mod check;
mod completions;
mod demo;
mod doctor;
mod hook;
mod impact;
mod inbox;
mod init;
mod land;
mod lint;
mod outcome;
mod resume;
mod run;
mod runs;
mod serve;
mod setup;
mod show;
mod start;
mod stop;
mod tools;
mod undo;
mod watch;
mod worker;

use clap::{CommandFactory, Parser, Subcommand};

use crate::args::Shared;
use crate::context::Context;
use crate::exit::{Code, Result};
use crate::{help, terminal};

/// Runs coding agents unattended, and returns a change with a verdict that a person can trust.
#[derive(Parser)]
#[command(name = "proofrun", version, max_term_width = 110)]
pub struct Cli {
    #[command(flatten)]
    pub shared: Shared,
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Say once how this repository is tested, so that other commands need no flag
    Setup(setup::SetupArgs),
    /// Plan the work for a goal, run it, and check the change
    Auto(auto::AutoArgs),
    /// Work through a backlog: one `auto` run for each goal, each in its own worktree
    Batch(batch::BatchArgs),
    /// List all that needs you, across repositories, or step through it
    Inbox(inbox::InboxArgs),
    /// Put runs that have passed on their branch, each checked on its present tip
    Land(land::LandArgs),
    /// Have more work done in a run that has not landed, and check it again
    Amend(amend::AmendArgs),
    /// Take a fleet's goals for this clone's `origin`, until told to end
    Worker(worker::WorkerArgs),
    /// Run a graph file
    Run(run::GraphArgs),
    /// Take a goal through define, plan, code, check, validate and ship, in a worktree
    Start(start::StartArgs),
    /// Talk about the repository; a request for work becomes a plan and a [y/N]
    Chat(chat::ChatArgs),
    /// Continue a run, or answer what it waits for
    Resume(resume::ResumeArgs),
    /// End a live run and everything it started
    Stop(stop::StopArgs),
    /// Take back a run's edits
    Undo(undo::UndoArgs),
    /// List runs, count build answers, or remove old runs
    Runs(runs::RunsArgs),
    /// Print a run's receipt, its change, or a node's transcript
    Show(show::ShowArgs),
    /// Follow a run
    Watch(watch::WatchArgs),
    /// Open the dashboard in a browser
    Serve(serve::ServeArgs),
    /// Report every fault of a graph file
    Lint(lint::LintArgs),
    /// Say how a saved capture of an agent's output reads
    Outcome(outcome::OutcomeArgs),
    /// Write example graphs and their JSON Schema
    Init(init::InitArgs),
    /// Report what is installed
    Doctor,
    /// See a real run in a scratch repository, with a scripted agent
    Demo,
    /// Print completions for a shell, or the man page
    Completions(completions::CompletionsArgs),
    #[command(hide = true)]
    Version,
    /// Judge a branch or the working tree; needs no model
    Check(check::CheckArgs),
    /// Check an agent's work from its own hooks; the plugin installs them
    Hook(hook::HookArgs),
    /// List the callers, tests and tools that reach each changed function; runs nothing
    Impact(impact::ImpactArgs),
    /// List the tools and grants in a folder; runs nothing, unless given --tools-cmd
    Tools(tools::ToolsArgs),
}

pub fn definition() -> clap::Command {
    help::with_examples(Cli::command())
}

pub fn dispatch(command: Command, context: &mut Context) -> Result {
    match command {
        Command::Setup(args) => setup::run(&args, context),
        Command::Hook(args) => Ok(hook::run(&args, context)),
        Command::Auto(args) => auto::run(args, context),
        Command::Batch(args) => batch::run(args, context),
        Command::Inbox(args) => inbox::run(&args, context),
        Command::Land(args) => land::run(&args, context),
        Command::Amend(args) => amend::run(&args, context),
        Command::Worker(args) => worker::run(args, context),
        Command::Run(args) => run::run(args, context),
        Command::Start(args) => start::run(args, context),
        Command::Chat(args) => chat::run(args, context),
        Command::Resume(args) => resume::run(&args, context),
        Command::Stop(args) => stop::run(&args, context),
        Command::Undo(args) => undo::run(&args, context),
        Command::Runs(args) => runs::run(&args, context),
        Command::Show(args) => show::run(&args, context),
        Command::Watch(args) => watch::run(&args, context),
        Command::Serve(args) => serve::run(&args, context),
        Command::Lint(args) => lint::run(&args, context),
        Command::Outcome(args) => outcome::run(&args, context),
        Command::Init(args) => init::run(&args, context),
        Command::Completions(args) => completions::run(&args, definition()),
        Command::Doctor => doctor::run(context),
        Command::Demo => demo::run(context),
        Command::Version => {
            terminal::say(concat!("proofrun ", env!("CARGO_PKG_VERSION")));
            Ok(Code::Passed)
        }
        Command::Check(args) => check::run(args, context),
        Command::Impact(args) => impact::run(&args, context),
        Command::Tools(args) => tools::run(&args, context),
    }
}
