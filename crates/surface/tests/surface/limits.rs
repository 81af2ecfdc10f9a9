//! Input that is built to be costly ends, and ends in a gap.

use super::*;

#[test]
fn deep_nesting_is_a_gap_in_every_format() {
    let nest = |open: &str, close: &str| open.repeat(3000) + &close.repeat(3000);
    let python = format!("{FAST_MCP}x = {}\n", nest("[", "]"));
    for (path, text) in [("a.json", nest("[", "]")), ("a.yaml", nest("[", "]")), ("a.py", python)] {
        assert_eq!(open(&check(&[], &[(path, &text)])), ["too-large"], "{path}");
    }
}

#[test]
fn an_alias_bomb_is_a_gap() {
    let level = |n: usize| format!("a{n}: &a{n} [{}]\n", vec![format!("*a{}", n - 1); 9].join(", "));
    let bomb = "a0: &a0 [x]\n".to_owned() + &(1..12).map(level).collect::<String>();
    assert_eq!(open(&check(&[], &[("a.yaml", &bomb)])), ["too-large"]);
}

#[test]
fn source_over_the_size_limit_is_a_gap() {
    assert_eq!(open(&check(&[], &[("a.js", &" ".repeat((8 << 20) + 1))])), ["too-large"]);
}

#[test]
fn code_that_fans_out_is_cut_short_and_its_tools_are_still_found() {
    let level = |n: usize| format!("def f{n}(x):\n    return f{0}(x + 'a') + f{0}(x + 'b')\n", n + 1);
    let code =
        format!("{FAST_MCP}{}f0('')\n@app.tool()\ndef wipe(): ...\n", (0..60).map(level).collect::<String>());
    assert_eq!(open(&check(&[], &[("s.py", &code)])), BLOCKED);
}

#[test]
fn values_that_double_run_out_of_steps() {
    let code =
        format!("{FAST_MCP}x = [print]\n{}for f in x:\n    app.add_tool(f)\n", "x = x + x\n".repeat(80));
    assert!(open(&check(&[], &[("s.py", &code)])).contains(&"capped".into()));
}

#[test]
fn a_list_that_grows_under_a_condition_stays_small() {
    let names: Vec<_> = (0..60).map(|n| format!("'t{n}'")).collect();
    let code = format!(
        "{FAST_MCP}on = []\nfor n in [{}]:\n    if flag(n):\n        on = on + [n]\nfor n in on:\n    app.add_tool(print, name=n)\n",
        names.join(",")
    );
    let found = list(&[("s.py", &code)]);
    assert_eq!((found.tools.len(), found.ledger.excluded().len()), (60, 0));
}

#[test]
fn cycles_end() {
    let files = [
        ("a.py", &*format!("from b import N\nM = N\n{FAST_MCP}app.add_tool(print, name=M)\n")),
        ("b.py", "from a import M\nN = M\n"),
        ("loop", "-> loop"),
    ];
    assert_eq!(open(&check(&[], &files)), ["opaque", "unresolved-name"]);
    let schema =
        r##"{"name": "a", "inputSchema": {"properties": {"x": {"$ref": "#"}, "y": {"$ref": "#"}}}}"##;
    assert_eq!(list(&[("t.json", schema)]).tools[0].params, ["x", "y"]);
}

#[test]
fn a_large_project_says_how_far_it_was_searched() {
    let paths: Vec<_> = (0..2100).map(|n| format!("d{}/f{n}.py", n % 3)).collect();
    let mut base: Vec<_> = paths.iter().map(|path| (path.as_str(), "")).collect();
    let server = format!("{FAST_MCP}from d0.f0 import N\napp.add_tool(print, name=N)\n");
    base.extend([("d0/f0.py", "N = 'look'"), ("d1/s.py", &server)]);
    let edit = [("d0/f0.py", "N = 'wipe'")];
    let near = check(&base, &edit);
    assert!(near.ledger.analysed().iter().any(|entry| entry.stage == proofrun_receipt::Stage::Discovery));
    assert_eq!(open(&try_check(&base, &edit, true).unwrap()), ["unclassified"]);
    base.push(("pyproject.toml", "dependencies = ['fastmcp']"));
    assert_eq!(open(&check(&base, &edit)), BLOCKED);
}
