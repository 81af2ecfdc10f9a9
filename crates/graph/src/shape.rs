//! The rules that hold between nodes: edges, loops, sessions and what tokens may name.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use crate::{Kind, Node, TokenKind, script, suggest};

/// A graph's edges by position. Names that are unknown are left out.
#[derive(Clone, Debug, Default)]
pub struct Edges {
    pub index: HashMap<String, usize>,
    pub parents: Vec<Vec<usize>>,
    pub children: Vec<Vec<usize>>,
}

impl Edges {
    pub fn of<'a>(nodes: impl IntoIterator<Item = &'a Node> + Clone) -> Self {
        let mut index = HashMap::new();
        for (at, node) in nodes.clone().into_iter().enumerate() {
            index.entry(node.id.clone()).or_insert(at);
        }
        let known = |node: &Node| node.depends_on.iter().filter_map(|id| index.get(id).copied()).collect();
        let parents: Vec<Vec<usize>> = nodes.into_iter().map(known).collect();
        let mut children = vec![Vec::new(); parents.len()];
        for (child, parents) in parents.iter().enumerate() {
            parents.iter().for_each(|parent| children[*parent].push(child));
        }
        Self { index, parents, children }
    }

    pub fn ancestors(&self, node: usize) -> BTreeSet<usize> {
        reach(&self.parents, node, |_| true)
    }

    pub fn descendants(&self, node: usize) -> BTreeSet<usize> {
        reach(&self.children, node, |_| true)
    }

    /// The nodes on a path from `first` to `last`, both included. Empty if there is no such path.
    pub fn between(&self, first: usize, last: usize) -> BTreeSet<usize> {
        let above = reach(&self.parents, last, |node| node != first);
        if !above.contains(&first) {
            return BTreeSet::new();
        }
        let below = reach(&self.children, first, |node| above.contains(&node));
        below.intersection(&above).copied().chain([first, last]).collect()
    }

    /// The nodes in an order that they could run in, by waves. Nodes in or after a cycle are absent.
    pub fn waves(&self) -> Vec<Vec<usize>> {
        let mut unmet: Vec<_> = self.parents.iter().map(Vec::len).collect();
        let mut wave: Vec<_> = (0..unmet.len()).filter(|node| unmet[*node] == 0).collect();
        let mut waves = Vec::new();
        while !wave.is_empty() {
            let mut next = Vec::new();
            for child in wave.iter().flat_map(|node| &self.children[*node]) {
                unmet[*child] -= 1;
                next.extend((unmet[*child] == 0).then_some(*child));
            }
            next.sort_unstable();
            waves.push(std::mem::replace(&mut wave, next));
        }
        waves
    }

    fn cycle(&self) -> Option<Vec<usize>> {
        let mut stuck = vec![true; self.parents.len()];
        self.waves().into_iter().flatten().for_each(|node| stuck[node] = false);
        let mut node = stuck.iter().position(|stuck| *stuck)?;
        let (mut path, mut seen) = (Vec::new(), HashMap::new());
        while !seen.contains_key(&node) {
            seen.insert(node, path.len());
            path.push(node);
            node = *self.parents[node].iter().find(|parent| stuck[**parent])?;
        }
        path.push(node);
        Some(path.split_off(seen[&node]))
    }
}

/// What `links` lead to from `start`, going on only from nodes that `through` allows.
fn reach(links: &[Vec<usize>], start: usize, through: impl Fn(usize) -> bool) -> BTreeSet<usize> {
    let (mut found, mut todo) = (BTreeSet::new(), vec![start]);
    while let Some(node) = todo.pop() {
        todo.extend(links[node].iter().filter(|next| found.insert(**next) && through(**next)));
    }
    found
}

/// A fault of the node at a position, under one of its keys.
pub(crate) struct Fault {
    pub node: usize,
    pub key: &'static str,
    pub message: String,
}

pub(crate) struct Faults<'a> {
    pub nodes: &'a [Node],
    pub found: Vec<Fault>,
}

impl Faults<'_> {
    pub fn add(&mut self, node: usize, key: &'static str, message: impl std::fmt::Display) {
        self.found.push(Fault { node, key, message: format!("node `{}` {message}", self.nodes[node].id) });
    }
}

pub(crate) fn errors(nodes: &[Node], edges: &Edges) -> Vec<Fault> {
    let mut faults = Faults { nodes, found: Vec::new() };
    let unknown =
        |id: &str| format!("unknown node `{id}`{}", suggest(id, nodes.iter().map(|node| node.id.as_str())));
    // Each node has a folder, and some file systems ignore letter case.
    let mut folded = HashMap::new();
    for (at, node) in nodes.iter().enumerate() {
        if let Some(other) = folded.insert(node.id.to_lowercase(), &node.id) {
            faults.add(at, "id", format!("repeats the id `{other}`"));
        }
        for id in node.depends_on.iter().filter(|id| !edges.index.contains_key(*id)) {
            faults.add(at, "depends_on", format!("depends on {}", unknown(id)));
        }
        if let Some(feedback) = node.feedback.as_ref().filter(|f| !edges.index.contains_key(&f.rerun)) {
            faults.add(at, "feedback", format!("reruns {}", unknown(&feedback.rerun)));
        }
        let one_agent = matches!(edges.parents[at][..], [parent] if nodes[parent].agent().is_some());
        if node.agent().is_some_and(|agent| agent.session) && !one_agent {
            faults.add(at, "handoff", "continues a session, so it needs exactly one parent, an agent");
        }
        for (key, token) in node.tokens() {
            match (token.kind, edges.index.get(token.name).map(|named| &nodes[*named].kind)) {
                (TokenKind::Artifacts | TokenKind::Feedback, None) => {
                    faults.add(at, key, format!("names {}", unknown(token.name)));
                }
                (TokenKind::Artifacts, Some(Kind::Gate { .. } | Kind::Check)) => {
                    faults.add(at, key, format!("wants the artifact of `{}`, which leaves none", token.name));
                }
                _ => {}
            }
        }
        for error in node.commands().filter_map(|command| {
            script(command, |token| Ok(if token.kind == TokenKind::Inputs { "x" } else { "" }.into())).err()
        }) {
            faults.add(at, "run", format!("has a command in which {error}"));
        }
    }
    match edges.cycle() {
        Some(cycle) => {
            let names: Vec<_> = cycle.iter().map(|node| nodes[*node].id.as_str()).collect();
            faults.add(cycle[0], "depends_on", format!("is in a cycle: {}", names.join(" needs ")));
        }
        None => check_loops(&mut faults, edges),
    }
    faults.found
}

fn check_loops(faults: &mut Faults<'_>, edges: &Edges) {
    let nodes = faults.nodes;
    let mut bodies = BTreeMap::new();
    // The node that each loop member returns to. Loops may share nodes only if they share that.
    let mut target_of = HashMap::new();
    for (at, node) in nodes.iter().enumerate() {
        let Some(&target) = node.feedback.as_ref().and_then(|feedback| edges.index.get(&feedback.rerun))
        else {
            continue;
        };
        let body = edges.between(target, at);
        if body.is_empty() {
            faults.add(
                at,
                "feedback",
                format!("reruns `{}`, which is not one of its ancestors", nodes[target].id),
            );
        }
        if let Some(shared) =
            body.iter().find(|member| *target_of.entry(**member).or_insert(target) != target)
        {
            faults.add(
                at,
                "feedback",
                format!("has a loop that overlaps another at `{}`", nodes[*shared].id),
            );
        }
        for &member in &body {
            for &child in edges.children[member].iter().filter(|child| member != at && !body.contains(child))
            {
                let (inner, last) = (&nodes[member].id, &node.id);
                faults.add(
                    child,
                    "depends_on",
                    format!(
                        "depends on `{inner}`, which the loop of `{last}` may run again; depend on `{last}`"
                    ),
                );
            }
            let outside = edges.parents[member].iter().any(|parent| !body.contains(parent));
            if outside && nodes[member].agent().is_some_and(|agent| agent.session) {
                faults.add(member, "handoff", "is in a loop, and cannot continue a session from outside it");
            }
        }
        bodies.insert(node.id.as_str(), body);
    }
    for (at, node) in nodes.iter().enumerate() {
        for (key, token) in node.tokens() {
            let name = token.name;
            match bodies.get(name) {
                _ if token.kind != TokenKind::Feedback || !edges.index.contains_key(name) => {}
                None => {
                    faults.add(at, key, format!("quotes `feedback.{name}`, but `{name}` has no `feedback`"))
                }
                Some(_) if token.inline => {
                    faults.add(at, key, "filters a feedback token, which is always inline")
                }
                Some(body) if body.is_empty() || body.contains(&at) => {}
                Some(_) => faults.add(at, key, format!("quotes `feedback.{name}` from outside that loop")),
            }
        }
    }
}
