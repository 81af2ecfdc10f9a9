//! `proofrun batch`: one `auto` run for each goal of a backlog.

use std::path::PathBuf;
use std::sync::Arc;

use clap::Args;
use clap::builder::RangedU64ValueParser;
use proofrun_engine::{Pool, holds_landed};
use proofrun_git::Repo;
use proofrun_graph::Ship;
use proofrun_graph::backlog::{self, Goal};
use proofrun_process::{Lock, create_private_dir, interruption, read_range};
use proofrun_receipt::{Verdict, count, digest, name_of};
use proofrun_run::{Launch, Listed};
use serde_json::json;

use super::auto::TaskArgs;
use crate::args::not_blank;
use crate::backlog::night::{Night, Rules};
use crate::backlog::row::{Row, title};
use crate::backlog::{issues, known, summary};
use crate::context::Context;
use crate::exit::{Code, Result, usage};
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
    /// How many goals are worked on at once
    #[arg(long, value_name = "N", default_value_t = 2, value_parser = RangedU64ValueParser::<usize>::new().range(1..=100))]
    jobs: usize,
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
    task: TaskArgs,
}

pub enum Ended {
    /// With how far the goals were to be shipped.
    Rows(Vec<Row>, Option<Ship>),
    /// No goal was worked on, and that has been said.
    Early(Code),
}

pub fn run(args: BatchArgs, context: &mut Context) -> Result {
    Ok(match execute(args, context)? {
        Ended::Rows(rows, ship) => summary::conclude(&rows, ship, context),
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
    answers::fill_goal(&mut args.task.flow.goal, context)?;
    args.task.flow.worktree = true;
    let notify = args.task.flow.goal.agents.run.notify_cmd.take();
    let (context, ship) = (&*context, args.task.ship().or(args.land.then_some(Ship::Merge)));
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
    let (pool, run_args) = (Arc::new(Pool::new(args.jobs)), &args.task.flow.goal.agents.run);
    let rows = rows(&goals, &listed, &pool, &repo, context)?;
    let known = rows.iter().filter(|row| row.run.is_some()).count();
    let known = String::from_iter((known > 0).then(|| format!(", {known} with a run already")));
    terminal::note(&format!("{}{known}; {} at a time", count(goals.len(), "goal"), args.jobs));
    screens::billing(&launch, &context.env).iter().for_each(|line| terminal::note(line));
    terminal::note(&screens::evidence(&launch));
    let interrupted = interruption()?;
    let night = Night {
        context,
        repo: &repo,
        goals: &goals,
        listed: &listed,
        rules: Rules { jobs: args.jobs, ship, retry_failed: args.retry_failed, wait: run_args.wait },
        args: run_args,
        launch,
        host,
        try_verify: question.tries_verify(),
        pool,
        interrupted: &interrupted.flag,
    };
    let rows = night.run(rows)?;
    notify
        .iter()
        .for_each(|command| notify::send(&night.host, command, &context.cwd, &news(&name, &rows, ship)));
    Ok(Ended::Rows(rows, ship))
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
        let mut row = Row::default();
        if let Some(dir) = id.map(|id| store.dir(&id)) {
            let (live, run) = (dir.is_live(), dir.load()?);
            pool.count(&run);
            row = Row::of(&run, live);
            let (id, name) = (&run.launch.id, title(goal.id.as_ref().unwrap_or(&goal.text), 40));
            if let Some(commit) = run.landed()
                && !holds_landed(repo, "HEAD", id, commit)?
            {
                let why = format!(
                    "It landed as {commit}, which this branch lacks; bring that here, or give the goal a new id"
                );
                row =
                    Row { landed: None, shipped: None, may_ship: false, is_astray: true, ..row }.stopped(why);
            }
            if known::is_reworded(goal, &run) {
                terminal::note(&format!(
                    "warning: run {id} is that of `{name}` as it read before: {}. --retry-failed tells a failed run the new \
                     text; to have it done afresh, give it a new id",
                    title(&run.launch.title, 60)
                ));
            }
        }
        Ok(Row { id: goal.id.clone(), goal: goal.text.clone(), ..row })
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
fn news(name: &str, rows: &[Row], ship: Option<Ship>) -> Vec<(&'static str, String)> {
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
        ("PROOFRUN_NEXT_ACTION", summary::next(rows, ship)),
    ]
}
