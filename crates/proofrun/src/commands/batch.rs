//! `proofrun batch`: one `auto` run for each goal of a backlog.

use std::path::PathBuf;
use std::sync::Arc;

use clap::Args;
use clap::builder::RangedU64ValueParser;
use proofrun_engine::Pool;
use proofrun_git::Repo;
use proofrun_graph::Ship;
use proofrun_graph::backlog::{self, Goal};
use proofrun_process::{Lock, create_private_dir, interruption, read_range};
use proofrun_receipt::{Verdict, count, digest, name_of};
use proofrun_run::{Launch, Listed};
use serde_json::json;

use super::auto::TaskArgs;
use crate::args::{FleetArgs, not_blank};
use crate::backlog::board::Rules;
use crate::backlog::night::Night;
use crate::backlog::row::Row;
use crate::backlog::{issues, known, summary};
use crate::context::Context;
use crate::exit::{Code, Result, usage};
use crate::fleet::batch::Backlog;
use crate::launch::question::Question;
use crate::launch::{self, notify, screens, shipping};
use crate::{answers, terminal};

#[derive(Args)]
pub struct BatchArgs {
    /// A list of goals, in Markdown or YAML
    #[arg(required_unless_present = "issues")]
    file: Option<PathBuf>,
    /// Take the open issues with this label as the goals, through `gh`
    #[arg(long, value_name = "LABEL", conflicts_with = "file", value_parser = not_blank)]
    issues: Option<String>,
    /// How many goals are worked on at once [default: 2]
    #[arg(long, value_name = "N", value_parser = RangedU64ValueParser::<usize>::new().range(1..=100))]
    jobs: Option<usize>,
    /// Land each goal that passes; the same as --ship merge
    #[arg(long, conflicts_with = "ship")]
    land: bool,
    /// List the goals as they were read; make no run
    #[arg(long)]
    plan_only: bool,
    /// Try the goals again that failed in an earlier batch
    #[arg(long)]
    retry_failed: bool,
    #[command(flatten)]
    fleet: FleetArgs,
    /// Submit the goals to the fleet, and do not wait for them
    #[arg(long, requires = "fleet", conflicts_with = "notify_cmd")]
    detach: bool,
    #[command(flatten)]
    task: TaskArgs,
}

pub enum Ended {
    /// With how far the goals were to be shipped.
    Rows(Vec<Row>, Option<Ship>),
    /// No goal was worked on, and that has been said.
    Early(Code),
}

pub fn run(args: BatchArgs, context: &mut Context) -> Result {
    let fleet = args.fleet.address.clone();
    Ok(match execute(args, context)? {
        Ended::Rows(rows, ship) => summary::conclude(&rows, ship, fleet.as_deref(), context),
        Ended::Early(code) => code,
    })
}

pub fn execute(mut args: BatchArgs, context: &mut Context) -> Result<Ended> {
    // A file is named from where the command was typed, which `setup` may move.
    let (name, goals) = match (&args.file, &args.issues) {
        (Some(file), _) => {
            let goals = backlog::read(file, &|path, most| read_range(&context.cwd.join(path), 0, most));
            let goals = goals.map_err(|fault| usage(fault.to_string().replacen(" error:", "", 1)))?;
            let path = context.cwd.join(file);
            (path.canonicalize().unwrap_or(path).display().to_string(), goals)
        }
        (None, label) => ("issues".to_owned(), issues::read(&String::from_iter(label.clone()), context)?),
    };
    let (jobs, ship) = (args.jobs.unwrap_or(2), args.task.ship().or(args.land.then_some(Ship::Merge)));
    let rules =
        Rules { jobs, ship, retry_failed: args.retry_failed, wait: args.task.flow.goal.agents.run.wait };
    if let Some(address) = &args.fleet.address {
        return on_fleet(&args, address, (&name, &goals), &rules, context);
    }
    answers::fill_goal(&mut args.task.flow.goal, context)?;
    args.task.flow.worktree = true;
    let notify = args.task.flow.goal.agents.run.notify_cmd.take();
    let context = &*context;
    let repo = Repo::discover(&context.cwd).map_err(usage)?;
    let repo =
        repo.ok_or_else(|| usage("each goal gets a worktree, so run `batch` inside a git repository"))?;
    let listed = Vec::from_iter(goals.iter().map(|goal| known::listed(goal, repo.common_dir(), &name)));
    if args.plan_only {
        return list(&goals, &rows(&goals, &listed, &Pool::new(1), &repo, context)?, context)
            .map(Ended::Early);
    }
    let question = Question::for_goal(context, &args.task.flow.goal)?;
    if question.record.answer.is_none() {
        return question.refuse(context, "batch").map(Ended::Early);
    }
    let commit = repo
        .resolve("HEAD^{commit}")?
        .ok_or_else(|| usage("a worktree starts from a commit; commit first"))?;
    shipping::at_launch(ship.unwrap_or(Ship::Branch), context)?;
    let launch = args.task.launch(context, "", &question)?;
    let launch = Launch { commit: Some(commit), branch: repo.branch()?, ship: None, ..launch };
    question.log(context, "batch", "refused")?;
    let host = launch::host(context, launch.commands.clone(), launch.sandbox.clone())?;

    let _only_one = take_turn(context, &format!("{} {name}", repo.common_dir().display()))?;
    let (pool, run_args) = (Arc::new(Pool::new(jobs)), &args.task.flow.goal.agents.run);
    let rows = rows(&goals, &listed, &pool, &repo, context)?;
    let known = rows.iter().filter(|row| row.run.is_some()).count();
    let known = String::from_iter((known > 0).then(|| format!(", {known} with a run already")));
    terminal::note(&format!("{}{known}; {jobs} at a time", count(goals.len(), "goal")));
    screens::billing(&launch, &context.env).iter().for_each(|line| terminal::note(line));
    terminal::note(&screens::evidence(&launch));
    let interrupted = interruption()?;
    let night = Night {
        context,
        repo: &repo,
        goals: &goals,
        listed: &listed,
        rules,
        args: run_args,
        launch,
        host,
        try_verify: question.tries_verify(),
        pool,
        interrupted: &interrupted.flag,
    };
    let rows = night.run(rows)?;
    notify.iter().for_each(|command| {
        notify::send(&night.host, command, &context.cwd, &news(&name, &rows, ship, None))
    });
    Ok(Ended::Rows(rows, ship))
}

fn on_fleet(
    args: &BatchArgs,
    address: &str,
    (name, goals): (&str, &[Goal]),
    rules: &Rules,
    context: &Context,
) -> Result<Ended> {
    if args.jobs.is_some() {
        terminal::note("warning: --jobs is each worker's to say, and is not used");
    }
    let (mut backlog, run) = (Backlog::open(context, address, name, goals)?, &args.task.flow.goal.agents.run);
    if args.plan_only {
        return list(goals, &backlog.rows, context).map(Ended::Early);
    }
    let saved = answers::at(&context.home, &context.cwd)?.and_then(|saved| saved.notify_cmd);
    backlog.submit(rules, &args.task.brief(), (run.budget_usd, args.issues.as_deref()))?;
    if args.detach {
        return Ok(Ended::Rows(backlog.detach(rules)?, rules.ship));
    }
    let rows = backlog.follow(rules)?;
    if let Some(command) = run.notify_cmd.as_ref().or(saved.as_ref()) {
        let host = launch::host(context, Default::default(), None)?;
        notify::send(&host, command, &context.cwd, &news(name, &rows, rules.ship, Some(address)));
    }
    Ok(Ended::Rows(rows, rules.ship))
}

/// A second batch of one backlog waits, and then finds the runs of the first.
fn take_turn(context: &Context, backlog: &str) -> Result<Lock> {
    let file = context.home.join("turns").join(digest(backlog));
    create_private_dir(&context.home.join("turns"))?;
    let Some(lock) = Lock::take(&file)? else {
        terminal::note("Another batch is at work on this backlog; waiting for it");
        return Ok(Lock::wait(&file)?);
    };
    Ok(lock)
}

/// How each goal stands now. What its run has spent is counted in `pool`.
fn rows(goals: &[Goal], listed: &[Listed], pool: &Pool, repo: &Repo, context: &Context) -> Result<Vec<Row>> {
    let store = context.store();
    let row = |(goal, id): (&Goal, Option<String>)| {
        let stored = id.map(|id| store.dir(&id)).map(|dir| (dir.is_live(), dir.load()));
        let Some((live, run)) = stored else { return known::row(goal, None, repo, "HEAD") };
        let run = run?;
        pool.count(&run);
        known::warn_if_reworded(goal, &run);
        known::row(goal, Some((&run, live)), repo, "HEAD")
    };
    goals.iter().zip(known::runs(&store, listed)).map(row).collect()
}

fn list(goals: &[Goal], rows: &[Row], context: &Context) -> Result {
    let after = |goal: &Goal| Vec::from_iter(goal.after.iter().filter_map(|at| goals[*at].id.clone()));
    if context.shared.json {
        let mut shown = Vec::from_iter(rows.iter().map(|row| json!(row)));
        shown.iter_mut().zip(goals).for_each(|(row, goal)| row["after"] = after(goal).into());
        terminal::object(json!({"cost_usd": 0.0, "goals": shown}));
        return Ok(Code::Passed);
    }
    for (number, (goal, row)) in (1..).zip(goals.iter().zip(rows)) {
        let notes = [
            goal.id.as_ref().map(|id| format!("id {id}")),
            (!goal.after.is_empty()).then(|| format!("after {}", after(goal).join(", "))),
            row.run.as_ref().map(|run| format!("{} in run {run}", row.state())),
        ];
        let notes = String::from_iter(notes.iter().flatten().map(|note| format!("\n     ({note})")));
        terminal::say(&format!("{number:3}. {}{notes}", goal.text.replace('\n', "\n     ")));
    }
    terminal::say(&format!("{}. No run was made.", count(goals.len(), "goal")));
    Ok(Code::Passed)
}

/// What `--notify-cmd` is told.
fn news(name: &str, rows: &[Row], ship: Option<Ship>, fleet: Option<&str>) -> Vec<(&'static str, String)> {
    let (event, status, verdict) = match summary::code(rows, ship) {
        Code::Passed => ("ended", "finished", name_of(&Verdict::Passed)),
        Code::Failed => ("ended", "finished", name_of(&Verdict::Failed)),
        Code::Waiting | Code::Refused | Code::Usage | Code::Broken => ("waiting", "paused", String::new()),
    };
    vec![
        ("PROOFRUN_EVENT", event.into()),
        ("PROOFRUN_TITLE", name.into()),
        ("PROOFRUN_STATUS", status.into()),
        ("PROOFRUN_VERDICT", verdict),
        ("PROOFRUN_HEADLINE", summary::tally(rows)),
        ("PROOFRUN_NEXT_ACTION", summary::next(rows, ship, fleet)),
    ]
}
