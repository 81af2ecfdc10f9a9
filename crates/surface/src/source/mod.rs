//! Tools in source code.
//!
//! The project's files are lowered to one form and *evaluated abstractly*: constants, lists, loops,
//! helpers and classes take the values that they would have, and anything from outside the project
//! stays a symbol. No project code runs. When evaluation reaches a framework's registration call,
//! its arguments are the tool; when they are not known, that line is a gap.

mod builtins;
mod calls;
mod describe;
mod eval;
mod flow;
mod frameworks;
mod handover;
mod modules;
mod objects;
mod shape;
mod sites;
mod sweep;
mod texts;
mod value;

use std::collections::{BTreeMap, BTreeSet, HashMap};

use proofrun_syntax::form::Name;

use crate::reading::Unread;
use crate::snapshot::Snapshot;
use crate::tool::Tool;
use value::{Place, Value};

/// Evaluation gets this many steps, and more for each byte that it loads, so its cost is linear.
const FUEL: usize = 1_000_000;
const FUEL_PER_BYTE: usize = 4;
/// What each file and each entry point has even when the rest is spent.
const RESERVE: usize = 20_000;

#[derive(Default)]
pub struct Resolved {
    pub tools: Vec<Tool>,
    /// Registrations whose tools could not be named.
    pub unresolved: Vec<Unread>,
    /// Where an MCP server is made, in a project where no tool was found.
    pub bare_server: Option<Unread>,
    /// Every file that was evaluated, with the paths that it imports.
    pub imports: BTreeMap<String, BTreeSet<String>>,
}

struct Resolver<'s> {
    snapshot: &'s Snapshot<'s>,
    files: Vec<modules::File>,
    modules: HashMap<String, Value>,
    located: HashMap<(usize, Name), Option<String>>,
    /// The latest instance of each class, by the class's time of birth.
    instances: HashMap<u64, Value>,
    sites: sites::Sites,
    frame: flow::Frame,
    branch: flow::Branch,
    /// The function that the sweep is running with unknown arguments, as a file and an id.
    forced: Option<(usize, usize)>,
    /// Functions that a bound kept from being followed.
    skipped: BTreeMap<(usize, usize), Place>,
    /// Where the steps or the depth first ran out.
    cut_short: Option<Place>,
    clock: u64,
    fuel: usize,
    steps: usize,
    depth: usize,
    call_depth: usize,
}

/// Evaluates `roots` and what they import.
pub fn resolve(snapshot: &Snapshot, roots: &[String]) -> Resolved {
    snapshot.lower_all(roots);
    let mut resolver = Resolver {
        snapshot,
        files: Vec::new(),
        modules: HashMap::new(),
        located: HashMap::new(),
        instances: HashMap::new(),
        sites: sites::Sites::default(),
        frame: flow::Frame::default(),
        branch: flow::Branch::default(),
        forced: None,
        skipped: BTreeMap::new(),
        cut_short: None,
        clock: 0,
        fuel: FUEL,
        steps: 0,
        depth: 0,
        call_depth: 0,
    };
    // A bundle may use up every step, so the largest files go last.
    let mut roots: Vec<_> = roots.iter().collect();
    roots.sort_by_cached_key(|root| snapshot.text(root).map_or(0, |text| text.len() >> 18));
    for root in roots {
        resolver.refuel(RESERVE);
        resolver.load(root);
    }
    resolver.sweep();
    resolver.list_tools();
    let (tools, unresolved) = resolver.describe();
    let bare_server = resolver.sites.server.filter(|_| tools.is_empty() && unresolved.is_empty()).map(|at| {
        let detail = "an MCP library is used here, and no tool was seen to reach it";
        Unread::new(
            &resolver.files[at.file].path,
            Some(at.line),
            proofrun_receipt::Reason::UnresolvedName,
            detail,
        )
    });
    // A module and its functions refer to each other, and would otherwise never be freed.
    let imports = resolver.files.into_iter().map(|file| {
        file.scope.vars.fields.take();
        (file.path, file.imports)
    });
    Resolved { tools, unresolved, bare_server, imports: imports.collect() }
}

impl Resolver<'_> {
    fn refuel(&mut self, least: usize) {
        self.fuel = self.fuel.max(least);
    }

    /// Takes `steps` from what is left, and says whether there were enough.
    fn spend(&mut self, steps: usize) -> bool {
        self.fuel = self.fuel.saturating_sub(steps);
        self.steps += steps;
        if self.fuel == 0 && self.cut_short.is_none() {
            self.cut_short = Some(Place { file: self.files.len().saturating_sub(1), line: 1 });
        }
        self.fuel > 0
    }
}
