//! `inbox --review`: each run with its change and its evidence, and one key for what to do with it.

use std::io::{self, IsTerminal};

use console::{Key, Term};
use proofrun_engine::{Leg, RunDir, patch};
use proofrun_git::Shape;
use proofrun_graph::Ship;
use proofrun_receipt::{Need, WaitKind, count, name_of};
use proofrun_report::{plain, receipt_of};
use proofrun_run::{Answer, Rejection, Run};

use crate::args::RunArgs;
use crate::backlog::item::Item;
use crate::backlog::row::title;
use crate::commands::{amend, land, resume};
use crate::context::Context;
use crate::exit::{Code, Result, usage};
use crate::terminal;

/// How much of a change is shown unasked.
const MOST_LINES: usize = 200;

#[derive(Clone, Copy, PartialEq)]
enum Act {
    Approve,
    Reject,
    Land,
    Amend,
    GoOn,
    View,
    Dismiss,
    Skip,
    Quit,
}

/// The keys that mean something for this run.
fn keys(run: &Run, need: Need) -> Vec<(char, &'static str, Act)> {
    let asks = matches!(need, Need::Review | Need::Gate | Need::Checkpoint);
    let all = [
        (asks, 'a', if need == Need::Checkpoint { "answer" } else { "approve" }, Act::Approve),
        (asks, 'r', "reject", Act::Reject),
        (
            run.is_left_to_land(),
            'l',
            if run.way() == Ship::Pr { "land by pull request" } else { "land" },
            Act::Land,
        ),
        (run.may_amend(), 'm', "amend", Act::Amend),
        (
            !asks && need != Need::Land,
            'c',
            if need == Need::Failed { "try again" } else { "continue" },
            Act::GoOn,
        ),
        (true, 'v', "whole diff", Act::View),
        (true, 'd', "dismiss", Act::Dismiss),
        (true, 's', "skip", Act::Skip),
        (true, 'q', "quit", Act::Quit),
    ];
    all.into_iter().filter(|(applies, ..)| *applies).map(|(_, key, name, act)| (key, name, act)).collect()
}

pub fn run(items: &[Item], context: &Context) -> Result {
    if context.shared.json || !io::stdin().is_terminal() || !io::stdout().is_terminal() {
        return Err(usage("--review needs a terminal; `proofrun inbox` lists the command for each run"));
    }
    let dirs = Vec::from_iter(items.iter().map(|item| context.store().dir(&item.run)));
    for (number, dir) in (1..).zip(&dirs) {
        if !step_through(dir, &format!("{number} of {}", dirs.len()), context)? {
            break;
        }
    }
    let left =
        dirs.iter().filter(|dir| dir.load().is_ok_and(|run| Item::of(&run, dir.is_live()).is_some())).count();
    terminal::say(&if left == 0 {
        "\nNothing needs you.".into()
    } else {
        format!("\n{} left in the inbox.", count(left, "run"))
    });
    Ok(Code::Passed)
}

/// Stays with one run until it needs nothing more or is skipped. Says whether to go on to the next.
fn step_through(dir: &RunDir, position: &str, context: &Context) -> Result<bool> {
    let mut shown = None;
    loop {
        let run = dir.load()?;
        let Some(item) = Item::of(&run, dir.is_live()) else { return Ok(true) };
        let mut receipt = receipt_of(run.account(dir.is_live()));
        // No key acts on a change that has not been shown.
        if shown.as_ref() != Some(&receipt.checked.change) {
            terminal::say(&format!(
                "\n── {position}, {}: {} ({})\n",
                name_of(&item.needs),
                title(&item.title, 100),
                item.repository
            ));
            show_change(dir, &run, MOST_LINES);
            receipt.next_action.clear();
            context.conclude(&receipt);
            shown = Some(receipt.checked.change);
        } else {
            terminal::say(&receipt.headline);
        }
        let done = match choose(&keys(&run, item.needs))? {
            Act::Skip => return Ok(true),
            Act::Quit => return Ok(false),
            act => carry_out(act, dir, &run, context),
        };
        done.unwrap_or_else(|failure| terminal::note(&format!("error: {}", failure.message)));
    }
}

fn show_change(dir: &RunDir, run: &Run, most: usize) {
    let text = patch(dir, run, Shape::Readable).map_or_else(
        |error| format!("The change cannot be shown: {error}"),
        |patch| plain(&String::from_utf8_lossy(&patch)),
    );
    text.lines().take(most).for_each(terminal::say);
    let more = text.lines().count().saturating_sub(most);
    terminal::say(&String::from_iter(
        (more > 0).then(|| format!("… and {} more, which v shows\n", count(more, "line"))),
    ));
}

fn choose(keys: &[(char, &str, Act)]) -> Result<Act> {
    terminal::say(&format!(
        "\n{}",
        Vec::from_iter(keys.iter().map(|(key, name, _)| format!("[{key}] {name}"))).join("  ")
    ));
    loop {
        let typed = match Term::stdout().read_key_raw()? {
            Key::CtrlC | Key::Char('\x04') => 'q',
            Key::Char(typed) => typed.to_ascii_lowercase(),
            _ => continue,
        };
        if let Some((_, name, act)) = keys.iter().find(|(key, ..)| *key == typed) {
            terminal::say(&format!("> {name}"));
            return Ok(*act);
        }
    }
}

/// `None` if nothing is typed.
fn note(question: &str) -> Result<Option<String>> {
    terminal::say(question);
    Ok(io::stdin()
        .lines()
        .next()
        .transpose()?
        .map(|line| line.trim().to_owned())
        .filter(|line| !line.is_empty()))
}

fn carry_out(act: Act, dir: &RunDir, run: &Run, context: &Context) -> Result<()> {
    let args = RunArgs::untyped()?;
    let question = run.waiting().into_iter().find(|wait| wait.kind != WaitKind::Limit);
    let question = question.and_then(|wait| Some((run.asked(&wait.id)?, wait)));
    match (act, question) {
        (Act::Approve | Act::Reject, Some((asked, wait))) => {
            let needs_words = act == Act::Reject || wait.kind == WaitKind::Checkpoint;
            let question = match act == Act::Reject && run.rejection(&wait.id) == Rejection::Fails {
                true => "This fails the run. Your note for the record (an empty line goes back):",
                false => "Your note for the agent (an empty line goes back):",
            };
            let note = needs_words.then(|| note(question)).transpose()?;
            if note != Some(None) {
                let answer = Answer {
                    node: wait.id,
                    asked,
                    approve: act == Act::Approve,
                    note: note.flatten(),
                    actor: context.actor(),
                };
                resume::go_on(dir, &args, Leg { answer: Some(answer), ..args.leg() }, context)?;
            }
        }
        (Act::GoOn, _) => {
            _ = resume::go_on(dir, &args, Leg { retry_failed: run.has_failure(), ..args.leg() }, context)?
        }
        (Act::Amend, _) => {
            for note in note("What should the agent do further? (An empty line goes back.)")?.iter() {
                amend::amend(dir, note, &args, context)?;
            }
        }
        (Act::Land, _) => terminal::say(&land::one(dir, run.way(), &args, context)?.why),
        (Act::View, _) => show_change(dir, run, usize::MAX),
        (Act::Dismiss, _) => _ = dismiss(dir, context)?,
        (Act::Approve | Act::Reject, None) | (Act::Skip | Act::Quit, _) => {}
    }
    Ok(())
}

/// Gives the run's id.
pub fn dismiss(dir: &RunDir, context: &Context) -> Result<String> {
    let mut held = dir.hold()?.ok_or_else(|| usage("the run is live; end it first with `proofrun stop`"))?;
    held.dismiss(context.actor())?;
    Ok(held.run.launch.id.clone())
}
