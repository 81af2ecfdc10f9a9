//! What `batch` and `land` print at the end, and their exit code.

use std::collections::BTreeMap;
use std::io;

use proofrun_graph::Ship;
use proofrun_receipt::{Verdict, count};
use serde_json::json;

use super::row::{Row, title};
use crate::context::Context;
use crate::exit::Code;
use crate::terminal;

/// The lines for goals that fit a screen of 24, with the tally, what to do next and the prompt.
const MOST_LINES: usize = 18;

pub fn code(rows: &[Row], asked: Option<Ship>) -> Code {
    if rows.iter().any(|row| row.verdict == Some(Verdict::Failed)) {
        Code::Failed
    } else if rows.iter().all(|row| row.is_done(asked)) {
        Code::Passed
    } else {
        Code::Waiting
    }
}

/// Null if the cost of any call is unknown.
fn cost(rows: &[Row]) -> Option<f64> {
    rows.iter().try_fold(0.0, |sum, row| Some(((sum + row.spend.usd()?) * 1e9).round() / 1e9))
}

pub fn tally(rows: &[Row]) -> String {
    let mut states = BTreeMap::<_, usize>::new();
    rows.iter().for_each(|row| *states.entry((!row.has_passed(), row.state())).or_default() += 1);
    let states = Vec::from_iter(states.iter().map(|((_, state), n)| format!("{n} {state}")));
    let cost = cost(rows).map_or("unknown".into(), |usd| format!("${usd:.2}"));
    format!("{}: {}. Cost {cost}.", count(rows.len(), "goal"), states.join(", "))
}

/// `fleet` is the address of the one that has the runs.
pub fn next(rows: &[Row], asked: Option<Ship>, fleet: Option<&str>) -> String {
    let inbox =
        fleet.map_or("proofrun inbox --review".into(), |address| format!("proofrun inbox --fleet {address}"));
    let fleet = String::from_iter(fleet.map(|address| format!(" --fleet {address}")));
    let is_over = |row: &Row| row.run.is_some() && row.need.is_none();
    match rows {
        _ if let Some(detached) = rows.iter().find(|row| row.is_detached) => detached.next_action.clone(),
        [only] if !only.is_done(asked) => only.next_action.clone(),
        _ if rows.iter().all(is_over) => "Nothing is left for you.".into(),
        _ if rows.iter().all(|row| is_over(row) || row.has_passed()) && asked.is_none() => {
            format!("Land them with: proofrun land --all{fleet}")
        }
        _ if rows.iter().all(|row| row.run.is_some()) => format!("Go through the rest with: {inbox}"),
        _ => format!("Go through the rest with `{inbox}`. The same command again then starts what it can."),
    }
}

pub fn text(rows: &[Row], asked: Option<Ship>, fleet: Option<&str>, context: &Context) -> String {
    screen(rows, asked, fleet, terminal::style(&io::stdout(), &context.env).width.unwrap_or(160))
}

/// What needs a person comes first, and says why.
fn screen(rows: &[Row], asked: Option<Ship>, fleet: Option<&str>, width: usize) -> String {
    let (done, open): (Vec<_>, Vec<_>) = rows.iter().partition(|row| row.is_done(asked));
    let (mut lines, mut shown) = (Vec::new(), 0);
    for row in open.into_iter().chain(done) {
        let name = row.landed.as_ref().map(|commit| commit.chars().take(10).collect()).or(row.run.clone());
        let line =
            format!("{:11} {:21} {}", row.state(), name.as_deref().unwrap_or("-"), title(&row.goal, 200));
        let is_plain = row.is_detached || row.is_done(asked) && row.shipped != Some(Ship::Pr);
        let why = (!is_plain).then(|| format!("{:14}{}", "", title(&row.why, width.saturating_sub(15))));
        let own =
            Vec::from_iter([format!("  {}", title(&line, width.saturating_sub(3)))].into_iter().chain(why));
        if lines.len() + own.len() > MOST_LINES {
            break;
        }
        lines.extend(own);
        shown += 1;
    }
    lines.extend(
        (shown < rows.len()).then(|| format!("  and {} more, which --json lists", rows.len() - shown)),
    );
    format!("{}\n\n{}\n\n{}", tally(rows), lines.join("\n"), next(rows, asked, fleet))
}

pub fn conclude(rows: &[Row], asked: Option<Ship>, fleet: Option<&str>, context: &Context) -> Code {
    if context.shared.json {
        terminal::object(json!({"cost_usd": cost(rows), "goals": rows}));
    } else if rows.is_empty() {
        terminal::say("There is nothing to do.");
    } else {
        terminal::say(&text(rows, asked, fleet, context));
    }
    code(rows, asked)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_night_fits_one_screen_with_its_troubles_first() {
        let row = |verdict| Row {
            goal: "long ".repeat(50),
            run: Some("id".into()),
            verdict: Some(verdict),
            ..Row::default()
        };
        let mut rows = vec![row(Verdict::Passed); 99];
        assert_eq!((code(&rows, None), code(&rows, Some(Ship::Merge))), (Code::Passed, Code::Waiting));
        rows.push(row(Verdict::Failed).stopped("it gave up\nat length"));
        let text = screen(&rows, None, None, 80);
        assert!(text.lines().count() < 24 && text.lines().all(|line| line.chars().count() < 80), "{text}");
        assert!(text.starts_with("100 goals: 99 passed, 1 failed. Cost $0.00.\n\n  failed "), "{text}");
        assert!(text.contains("it gave up\n") && text.contains("and 83 more"), "{text}");
        assert_eq!(code(&rows, None), Code::Failed);
    }
}
