//! When a run had its folders to itself, and what others did to them at other times.

use std::collections::BTreeMap;

use jiff::Timestamp;

use crate::place::Place;
use crate::state::{State, Stretch};
use crate::trees::Foreign;

type Ids = BTreeMap<Place, String>;

/// File times come from a coarser clock than the journal's.
fn is_near(time: Timestamp, [from, to]: &[Timestamp; 2]) -> bool {
    from.duration_since(time).max(time.duration_since(*to)).as_millis() < 20
}

impl State {
    /// After a kill nobody saw where the run's own edits ended, so that stretch goes on.
    pub(crate) fn open_stretch(&mut self, trees: &Ids, images: &Ids, now: Timestamp) {
        if let Some(last) = self.stretches.last() {
            let Some(left) = &last.to else { return };
            let pairs = left
                .iter()
                .filter_map(|(root, it)| Some((root.clone(), [it.clone(), trees.get(root)?.clone()])));
            self.theirs.extend(pairs.filter(|(_, [before, after])| before != after));
        }
        self.stretches.push(Stretch {
            from: trees.clone(),
            to: None,
            images: [images.clone(), Ids::new()],
            span: [now; 2],
        });
    }

    pub(crate) fn close_stretch(&mut self, trees: &Ids, images: &Ids, now: Timestamp) {
        if let Some(open) = self.stretches.last_mut().filter(|last| last.to.is_none()) {
            (open.to, open.images[1], open.span[1]) = (Some(trees.clone()), images.clone(), now);
        }
    }

    pub fn stretches(&self) -> &[Stretch] {
        &self.stretches
    }

    /// Whether `time` is inside a stretch although no step was at work: the engine was dead, or was waiting.
    pub fn was_quiet_at(&self, time: Timestamp) -> bool {
        self.stretches.iter().any(|stretch| (stretch.span[0]..stretch.span[1]).contains(&time))
            && !self.busy.iter().any(|span| is_near(time, span))
    }

    pub fn had_agent_at(&self, time: Timestamp) -> bool {
        self.agent_windows.iter().any(|span| is_near(time, span))
    }

    /// For each check of `root` during which somebody else edited files, its tree and those edits.
    pub fn foreign_edits(&self, root: &Place) -> impl Iterator<Item = (&str, &Foreign)> {
        self.foreign.iter().filter(move |(place, ..)| place == root).map(|(_, tree, edits)| (&**tree, edits))
    }

    /// The pairs of trees between which the person edited `root` since the run began, oldest first.
    pub fn persons_edits(&self, root: &Place) -> impl Iterator<Item = &[String; 2]> {
        self.theirs.iter().filter(move |(place, _)| place == root).map(|(_, pair)| pair)
    }
}
