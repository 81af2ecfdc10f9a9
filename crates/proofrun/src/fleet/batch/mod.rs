//! `batch --fleet`: a backlog's goals, and what the fleet has of them already.

mod follow;
mod submit;

use std::collections::HashSet;
use std::path::Path;

use jiff::{SignedDuration, Timestamp};
use proofrun_engine::{Remote, id_at};
use proofrun_graph::backlog::{Goal, in_order};
use proofrun_run::Listed;
use proofrun_wire::{Request, Status};
use serde_json::json;

use super::link::Link;
use super::seen::{self, Seen};
use crate::backlog::known;
use crate::backlog::row::{Row, title};
use crate::context::Context;
use crate::exit::{Result, usage};
use crate::terminal;

/// Well under what Temporal takes in one message.
const LONGEST_GOAL: usize = 256 << 10;

pub struct Backlog<'a> {
    link: Link,
    context: &'a Context,
    goals: &'a [Goal],
    /// The same in every clone, if its file is in the repository.
    name: String,
    branch: String,
    is_shallow: bool,
    listed: Vec<Listed>,
    /// Each goal as the fleet has it or will have it, and how it stood before this batch.
    named: Vec<proofrun_wire::Goal>,
    before: Vec<Option<Seen>>,
    pub rows: Vec<Row>,
}

impl<'a> Backlog<'a> {
    /// Finds what the fleet has already of the goals of the backlog `name`.
    pub fn open(context: &'a Context, address: &str, name: &str, goals: &'a [Goal]) -> Result<Self> {
        if let Some(long) = goals.iter().find(|goal| goal.text.len() > LONGEST_GOAL) {
            let (start, most) = (title(&long.text, 40), LONGEST_GOAL >> 10);
            return Err(usage(format!(
                "a fleet takes goals of up to {most} KiB; put the rest of `{start}` in a file"
            )));
        }
        let mut link = Link::open(context, address)?;
        let (repo, origin) = (link.remote.repo.clone(), link.remote.name.clone());
        let branch = repo
            .branch()?
            .ok_or_else(|| usage("HEAD is detached; check out the branch that the fleet should work on"))?;
        let tip = link.remote.fetch_branch(&branch)?;
        let tip = tip.ok_or_else(|| {
            usage(format!("origin has no branch {branch}; push it first: git push origin HEAD"))
        })?;
        if repo.resolve("HEAD")?.is_some() && !repo.is_ancestor("HEAD", &tip)? {
            terminal::note(&format!(
                "The work starts from origin's {branch}, and will not see what you have not pushed"
            ));
        }
        let name = Path::new(name).strip_prefix(repo.root()).unwrap_or(name.as_ref()).display().to_string();
        let listed = Vec::from_iter(goals.iter().map(|goal| known::listed(goal, origin.as_ref(), &name)));

        let all = seen::list(&mut link)?;
        let stored = all
            .iter()
            .rev()
            .map(|it| Ok((it.goal.key.clone(), serde_json::from_value(it.goal.listed.clone())?)));
        let keys = keys(known::pair(&listed, stored.collect::<Result<_>>()?), &listed, &link.queue);
        let found: Vec<Option<Status>> = link.ask(&Request::Look(keys.clone()))?;
        let mut read = seen::read(&link, found.iter().flatten().cloned().collect(), context)?.into_iter();
        let before = Vec::from_iter(found.iter().map(|it| it.as_ref().and_then(|_| read.next())));

        let is_elsewhere = |it: &&Seen| {
            it.status.goal.branch != branch && !it.status.standing.has_landed() && !it.is_dismissed()
        };
        if let Some(proofrun_wire::Goal { title, branch: theirs, .. }) =
            before.iter().flatten().find(is_elsewhere).map(|it| &it.status.goal)
        {
            return Err(usage(format!(
                "the fleet has `{title}` for the branch {theirs}, and you are on {branch}; check that out, or give the goal a new id"
            )));
        }
        name_the_unlisted(&all, &keys, &listed, &link.address);
        let is_shallow = repo.git(["rev-parse", "--is-shallow-repository"]).text()? == "true";

        // A run is younger than those that it builds on.
        let (mut named, now) = (vec![proofrun_wire::Goal::default(); goals.len()], Timestamp::now());
        for (later, at) in (0..).zip(in_order(goals)) {
            named[at] = match &found[at] {
                Some(status) => status.goal.clone(),
                None => proofrun_wire::Goal {
                    key: keys[at].clone(),
                    run: id_at(now.checked_add(SignedDuration::from_micros(later))?),
                    branch: branch.clone(),
                    title: title(&goals[at].text, 100),
                    listed: json!(listed[at]),
                },
            };
        }
        let mut backlog =
            Self { link, context, goals, name, branch, is_shallow, listed, named, before, rows: Vec::new() };
        for (at, goal) in goals.iter().enumerate() {
            backlog.before[at]
                .iter()
                .filter_map(Seen::run)
                .for_each(|run| known::warn_if_reworded(goal, run));
            backlog.rows.push(backlog.row(at, backlog.before[at].as_ref())?);
        }
        Ok(backlog)
    }

    fn row(&self, at: usize, seen: Option<&Seen>) -> Result<Row> {
        let run = seen.and_then(|it| Some((it.run()?, it.is_live())));
        // A shallow clone cannot tell what its branch holds.
        let landed_here = run
            .and_then(|(run, _)| run.landed())
            .filter(|_| self.is_shallow && self.named[at].branch == self.branch);
        let tip = landed_here.map_or_else(|| Remote::tracking(&self.branch), String::from);
        let row = known::row(&self.goals[at], run, &self.link.remote.repo, &tip)?;
        Ok(seen.into_iter().fold(row, |row, seen| seen.row(row)))
    }

    fn keys(&self) -> Vec<String> {
        self.named.iter().map(|goal| goal.key.clone()).collect()
    }
}

/// A goal that is taken out of a backlog goes on all the same, which its author may not expect.
fn name_the_unlisted(all: &[Status], keys: &[String], listed: &[Listed], address: &str) {
    let (keys, file) = (HashSet::<&String>::from_iter(keys), json!(listed.first().map(|it| &it.backlog)));
    let mut unlisted = all
        .iter()
        .filter(|it| !it.is_settled() && it.goal.listed["backlog"] == file && !keys.contains(&it.goal.key));
    for proofrun_wire::Goal { run, title, .. } in unlisted.by_ref().take(5).map(|it| &it.goal) {
        terminal::note(&format!(
            "`{title}` is not in this backlog, and goes on; to end it: proofrun stop {run} --fleet {address}"
        ));
    }
    let more = unlisted.count();
    if more > 0 {
        terminal::note(&format!("So do {more} more"));
    }
}

/// The key of each goal: the one that it was `paired` with, or else one that every clone would choose, so that two
/// batches at once start it once.
fn keys(paired: Vec<Option<String>>, listed: &[Listed], queue: &str) -> Vec<String> {
    let mut taken = HashSet::<String>::from_iter(paired.iter().flatten().cloned());
    let key = |(paired, listed): (Option<String>, &Listed)| {
        paired.unwrap_or_else(|| {
            let mut key = format!("{queue}/goal/{}", listed.id_key.as_ref().unwrap_or(&listed.text_key));
            while !taken.insert(key.clone()) {
                key.push('+');
            }
            key
        })
    };
    paired.into_iter().zip(listed).map(key).collect()
}
