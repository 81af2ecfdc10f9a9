//! Any file is a graph or has a fault, and an accepted plan holds no command. Text after a form feed
//! is the content of every fragment.

#![no_main]

use std::path::Path;

use proofrun_graph::{Ceiling, Edges, backlog, load, parse_plan};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut files = bytes.splitn(2, |byte| *byte == 0x0c);
    let (graph, fragment) = (files.next().unwrap_or_default(), files.next().unwrap_or_default());
    let loaded = load(
        Path::new("g"),
        &|path, _| Ok(if path == "g" { graph } else { fragment }.to_vec()),
        &["command"],
    );
    match loaded.graph {
        Some(graph) => assert_eq!(Edges::of(&graph.nodes).waves().concat().len(), graph.nodes.len()),
        None => assert!(!loaded.diagnostics.is_empty()),
    }
    for goals in
        ["b.md", "b.yaml"].iter().flat_map(|name| backlog::read(name.as_ref(), &|_, _| Ok(bytes.to_vec())))
    {
        assert!(
            goals.iter().all(|goal| !goal.text.is_empty() && goal.after.iter().all(|at| *at < goals.len()))
        );
    }
    let text = String::from_utf8_lossy(bytes);
    for step in parse_plan(&text, &Ceiling::default()).unwrap_or_default() {
        assert!(step.commands().next().is_none() && step.agent().is_some_and(|agent| agent.confined));
    }
});
