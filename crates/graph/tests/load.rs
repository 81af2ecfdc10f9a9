//! Graph files as people write them, and the faults that they make.

#![allow(clippy::unwrap_used)]

use std::io;
use std::path::Path;

use proofrun_graph::{Cause, Graph, Loaded, load};

fn loaded(graph: &[u8], fragments: &[(&str, &str)]) -> Loaded {
    load(
        Path::new("g.yaml"),
        &|path, _| {
            let fragment =
                fragments.iter().find(|(name, _)| path == Path::new(&format!("fragments/{name}.yaml")));
            match fragment {
                Some((name, body)) => Ok(format!("fragment: {name}\ndescription: d\n{body}").into_bytes()),
                None if path == Path::new("g.yaml") => Ok(graph.to_vec()),
                None => Err(io::ErrorKind::NotFound.into()),
            }
        },
        &["command", "other"],
    )
}

fn said(text: &str, fragments: &[(&str, &str)]) -> String {
    loaded(text.as_bytes(), fragments).diagnostics.iter().map(|fault| format!("{fault}\n")).collect()
}

fn graph(text: &str, fragments: &[(&str, &str)]) -> Graph {
    loaded(text.as_bytes(), fragments).graph.unwrap_or_else(|| panic!("{}", said(text, fragments)))
}

#[test]
fn every_error_is_reported_at_once_with_its_place() {
    let text = "nodes:\n  - id: build\n    prompt: x\n    depends-on: []\n    timeout: 30\n  - {id: b, run: x, depends_on: [biuld]}\n";
    assert_eq!(
        said(text, &[]),
        "g.yaml:4:5: error: unknown key `depends-on` in node `build`; did you mean `depends_on`?\n\
         g.yaml:5:14: error: `timeout` is wrong: `30` is not a positive duration; write it like 30s, 20m or 1h30m\n\
         g.yaml:6:21: error: node `b` depends on unknown node `biuld`; did you mean `build`?\n"
    );
}

#[test]
fn mistakes_that_would_cost_money_are_errors() {
    let looped = "{id: a, run: x}, {id: b, run: x, depends_on: [a], feedback: {rerun: a, max: 1}}";
    for (nodes, words) in [
        ("", "`nodes` is empty"),
        ("{id: a}", "needs a `prompt`"),
        ("{id: a, prompt: x}, {id: A, prompt: x}", "repeats the id"),
        ("{id: a/b, prompt: x}", "not a valid id"),
        ("{id: a, prompt: x, prompt: y}", "given twice"),
        ("{id: a, prompt: {{ inputs.x }}}", "needs quotes"),
        ("{id: a, prompt: x, budget_usd: -1}", "number of dollars"),
        ("{id: a, prompt: x, retry: {max: 1}}", "needs `on`"),
        ("{id: a, prompt: x, retry: {max: 1, on: [timout]}}", "did you mean `timeout`"),
        ("{id: a, prompt: x, verify: {command: y}}", "under `success_check`"),
        ("{id: a, prompt: x, success_check: {result_matches: '('}}", "regular expression"),
        ("{id: a, prompt: x, run: y}", "`prompt` has no meaning"),
        ("{id: a, prompt: x, cwd: y, worktree: z}", "choose one"),
        ("{id: a, prompt: x, worktree: a..b}", "worktree name"),
        ("{id: a, prompt: x, handoff: session}", "exactly one parent"),
        ("{id: a, prompt: '{{ artifacts.z }}'}", "unknown node `z`"),
        ("{id: a, prompt: '{{ feedback.a }}'}", "has no `feedback`"),
        ("{id: a, run: 'echo $(( {{ inputs.n }} ))'}", "would run"),
        ("{id: a, run: x, depends_on: [b]}, {id: b, run: x, depends_on: [a]}", "cycle: a needs b needs a"),
        ("{id: a, run: x}, {id: b, run: x, feedback: {rerun: a, max: 1}}", "not one of its ancestors"),
        (&format!("{looped}, {{id: c, run: x, depends_on: [a]}}"), "may run again"),
        (
            &format!("{looped}, {{id: c, run: x, depends_on: [b], feedback: {{rerun: b, max: 1}}}}"),
            "overlaps",
        ),
        (&format!("{looped}, {{id: c, prompt: '{{{{ feedback.b }}}}'}}"), "from outside"),
    ] {
        let text = format!("nodes: [{nodes}]");
        assert!(said(&text, &[]).contains(words), "{nodes}: {}", said(&text, &[]));
        assert!(loaded(text.as_bytes(), &[]).graph.is_none(), "{nodes}");
    }
}

#[test]
fn likely_mistakes_are_warnings() {
    for (nodes, words) in [
        ("{id: a, prompt: '{{ input.x }}'}", "not a token"),
        ("{id: a, prompt: '{{ inputs.x }}'}", "does not list"),
        ("{id: a, run: x}, {id: b, prompt: '{{ artifacts.a }}'}", "without waiting"),
        ("{id: a, prompt: Reply with exactly OK}", "exact reply"),
        ("{id: a, prompt: x, allowed_tools: [read]}", "did you mean `Read`"),
        ("{id: a, run: make || true}", "hides a failure"),
    ] {
        let text = format!("nodes: [{nodes}]");
        assert!(said(&text, &[]).contains(words), "{nodes}");
        graph(&text, &[]);
    }
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let text = "inputs: {v: 1.10, w: no, u: }\nx-base: &base {retry: {max: 1, on: [timeout]}}\nnodes:\n  - id: a # first\n    <<: *base\n    prompt: |\n      café\n      two\n";
    let clean = graph(text, &[]);
    assert_eq!(clean.nodes[0].retry.on, [Cause::Timeout]);
    assert_eq!(
        clean.inputs.values().map(Option::as_deref).collect::<Vec<_>>(),
        [None, Some("1.10"), Some("no")]
    );
    let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let utf16: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for saved in [windows.as_bytes(), &utf16] {
        assert_eq!(loaded(saved, &[]).graph.as_ref(), Some(&clean));
    }
    assert!(
        loaded(b"nodes:\n - {id: a, prompt: caf\xe9}", &[]).diagnostics[0]
            .to_string()
            .contains(":2:1: error: this is not UTF-8")
    );
}

#[test]
fn oversized_input_is_refused() {
    let levels = (1..12).map(|n| format!("x-{n}: &a{n} [{}]\n", format!("*a{},", n - 1).repeat(9)));
    assert!(
        said(&format!("x-0: &a0 {}\n{}", "x".repeat(9999), levels.collect::<String>()), &[])
            .contains("aliases expand")
    );
    assert!(said(&format!("nodes: {}{}", "[".repeat(50), "]".repeat(50)), &[]).contains("levels deep"));
}

#[test]
fn fragments_nest_and_bound_values_keep_their_meaning() {
    let fragments = [
        (
            "one",
            "substitutions: [text, tools]\nnode: {prompt: 'do {{ with.text }} {{ artifacts.a }}', allowed_tools: '{{ with.tools }}', timeout: 1m}",
        ),
        (
            "pair",
            "substitutions: [topic]\nexit: b\nnodes:\n - {id: a, prompt: x}\n - {id: b, depends_on: [a], use: one, timeout: 2m, with: {text: '{{ with.topic }}', tools: [Read]}}",
        ),
        (
            "outer",
            "substitutions: [topic]\nexit: in\nnodes: [{id: in, use: pair, with: {topic: '{{ with.topic }}'}}]",
        ),
    ];
    let graph = graph(
        "nodes:\n - {id: a, prompt: x}\n - {id: p, use: outer, depends_on: [a], worktree: w, with: {topic: '{{ artifacts.a }}'}}\n - {id: z, depends_on: [p], prompt: '{{ artifacts.p }}'}",
        &fragments,
    );
    let wiring: Vec<_> =
        graph.nodes.iter().map(|node| format!("{}<{}", node.id, node.depends_on.join(","))).collect();
    assert_eq!(wiring, ["a<", "p/in/a<a", "p/in/b<p/in/a", "z<p/in/b"]);
    let (inner, last) = (&graph.nodes[2], &graph.nodes[3]);
    assert_eq!(inner.agent().unwrap().prompt, "do {{ artifacts.a }} {{ artifacts.p/in/a }}");
    assert_eq!(inner.agent().unwrap().allowed_tools, ["Read"]);
    assert_eq!((inner.worktree.as_deref(), inner.timeout.unwrap().as_secs()), (Some("w"), 120));
    assert_eq!(last.agent().unwrap().prompt, "{{ artifacts.p/in/b }}");
}

#[test]
fn faults_in_fragments_are_located() {
    let fragments = [
        ("f", "substitutions: [topic]\nnode: {prompt: '{{ with.topic }}'}"),
        ("typo", "node: {promt: x}"),
        ("loop", "node: {use: loop}"),
        ("d1", "node: {use: d2}"),
        ("d2", "node: {use: d3}"),
        ("d3", "node: {use: typo}"),
        ("wired", "node: {prompt: x, cwd: y}"),
        ("open", "node: {prompt: '{{ with.x }}'}"),
        ("many", "exit: a\nnodes: [{id: a, prompt: x}]"),
    ];
    for (keys, words) in [
        ("use: none", "cannot read fragments/none.yaml"),
        ("use: ../x", "a fragment's name"),
        ("use: f", "needs `topic`"),
        ("use: f, with: {topics: x}", "did you mean `topic`"),
        ("use: f, prompt: x", "beside `use`"),
        ("use: typo", "fragments/typo.yaml:3:8: error: unknown key `promt`"),
        ("use: loop", "form a cycle"),
        ("use: d1", "more than 3 deep"),
        ("use: wired", "`cwd` belongs"),
        ("use: open", "listed in `substitutions`"),
        ("use: many, timeout: 1m", "cannot be set"),
        ("prompt: x, with: {a: b}", "needs a `use`"),
    ] {
        let said =
            said(&format!("nodes: [{{id: n, {keys}}}, {{id: m, run: x, depends_on: [n]}}]"), &fragments);
        assert!(said.contains(words) && !said.contains("node `m`"), "{keys}: {said}");
    }
}

#[test]
fn a_runtime_must_be_one_that_the_caller_knows() {
    let with =
        |runtime: &str| loaded(format!("nodes: [{{id: a, prompt: p, runtime: {runtime}}}]").as_bytes(), &[]);
    assert_eq!(with("other").graph.unwrap().nodes[0].agent().unwrap().runtime.as_deref(), Some("other"));
    let fault = with("othr").diagnostics[0].to_string();
    assert!(
        fault.contains("g.yaml:1:37") && fault.contains("must be one of command, other, not `othr`"),
        "{fault}"
    );
}
