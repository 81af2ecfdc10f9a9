//! Mutants of Python. A probe is a builtin, so no module gains a name.

use tree_sitter::Node;

use super::planting::{first, first_statement};
use crate::code::{Code, Item, among, inside, is_bare_string, pattern, statements};
use crate::mutation::{CALL, Fault, Mutation, Place, Wrap, enclosing, is_logging, takes_no_logic};

pub static MUTATION: Mutation = Mutation {
    declare: |code, wire, _, _| {
        let (name, [path, switch]) = (&wire.name, wire.literals());
        let text = serde_json::Value::from(include_str!("hooks/probe.py"));
        let builtins = "__import__('builtins').__dict__";
        let made = format!("(lambda own: exec({text}, own) or own['probe']({path}, {switch}))({{}})");
        vec![first(code, &format!("'{name}' in {builtins} or {builtins}.update({name}={made})"))]
    },
    enter: |code, function| opening(code, function.body, &CALL.to_string()),
    apply,
    catch_all,
    errors: r#"File "([^"\n]+)", line (\d+)\n(?:.*\n){1,2}.*(?:Syntax|Indentation)Error"#,
    at_top: true,
    is_build_script: |_, _| false,
    is_arid,
    fixed: "string concatenated_string case_pattern parameters lambda_parameters global_statement",
    condition: |node| match node.kind() {
        "if_statement" | "elif_clause" | "while_statement" => node.child_by_field_name("condition"),
        "conditional_expression" => statements(node).get(1).copied(),
        "if_clause" => node.named_child(0),
        _ => None,
    },
    can_drop,
    binary: "binary_operator comparison_operator boolean_operator",
    holders: "return_statement assignment augmented_assignment argument_list keyword_argument binary_operator \
        comparison_operator subscript slice list tuple set pair conditional_expression yield lambda",
    words: ["False", "True", "None"],
};

fn is_arid(code: &Code, &Item { node, parent, .. }: &Item) -> bool {
    let is_excused = || {
        let rest = code.text[node.start_byte()..].lines().next();
        rest.is_some_and(|line| line.contains("pragma: no cover"))
    };
    match node.kind() {
        "type" | "assert_statement" | "type_alias_statement" | "type_parameter" => true,
        "import_statement" | "import_from_statement" | "future_import_statement" => true,
        "argument_list" => {
            let callee = code.field(parent, "function");
            parent.parent().is_some_and(|it| it.kind() == "raise_statement")
                || takes_no_logic(callee)
                || pattern!(r"\b(TypeVar|ParamSpec|NewType|getLogger)$").is_match(callee)
        }
        "if_statement" => {
            pattern!(r"TYPE_CHECKING|^__name__ ==").is_match(code.field(node, "condition")) || is_excused()
        }
        "expression_statement" => {
            let inner = node.named_child(0).unwrap_or(node);
            is_bare_string(node)
                || is_logging(code.field(inner, "function"))
                || pattern!(r"^__\w+__$").is_match(code.field(inner, "left"))
                || inner.kind() == "assignment" && inner.child_by_field_name("right").is_none()
                || code.field(inner, "type").ends_with("TypeAlias")
        }
        "except_clause" | "else_clause" | "raise_statement" => is_excused(),
        _ => false,
    }
}

fn can_drop(code: &Code, &Item { node, .. }: &Item) -> bool {
    let inner = node.named_child(0).unwrap_or(node);
    match (node.kind(), inner.kind()) {
        ("raise_statement" | "break_statement" | "continue_statement" | "delete_statement", _) => true,
        ("return_statement", _) => inner == node || code.of(inner) == "None",
        ("expression_statement", "call" | "await" | "augmented_assignment" | "yield") => true,
        // A name's first value cannot be missed without a crash, which any test would notice.
        ("expression_statement", "assignment") => match inner.child_by_field_name("left") {
            Some(left) if left.kind() == "identifier" => {
                let mut used =
                    inside(inner, |_| true).into_iter().filter(|it| it.node.kind() == "identifier");
                used.any(|it| it.node != left && code.of(it.node) == code.of(left))
                    && enclosing(node, "function_definition").is_some()
            }
            Some(left) => left.kind() == "subscript",
            None => false,
        },
        (_, _) => false,
    }
}

/// Makes `statement` the first of `block`, moving a block that shares its header's line below it.
fn opening(code: &Code, block: Node, statement: &str) -> Option<Wrap> {
    let first = first_statement(block).filter(|first| code.of(*first) != "...")?;
    let before = match code.indent(first) {
        Some(indent) => format!("{statement}\n{indent}"),
        None if statements(block)[0] == first => {
            let indent = format!("\n{} ", code.indent(block.parent()?)?);
            format!("{indent}{statement}{indent}")
        }
        None => return None,
    };
    Some(Wrap { range: first.start_byte()..block.end_byte(), before, after: String::new() })
}

/// A `return` of a plain value of the function's type.
fn plain(code: &Code, function: Node) -> String {
    let own = inside(function, |node| !among("function_definition lambda", node.kind()));
    let kind = code.field(function, "return_type").trim_matches(['"', '\'']);
    let value = match kind.split('[').next().unwrap_or(kind).rsplit('.').next().unwrap_or(kind) {
        _ if own.iter().any(|item| item.node.kind() == "yield") => return "return".into(),
        "int" => "0",
        "float" => "0.0",
        "str" => "''",
        "bytes" => "b''",
        "bool" => "False",
        "list" | "List" | "Sequence" | "Iterable" => "[]",
        "dict" | "Dict" | "Mapping" => "{}",
        "set" | "Set" => "set()",
        _ => "None",
    };
    format!("return {value}")
}

fn apply(place @ &Place { code, node, .. }: &Place, fault: Fault) -> Option<(Wrap, String)> {
    // Only a statement with a line of its own can come under an `if`.
    let indent = || code.indent(node).filter(|_| node.next_sibling().is_none_or(|next| next.kind() != ";"));
    Some(match fault {
        Fault::Gut => {
            let text = plain(code, node);
            (opening(code, node.child_by_field_name("body")?, &format!("if {CALL}: {text}"))?, text)
        }
        Fault::Fix(true) => (Wrap::around(node, "((", format!(") or {CALL})")), "True".into()),
        Fault::Fix(false) => (Wrap::around(node, "((", format!(") and not {CALL})")), "False".into()),
        Fault::Force(value) => apply(place, Fault::Swap(MUTATION.words[usize::from(value)]))?,
        Fault::Swap(text) => (Wrap::around(node, format!("(({text}) if {CALL} else ("), "))"), text.into()),
        Fault::Drop => (indent().map(|_| Wrap::around(node, format!("if not {CALL}: "), ""))?, "pass".into()),
        Fault::Blank => {
            let text = plain(code, enclosing(node, "function_definition")?);
            (Wrap::around(node, format!("if {CALL}: {text}\n{}", indent()?), ""), text)
        }
    })
}

fn catch_all(code: &Code, node: Node) -> Option<(Wrap, Vec<Wrap>)> {
    let body = node.child_by_field_name("body").filter(|_| node.kind() == "try_statement")?;
    let is_any = |it: &Node| pattern!(r"^except\s*((Base)?Exception\b[^,:]*)?:").is_match(code.of(*it));
    let handler = *statements(statements(node).into_iter().find(is_any)?).last()?;
    let own = |block| inside(block, |node| !among("function_definition lambda", node.kind()));
    let has = |block, kinds| own(block).iter().any(|item| among(kinds, item.node.kind()));
    if has(handler, "raise_statement") || has(body, "break_statement continue_statement yield") {
        return None;
    }
    let indent = code.indent(*statements(body).first()?)?;
    let mut ends = vec![Wrap::around(body, "", format!("\n{indent}{CALL}"))];
    for Item { node, .. } in own(body).into_iter().filter(|item| item.node.kind() == "return_statement") {
        ends.push(match node.named_child(0) {
            Some(value) => Wrap::around(value, "((", format!("), {CALL})[0]")),
            None => Wrap::around(node, "", format!(" {CALL} or None")),
        });
    }
    Some((opening(code, handler, &CALL.to_string())?, ends))
}
