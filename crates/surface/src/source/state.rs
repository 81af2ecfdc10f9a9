//! All that one evaluation keeps. The other files of this folder each give it a part of its methods.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;
use std::sync::Arc;

use foldhash::HashMap;
use proofrun_lang::Language;
use proofrun_lang::form::{Module, Name};

use super::drafts::Sites;
use super::value::{Object, Place, Scope, Value};
use crate::snapshot::Snapshot;

/// Evaluation gets this many steps, and more for each byte that it loads, so its cost is linear.
pub const FUEL: usize = 1_000_000;
pub const FUEL_PER_BYTE: usize = 4;
/// What each file and each entry point has even when the rest is spent.
pub const RESERVE: usize = 20_000;

pub struct Resolver<'s> {
    pub snapshot: &'s Snapshot<'s>,
    pub files: Vec<File>,
    pub modules: HashMap<String, Value>,
    pub located: HashMap<(usize, Name), Option<String>>,
    /// The latest instance of each class, by the class's time of birth.
    pub instances: HashMap<u64, Value>,
    pub sites: Sites,
    pub frame: Frame,
    pub branch: Branch,
    /// The function that the sweep is running with unknown arguments, as a file and an id.
    pub forced: Option<(usize, usize)>,
    /// Functions that a bound kept from being followed.
    pub skipped: BTreeMap<(usize, usize), Place>,
    /// Where the steps or the depth first ran out.
    pub cut_short: Option<Place>,
    pub clock: u64,
    pub fuel: usize,
    pub steps: usize,
    pub depth: usize,
    pub call_depth: usize,
}

/// Whether the statements that follow are reached.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Flow {
    #[default]
    Live,
    /// Only if a known condition turns out the other way.
    Unlikely,
    Returned,
}

/// The state of one call.
#[derive(Default)]
pub struct Frame {
    pub flow: Flow,
    pub unlikely: bool,
    pub returns: Vec<Value>,
    pub yields: Option<Vec<Value>>,
}

/// The branch being walked. What was born before one of its times belongs to the code around it.
#[derive(Default)]
pub struct Branch {
    pub since: u64,
    /// Zero outside unlikely code.
    pub unlikely_since: u64,
    /// The variables that the branch overwrote, and what they held.
    pub undo: Vec<(Rc<Object>, Name, Option<Value>)>,
}

/// What has happened to one function of the project.
#[derive(Default)]
pub struct Usage {
    /// The latest closure of it.
    pub closure: Value,
    pub class: Option<Value>,
    pub calls: u32,
    pub blind_calls: u32,
    pub wasted: usize,
    /// What it gave when it was last called with no data, which stands in once it is cut off.
    pub last: Option<Value>,
    pub active: u8,
}

/// A loaded source file.
pub struct File {
    pub path: String,
    pub language: &'static Language,
    pub module: Arc<Module>,
    pub scope: Rc<Scope>,
    /// By function id.
    pub usage: Vec<Usage>,
    /// The paths that its imports led to.
    pub imports: BTreeSet<String>,
}

impl<'s> Resolver<'s> {
    pub fn new(snapshot: &'s Snapshot<'s>) -> Self {
        Self {
            snapshot,
            files: Vec::new(),
            modules: HashMap::default(),
            located: HashMap::default(),
            instances: HashMap::default(),
            sites: Sites::default(),
            frame: Frame::default(),
            branch: Branch::default(),
            forced: None,
            skipped: BTreeMap::new(),
            cut_short: None,
            clock: 0,
            fuel: FUEL,
            steps: 0,
            depth: 0,
            call_depth: 0,
        }
    }

    pub fn refuel(&mut self, least: usize) {
        self.fuel = self.fuel.max(least);
    }

    /// Takes `steps` from what is left, and says whether there were enough.
    pub fn spend(&mut self, steps: usize) -> bool {
        self.fuel = self.fuel.saturating_sub(steps);
        self.steps += steps;
        if self.fuel == 0 && self.cut_short.is_none() {
            self.cut_short = Some(Place { file: self.files.len().saturating_sub(1), line: 1 });
        }
        self.fuel > 0
    }
}
