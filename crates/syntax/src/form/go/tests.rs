use super::*;
use crate::Language;
use crate::form::MAX_NESTING;

const SAMPLE: &str = r#"package é

import (m "a/b"; . `c`)

type (
    Set[T comparable] map[T]struct{}
    Row struct { *m.Base; List[int]; A, B [2]int `json:"a"`; f func(int) (a, b error) }
)

const a, b = iota << 1e+3, '\''

func (r *Row) Each(a, b int, rest ...m.T) <-chan []int {
outer:
    for i := 0; i < len(rest[1:]); i++ { /* } */
        switch v := any(r).(type) {
        case []int, nil:
            continue outer
        default:
        }
    }
    for _, row := range []Row{{A: [...]int{1, 2}}} {
        if x := (Row{}); x.f == nil { a &^= 1 } else if ok { go func() {}() }
    }
    select { case c <- Map[int, string](rest...): case v, ok := <-c: }
    return make(chan []int, 1)
}
"#;

fn mentions(module: &Module, name: &str) -> bool {
    module.outlines.iter().flat_map(|outline| &outline.mentions).any(|mention| &**mention == name)
}

#[test]
fn valid_go_has_no_damage() {
    assert!(!Language::Go.parse(SAMPLE).unwrap().root_node().has_error());
    let module = module(SAMPLE);
    assert!(module.damaged.is_empty(), "{:?}", module.damaged);
    assert_eq!((module.declarations.len(), module.outlines.len()), (4, 2));
}

#[test]
fn a_lost_bracket_is_always_damage() {
    let (tokens, _) = tokens::read(SAMPLE);
    for token in tokens.iter().filter(|token| matches!(token.text, "(" | ")" | "[" | "]" | "{" | "}")) {
        let broken = format!("{} {}", &SAMPLE[..token.offset], &SAMPLE[token.offset + 1..]);
        assert!(!module(&broken).damaged.is_empty(), "{broken}");
    }
}

#[test]
fn an_error_condemns_one_declaration_and_loses_no_call() {
    let module = module("package a\nfunc f() {\n x := := 1\n inside()\nfunc g() { after() }\n");
    let [damage] = &module.damaged[..] else { panic!("{:?}", module.damaged) };
    assert_eq!((damage.line, damage.statement.contains("after")), (3, false));
    assert!(mentions(&module, "inside") && mentions(&module, "after"));
}

#[test]
fn every_kind_of_nesting_is_bounded() {
    for (start, step) in [
        ("var a = ", "("),
        ("var a = ", "!"),
        ("var a = b", ".c"),
        ("var a = b", "+c"),
        ("var a ", "[]"),
        ("var a = T", "{"),
        ("func f() ", "{"),
    ] {
        let source = start.to_owned() + &step.repeat(4 * MAX_NESTING);
        let deep = std::thread::Builder::new().stack_size(64 << 20).spawn(move || module(&source).damaged);
        assert!(deep.unwrap().join().unwrap().iter().any(|damage| damage.too_deep), "{step}");
    }
}

#[test]
fn a_handler_is_passed_over_unless_it_registers() {
    let handler = |body| module(&format!("var h = func(ctx context.Context) (any, error) {{\n{body}\n}}\n"));
    assert!(!mentions(&handler("log(\"}\", '}', `}`) // }"), "log"));
    assert!(mentions(&handler("s.AddTool(t, h)"), "AddTool"));
    assert!(mentions(&handler("if x { log()"), "log"));
}
