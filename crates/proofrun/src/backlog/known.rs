//! Which run each goal already has.

use std::collections::HashMap;
use std::path::Path;

use proofrun_engine::{RunDir, Store, holds_landed};
use proofrun_git::Repo;
use proofrun_graph::backlog::Goal;
use proofrun_receipt::{Actor, digest};
use proofrun_run::{Listed, Run};

use super::row::{Row, title};
use crate::context::Context;
use crate::exit::Result;
use crate::terminal;

/// How `goal` is known in the `repository`. An id means something only in its own `backlog`.
pub fn listed(goal: &Goal, repository: &Path, backlog: &str) -> Listed {
    let key = |words: String| digest(format!("{}\0{words}", repository.display()));
    Listed {
        id: goal.id.clone(),
        id_key: goal.id.as_ref().map(|id| key(format!("{backlog}\0{id}"))),
        text_key: key(goal.words()),
        after: Vec::new(),
        issue: goal.issue,
        backlog: Path::new(backlog).file_name().map(|name| name.display().to_string()),
    }
}

/// Every run, oldest first, read as it is asked for. A damaged one is named, and hides no other.
pub fn every_run(context: &Context) -> impl Iterator<Item = (RunDir, Run)> {
    let store = context.store();
    store.ids().into_iter().rev().filter_map(move |id| match store.dir(&id).load() {
        Ok(run) => Some((store.dir(&id), run)),
        Err(error) => {
            terminal::note(&format!("warning: {error}"));
            None
        }
    })
}

/// Whether `run` was made for another text of `goal`, and has not been told this one.
fn is_reworded(goal: &Goal, run: &Run) -> bool {
    let mut told = run.account(false).summary.answers.into_iter().filter_map(|answer| answer.note);
    let is_it = |text: &str| text.split_whitespace().eq(goal.text.split_whitespace());
    !is_it(&run.launch.title) && !told.any(|note| note == new_text(goal))
}

fn new_text(goal: &Goal) -> String {
    format!("The goal now reads:\n\n{}", goal.text)
}

/// The note that tells `run` of its goal's new text. An issue's text is untrusted, and a note speaks for the person.
pub fn rewording(goal: &Goal, run: &Run, context: &Context) -> Option<(String, Actor)> {
    (goal.issue.is_none() && is_reworded(goal, run)).then(|| (new_text(goal), context.actor()))
}

pub fn warn_if_reworded(goal: &Goal, run: &Run) {
    if is_reworded(goal, run) {
        let (id, name) = (&run.launch.id, title(goal.id.as_ref().unwrap_or(&goal.text), 40));
        terminal::note(&format!(
            "warning: run {id} is that of `{name}` as it read before: {}. --retry-failed tells a failed run the new \
             text; to have it done afresh, give it a new id",
            title(&run.launch.title, 60)
        ));
    }
}

/// How `goal` stands for a batch whose branch is at `tip`, given its run and whether that is live.
pub fn row(goal: &Goal, run: Option<(&Run, bool)>, repo: &Repo, tip: &str) -> Result<Row> {
    let mut row = run.map_or_else(Row::default, |(run, live)| Row::of(run, live));
    if let Some((id, commit)) = row.run.as_ref().zip(row.landed.as_ref())
        && !holds_landed(repo, tip, id, commit)?
    {
        let why = format!(
            "It landed as {commit}, which this branch lacks; bring that here, or give the goal a new id"
        );
        row = Row { landed: None, shipped: None, may_ship: false, is_astray: true, ..row }.stopped(why);
    }
    Ok(Row { id: goal.id.clone(), goal: goal.text.clone(), ..row })
}

/// The id of each goal's run, if it has one.
pub fn runs(store: &Store, goals: &[Listed]) -> Vec<Option<String>> {
    let stored = store.ids().into_iter().filter_map(|id| match store.dir(&id).launch() {
        Ok(launch) => Some((id, launch.listed.clone()?)),
        Err(error) => {
            terminal::note(&format!("warning: {error}"));
            None
        }
    });
    pair(goals, stored.collect())
}

/// By its id first. Then by its text, so that a goal may be given an id, and a file may be moved. `stored` is newest first.
pub fn pair(goals: &[Listed], stored: Vec<(String, Listed)>) -> Vec<Option<String>> {
    let mut found = vec![None; goals.len()];
    let by_id = HashMap::<_, _>::from_iter(
        goals.iter().enumerate().filter_map(|(at, it)| Some((it.id_key.as_ref()?, at))),
    );
    let mut by_text = HashMap::<_, Vec<_>>::new();
    for (run, listed) in stored {
        match listed.id_key.as_ref().and_then(|key| by_id.get(key)) {
            Some(at) => _ = found[*at].get_or_insert(run),
            None => by_text.entry(listed.text_key).or_default().push((run, listed.id)),
        }
    }
    for (goal, found) in goals.iter().zip(&mut found).filter(|(_, found)| found.is_none()) {
        let Some(alike) = by_text.get_mut(&goal.text_key) else { continue };
        // Another id is how a person asks for the same thing again.
        let same = alike.iter().position(|(_, id)| id.is_none() || goal.id.is_none() || *id == goal.id);
        *found = same.map(|at| alike.remove(at).0);
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_goal_is_known_by_its_id_and_else_by_its_text() {
        let goal = |repository: &str, file, id: &str, text: &str| {
            let goal = Goal { text: text.into(), id: (!id.is_empty()).then(|| id.into()), ..Goal::default() };
            listed(&goal, repository.as_ref(), file)
        };
        let stored = vec![
            ("1".to_owned(), goal("r", "f", "a", "one")),
            ("2".to_owned(), goal("r", "f", "", "two words")),
        ];
        for (now, wanted) in [
            (goal("r", "f", "a", "reworded"), Some("1")),
            (goal("r", "moved", "a", "one"), Some("1")),
            (goal("r", "other", "a", "another"), None),
            (goal("r", "f", "again", "one"), None),
            (goal("r", "other", "named", "two\n  words"), Some("2")),
            (goal("elsewhere", "f", "", "two words"), None),
        ] {
            assert_eq!(pair(std::slice::from_ref(&now), stored.clone())[0].as_deref(), wanted, "{now:?}");
        }
    }
}
