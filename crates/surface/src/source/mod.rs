//! Tools in source code.
//!
//! The project's files are lowered to one form and *evaluated abstractly*: constants, lists, loops,
//! helpers and classes take the values that they would have, and anything from outside the project
//! stays a symbol. No project code runs. When evaluation reaches a framework's registration call,
//! its arguments are the tool; when they are not known, that line is a gap.

mod builtins;
mod calls;
mod describe;
mod drafts;
mod eval;
mod flow;
mod frameworks;
mod handover;
mod modules;
mod objects;
mod shape;
mod sites;
mod state;
mod sweep;
mod texts;
mod value;

use std::collections::{BTreeMap, BTreeSet};

use proofrun_receipt::surface::Obstacle;

use crate::account::Unread;
use crate::snapshot::Snapshot;
use crate::tool::Tool;
use state::{RESERVE, Resolver};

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

/// Evaluates `roots` and what they import.
pub fn resolve(snapshot: &Snapshot, roots: &[String]) -> Resolved {
    snapshot.lower_all(roots);
    let mut resolver = Resolver::new(snapshot);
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
    let bare_server = resolver
        .sites
        .server
        .filter(|_| tools.is_empty() && unresolved.is_empty())
        .map(|at| Unread::new(&resolver.files[at.file].path, Some(at.line), Obstacle::BareServer));
    // A module and its functions refer to each other, and would otherwise never be freed.
    let imports = resolver.files.into_iter().map(|file| {
        file.scope.vars.fields.take();
        (file.path, file.imports)
    });
    Resolved { tools, unresolved, bare_server, imports: imports.collect() }
}
