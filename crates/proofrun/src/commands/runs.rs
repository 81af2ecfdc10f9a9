//! `proofrun runs`: list, count and remove runs.

use std::time::Duration;

use clap::{Args, Subcommand};
use proofrun_receipt::{RunSummary, count, name_of};
use proofrun_report::{cost, elapsed, standing};

use crate::args::FleetArgs;
use crate::context::Context;
use crate::exit::{Code, Result};
use crate::fleet::clean;
use crate::fleet::link::Link;
use crate::launch::question;
use crate::terminal;

const SHOWN: usize = 20;

#[derive(Args)]
pub struct RunsArgs {
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(Subcommand)]
enum Action {
    /// List runs, newest first (the default)
    List {
        /// List all of them, as --json does, and not only the newest 20
        #[arg(long)]
        all: bool,
        /// oh-my-graph's flag; unreadable runs are always named.
        #[arg(long, hide = true)]
        show_skipped: bool,
    },
    /// Count launches by how the build question was answered
    Stats,
    /// Remove old finished runs with their worktrees, and the controls' caches
    Clean {
        /// Remove only runs that nothing has touched for this many days
        #[arg(long, value_name = "N", default_value_t = 30)]
        days: u32,
        /// Say what would go, and remove nothing
        #[arg(long)]
        dry_run: bool,
        #[command(flatten)]
        fleet: FleetArgs,
    },
}

pub fn run(args: &RunsArgs, context: &Context) -> Result {
    match &args.action {
        None => list(context, false),
        Some(Action::List { all, .. }) => list(context, *all),
        Some(Action::Stats) => stats(context)?,
        Some(Action::Clean { days, dry_run, fleet }) => clean(context, *days, *dry_run, fleet)?,
    }
    Ok(Code::Passed)
}

fn list(context: &Context, all: bool) {
    let store = context.store();
    let mut runs = store.list();
    let total = runs.size_hint().0;
    let shown = runs.by_ref().take(if all || context.shared.json { total } else { SHOWN });
    let readable =
        shown.filter_map(|run| run.map_err(|error| terminal::note(&format!("warning: {error}"))).ok());
    if context.shared.json {
        return terminal::json(&readable.collect::<Vec<_>>());
    }
    if total == 0 {
        return terminal::say("No runs yet. Try `proofrun demo`.");
    }
    let width = terminal::style(&std::io::stdout(), &context.env).width.unwrap_or(usize::MAX);
    let print = |[id, state, build, cost, time, title]: [String; 6]| {
        let line = format!("{id:21}  {state:18}  {build:13}  {cost:14}  {time:6}  {title}");
        terminal::say(&line.chars().take(width).collect::<String>());
    };
    print(["RUN", "STATE", "BUILD", "COST", "TIME", "TITLE"].map(String::from));
    readable.for_each(|run| print(row(&run)));
    if !all && total > SHOWN {
        terminal::say(&format!("and {} older; `proofrun runs list --all` lists them", total - SHOWN));
    }
}

fn row(run: &RunSummary) -> [String; 6] {
    let build = run.build_answer.map_or("-".into(), |answer| name_of(&answer));
    let title = run.title.lines().next().unwrap_or_default().chars().take(80).collect();
    [run.id.clone(), standing(run), build, cost(run), elapsed(run.time()), title]
}

fn stats(context: &Context) -> Result<()> {
    let counts = question::counts(context)?;
    if context.shared.json {
        terminal::json(&counts);
    } else {
        terminal::say("Launches, by how the build question was answered:");
        counts.iter().for_each(|(answer, n)| terminal::say(&format!("  {answer:14} {n}")));
    }
    Ok(())
}

fn clean(context: &Context, days: u32, dry_run: bool, fleet: &FleetArgs) -> Result<()> {
    let age = Duration::from_secs(u64::from(days) * 86_400);
    let swept = match &fleet.address {
        Some(address) => clean::sweep(&mut Link::open(context, address)?, age, dry_run, context)?,
        None => proofrun_engine::sweep(&context.store(), age, dry_run)?,
    };
    if context.shared.json {
        terminal::object(
            serde_json::json!({"removed": swept.removed, "kept": swept.kept, "caches": swept.caches}),
        );
        return Ok(());
    }
    swept.kept.iter().for_each(|kept| terminal::say(&format!("Kept {}: {}", kept.id, kept.reason)));
    let (runs, caches) = (count(swept.removed.len(), "run"), count(swept.caches, "cache"));
    let verb = if dry_run { "Would remove" } else { "Removed" };
    let rest = if fleet.address.is_some() {
        " from the fleet and from origin".into()
    } else {
        format!(", and {caches}")
    };
    terminal::say(&format!("{verb} {runs} older than {}{rest}.", count(days as usize, "day")));
    Ok(())
}
