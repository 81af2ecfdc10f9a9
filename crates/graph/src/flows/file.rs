//! What `run` adds to a graph file: its inputs, a check, and worktrees for the nodes that join lanes.

use std::collections::{BTreeMap, BTreeSet};

use crate::{Edges, Graph, Kind, Node, TokenKind, When, suggest, tokens};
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

/// Ends the graph on checks that run `--verify-cmd`: one for its worktrees, merged, and one for each
/// folder, wherever no check of its own sees the work. Lanes must have been joined.
pub fn append_checks(graph: &mut Graph) {
    let (nodes, edges) = (&graph.nodes, Edges::of(&graph.nodes));
    let own = (0..nodes.len()).filter(|at| nodes[*at].kind == Kind::Check && nodes[*at].verify.is_none());
    let own: Vec<_> = own.map(|at| (&nodes[at], edges.ancestors(at))).collect();
    let seen = |at: usize, node: &Node| {
        own.iter().any(|(check, before)| {
            let merged = node.worktree.is_some() && check.worktree.is_some() && before.contains(&at);
            merged || (&check.worktree, &check.cwd) == (&node.worktree, &node.cwd)
        })
    };
    let works = |node: &Node| matches!(node.kind, Kind::Agent(_) | Kind::Command { .. });
    let unseen = nodes.iter().enumerate().filter(|(at, node)| works(node) && !seen(*at, node));
    let (in_lanes, in_place): (Vec<_>, Vec<_>) =
        unseen.map(|(_, node)| node).partition(|node| node.worktree.is_some());
    let sinks = nodes.iter().zip(&edges.children).filter(|(_, children)| children.is_empty());
    let sinks: Vec<_> = sinks.map(|(node, _)| node.id.as_str()).collect();
    let names = ["check".to_owned()].into_iter().chain((2..).map(|n| format!("check-{n}")));
    let mut names = names.filter(|id| !nodes.iter().any(|node| node.id.eq_ignore_ascii_case(id)));
    let mut check = || Node::new(&names.next().unwrap_or_default(), Kind::Check, &sinks);

    let mut checks = Vec::from_iter((!in_lanes.is_empty()).then(&mut check));
    let folders: BTreeSet<_> = in_place.iter().map(|node| node.cwd.as_deref().unwrap_or(".")).collect();
    for folder in folders {
        // Nodes often only read in one folder while the work happens in another.
        let when = if own.is_empty() && checks.is_empty() { When::ParentsPassed } else { When::Changed };
        checks.push(Node { cwd: Some(folder.into()), when, ..check() });
    }
    graph.nodes.extend(checks);
    join_lanes(graph);
}

/// The same for a command that the person did not type for this graph, which may well change nothing.
/// It checks the folder of the run, and only what has changed.
pub fn append_lenient_checks(graph: &mut Graph) {
    let own = graph.nodes.len();
    append_checks(graph);
    let (mut appended, mut has_folder) = (graph.nodes.split_off(own), false);
    appended.retain(|check| check.cwd.is_none() || !std::mem::replace(&mut has_folder, true));
    let lenient =
        |check: Node| Node { when: When::Changed, cwd: check.cwd.as_ref().map(|_| ".".into()), ..check };
    graph.nodes.extend(appended.into_iter().map(lenient));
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
