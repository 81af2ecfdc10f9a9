//! Runs of the command in a copy that tell what it writes. The lab is opened only when one is needed.

use proofrun_git::{Change, Delta};
use proofrun_receipt::CommandRun;
use proofrun_receipt::node::Activity;

use crate::error::Result;
use crate::ignored::{self, Edited, Kind};
use crate::lab::Lab;
use crate::meanwhile::{beyond_caches, with_own_edits};
use crate::reading::Reading;
use crate::request::{Request, Verify};
use crate::trial::Start;
use crate::wrote::{Rehearsal, belonging};

pub struct Bench<'a> {
    request: &'a Request<'a>,
    change: &'a Change,
    reading: &'a Reading<'a>,
    verify: &'a Verify,
    lab: Option<Lab<'a>>,
    /// The latest run on the head.
    seen: Option<Rehearsal>,
}

impl<'a> Bench<'a> {
    pub fn new(
        request: &'a Request<'a>,
        change: &'a Change,
        reading: &'a Reading<'a>,
        verify: &'a Verify,
    ) -> Self {
        Self { request, change, reading, verify, lab: None, seen: None }
    }

    pub fn lab(&mut self) -> Result<&mut Lab<'a>> {
        let lab = self
            .lab
            .take()
            .map_or_else(|| Lab::open(self.request, self.change, self.reading, self.verify), Ok)?;
        Ok(self.lab.insert(lab))
    }

    fn rehearse(&mut self, paths: Vec<String>) -> Result<Rehearsal> {
        (self.request.progress)(Activity::Rehearsing(paths));
        let rehearsal = self.lab()?.rehearse(Start::Head)?;
        Ok(self.seen.insert(rehearsal).clone())
    }

    /// The working tree, which was `before` as `run` began, with the edits that the command made.
    pub fn own_edits(&mut self, before: &str, run: &CommandRun) -> Result<String> {
        with_own_edits(self.request, before, |paths| {
            let rehearsal = run.exit.map(|_| self.rehearse(paths)).transpose()?;
            Ok(rehearsal.filter(|it| it.exit == run.exit).map(|it| it.edits))
        })
    }

    /// What the command wrote that belongs in the change. Without a `disk`, it has just run in the copy.
    pub fn written(&mut self, disk: Option<&str>) -> Result<Vec<Delta>> {
        let Request { repo, head, .. } = *self.request;
        let edits = match disk {
            Some(disk) => repo.diff(head, disk)?,
            None => {
                let edits = self.lab()?.edits(head)?;
                self.seen.insert(Rehearsal { exit: Some(0), edits }).edits.clone()
            }
        };
        belonging(beyond_caches(repo, edits)?, |start, edits| match (start, &self.seen) {
            (Start::Head, Some(seen)) => Ok(seen.clone()),
            (Start::Head, None) => self.rehearse(edits.iter().map(|edit| edit.path.clone()).collect()),
            (start, _) => self.lab()?.rehearse(start),
        })
    }

    /// The ignored files that an agent was the last to write.
    pub fn ignored_edits(&self) -> Result<Vec<Edited>> {
        let Request { repo, agent_windows, cache, .. } = *self.request;
        ignored::edited(repo, agent_windows, cache.parent().unwrap_or(cache))
    }

    /// An agent that runs the tests leaves their build behind. Drops from `edited` what the command
    /// makes by itself in a copy that lacks it.
    pub fn clear_products(&mut self, edited: &mut Vec<Edited>) -> Result<()> {
        let root = self.request.repo.root();
        let open = Vec::from_iter(edited.iter().filter(|it| Kind::of(&root.join(&it.top)) == Kind::Other));
        if !open.is_empty() {
            (self.request.progress)(Activity::Rehearsing(open.iter().map(|it| it.top.clone()).collect()));
            let mut untouched = Vec::from_iter(self.ignored_edits()?.into_iter().flat_map(|it| it.files));
            untouched.sort_unstable();
            let products = self.lab()?.products(&open, &untouched)?;
            edited.retain(|it| !products.contains(&it.top));
        }
        Ok(())
    }
}
