//! A graph file to a [`Graph`], or to every fault that it has.

use std::path::Path;

use crate::diagnostic::Place;
use crate::source::{Source, read_file};
use crate::yaml::{Data, Value};
use crate::{Diagnostic, Edges, Graph, Severity, fragments, keys, lint, read, shape};

pub struct Loaded {
    /// Present unless one of the diagnostics is an error.
    pub graph: Option<Graph>,
    /// Errors first, each kind in the order of the file.
    pub diagnostics: Vec<Diagnostic>,
}

/// `runtimes` are the names that a node's `runtime` may have.
pub fn load(path: &Path, source: Source<'_>, runtimes: &[&str]) -> Loaded {
    let mut diagnostics = Vec::new();
    let graph = match read_file(path, source, &Place::start_of(&path.to_string_lossy())) {
        Ok(file) => Some(build(file, path, source, runtimes, &mut diagnostics)),
        Err(fault) => {
            diagnostics.push(fault);
            None
        }
    };
    diagnostics.sort();
    diagnostics.dedup();
    let valid = diagnostics.iter().all(|diagnostic| diagnostic.severity != Severity::Error);
    Loaded { graph: graph.filter(|_| valid), diagnostics }
}

fn build(
    mut file: Value,
    path: &Path,
    source: Source<'_>,
    runtimes: &[&str],
    faults: &mut Vec<Diagnostic>,
) -> Graph {
    if matches!(file.data, Data::Null) {
        faults.push(file.at.error("the file is empty; a graph needs `nodes`"));
        return Graph::default();
    }
    keys::check(&file, keys::GRAPH, &["nodes"], "a graph", faults);
    let mut values = Vec::new();
    if let Some(Value { at, data: Data::List(written) }) = file.get_mut("nodes") {
        faults.extend(written.is_empty().then(|| at.error("`nodes` is empty")));
        values = fragments::splice(std::mem::take(written), path.parent().unwrap_or(path), source, faults);
    }
    faults.extend(values.iter().filter_map(|value| keys::check_runtime(value, runtimes)));
    let (nodes, values): (Vec<_>, Vec<_>) =
        values.iter().filter_map(|value| Some((read::node(value, faults)?, value))).unzip();
    let defaults = file.get("inputs").map_or(&[][..], Value::fields);
    let graph = Graph {
        name: read::text(&file, "name").unwrap_or_default(),
        concurrency: read::number(&file, "concurrency").filter(|width| *width > 0),
        continue_on_fail: read::text(&file, "on_fail").is_some_and(|choice| choice == "continue"),
        inputs: (read::texts(&file, "inputs").into_iter().map(|name| (name, None)))
            .chain(defaults.iter().map(|field| (field.key.clone(), field.value.text().map(String::from))))
            .collect(),
        nodes,
    };
    let edges = Edges::of(&graph.nodes);
    let place = |fault: &shape::Fault| values[fault.node].place_of(fault.key);
    faults.extend(shape::errors(&graph.nodes, &edges).iter().map(|fault| place(fault).error(&fault.message)));
    if faults.iter().all(|fault| fault.severity != Severity::Error) {
        faults
            .extend(lint::warnings(&graph, &edges).iter().map(|fault| place(fault).warning(&fault.message)));
    }
    graph
}
