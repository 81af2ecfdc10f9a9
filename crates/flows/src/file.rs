//! What `run` adds to a graph file: its inputs, a check, and worktrees for the nodes that join lanes.

use std::collections::{BTreeMap, BTreeSet};

use proofrun_graph::{Edges, Graph, Kind, Node, TokenKind, suggest, tokens};
use proofrun_receipt::{digest, list};

/// The value of every input. One that is missing is found now, not after its parents were paid for.
pub fn bind_inputs(graph: &Graph, given: &[(String, String)]) -> Result<BTreeMap<String, String>, String> {
    let defaults = graph.inputs.iter().filter_map(|(name, default)| Some((name.clone(), default.clone()?)));
    let values: BTreeMap<_, _> = defaults.chain(given.iter().cloned()).collect();
    let texts = graph.nodes.iter().flat_map(Node::templates);
    let used = texts.flat_map(|(_, text)| tokens(text)).filter(|token| token.kind == TokenKind::Inputs);
    let used: BTreeSet<_> = used.map(|token| token.name).collect();
    let known = || used.iter().copied().chain(graph.inputs.keys().map(String::as_str));
    // A name near a real one is a typo that would leave a default in force. Any other is only unused.
    for (name, _) in given.iter().filter(|(name, _)| !known().any(|known| known == name)) {
        let hint = suggest(name, known().filter(|known| !given.iter().any(|(name, _)| name == known)));
        if !hint.is_empty() {
            return Err(format!("the graph has no input `{name}`{hint}"));
        }
    }
    let missing = used.iter().filter(|name| !values.contains_key(**name));
    let flags: Vec<_> = missing.map(|name| format!("--input {name}=VALUE")).collect();
    if flags.is_empty() { Ok(values) } else { Err(format!("the graph needs {}", list(&flags, 10))) }
}

/// Ends the graph on a check that runs `--verify-cmd`, unless one of its own checks does that.
pub fn append_check(graph: &mut Graph) {
    if graph.nodes.iter().any(|node| node.kind == Kind::Check && node.verify.is_none()) {
        return;
    }
    let edges = Edges::of(&graph.nodes);
    let sinks: Vec<_> =
        graph.nodes.iter().zip(&edges.children).filter(|(_, children)| children.is_empty()).collect();
    let taken = |id: &String| graph.nodes.iter().any(|node| node.id.eq_ignore_ascii_case(id));
    let numbered = (2..).map(|n| format!("check-{n}"));
    let id = ["check".to_owned()].into_iter().chain(numbered).find(|id| !taken(id)).unwrap_or_default();
    let parents: Vec<_> = sinks.iter().map(|(node, _)| node.id.as_str()).collect();
    // A graph that works wholly in one other folder is checked there.
    let workers = graph.nodes.iter().filter(|node| !matches!(node.kind, Kind::Gate { .. }));
    let mut folders: BTreeSet<_> = workers.map(|node| node.cwd.clone()).collect();
    let cwd = folders.pop_first().flatten().filter(|_| folders.is_empty());
    graph.nodes.push(Node { cwd, ..Node::new(&id, Kind::Check, &parents) });
}

/// Gives a worktree to each node that names no folder and must see the work of lanes: one that
/// joins several, whatever follows such a join, and a check or gate after a single lane.
pub fn join_lanes(graph: &mut Graph) {
    let edges = Edges::of(&graph.nodes);
    let mut upstream = vec![BTreeSet::<String>::new(); graph.nodes.len()];
    let mut joins = BTreeSet::new();
    for at in edges.waves().into_iter().flatten() {
        let lanes: BTreeSet<_> =
            edges.parents[at].iter().flat_map(|parent| upstream[*parent].clone()).collect();
        let node = &mut graph.nodes[at];
        if node.worktree.is_none() && node.cwd.is_none() {
            let judges = matches!(node.kind, Kind::Check | Kind::Gate { .. });
            node.worktree = match lanes.first() {
                _ if lanes.len() > 1 => Some(format!("join-{}", &digest(&node.id)[..6])),
                only => only.filter(|lane| judges || joins.contains(*lane)).cloned(),
            };
            joins.extend(node.worktree.clone().filter(|_| lanes.len() > 1));
        }
        upstream[at] = node.worktree.clone().map_or(lanes, |own| [own].into());
    }
}
