//! Mutants of JavaScript and TypeScript. A wrong value is cast to `never`, so no inferred type changes.

use tree_sitter::Node;

use super::planting::first;
use super::syntax::FUNCTIONS;
use crate::code::{Code, Edit, Item, among, inside, is_bare_string, pattern, statements};
use crate::mutation::{CALL, Fault, Mutation, Place, Wrap, enclosing, is_logging, takes_no_logic};
use crate::paths::extension;

pub static MUTATION: Mutation = Mutation {
    // A declaration is hoisted, so it serves a function that a circular import calls early.
    declare: |code, wire, _, _| {
        let (name, [path, switch], text) = (&wire.name, wire.literals(), include_str!("hooks/probe.cjs"));
        let declared = format!(
            "\n;function {name}(number) {{\n{text}\ntry {{ return ({name}['own'] = {name}['own'] || \
             probe({path}, {switch}))(number); }} catch (_) {{ return false; }} }}\n"
        );
        vec![first(code, &format!("{name}(-1);")), Edit::insert(code.text.len(), declared)]
    },
    enter: |_, function| Some(entry(function.body)),
    apply,
    catch_all: |code, node| tried(node).or_else(|| caught(code, node)),
    errors: r"(?m)([\w./-]+\.[cm]?[jt]sx?)[:(](\d+)(?:[:,]\d+\)?(?::| -) (?:ERROR|error)|\n.*\n *\^+\n\nSyntaxError)",
    at_top: true,
    is_build_script: |_, _| false,
    is_arid,
    fixed: "formal_parameters enum_declaration string regex object_pattern array_pattern class_heritage",
    condition: |node| {
        let condition = node.child_by_field_name("condition");
        match node.kind() {
            "if_statement" | "while_statement" => statements(condition?).first().copied(),
            "ternary_expression" => condition,
            "switch_case" => node.child_by_field_name("value"),
            _ => None,
        }
    },
    can_drop: |code, &Item { node, parent, .. }| {
        let inner = node.named_child(0).unwrap_or(node);
        let is_inside = enclosing(node, &FUNCTIONS.join(" ")).is_some();
        among("statement_block switch_case switch_default", parent.kind())
            && match (node.kind(), inner.kind()) {
                ("throw_statement" | "break_statement" | "continue_statement", _) => true,
                ("return_statement", _) => inner == node,
                ("expression_statement", "call_expression") => code.field(inner, "function") != "super",
                ("expression_statement", kind) => is_inside && among(EFFECTS, kind),
                (_, _) => false,
            }
    },
    binary: "binary_expression",
    holders: "return_statement variable_declarator assignment_expression augmented_assignment_expression arguments \
        binary_expression subscript_expression array pair ternary_expression yield_expression arrow_function",
    words: ["false", "true", "undefined"],
};

const EFFECTS: &str = "await_expression assignment_expression augmented_assignment_expression update_expression \
    yield_expression unary_expression";

fn is_arid(code: &Code, &Item { node, parent, .. }: &Item) -> bool {
    let types = "type_annotation type_arguments type_parameters interface_declaration type_alias_declaration \
        ambient_declaration import_statement accessibility_modifier type_predicate_annotation function_signature";
    let is_cast = among("as_expression satisfies_expression non_null_expression", parent.kind());
    match node.kind() {
        _ if is_cast => parent.child(0) != Some(node),
        "arguments" => {
            let callee = code.field(parent, "function").to_owned() + code.field(parent, "constructor");
            takes_no_logic(&callee) || among("require import require.resolve Symbol", &callee)
        }
        "expression_statement" => {
            let callee = node.named_child(0).map_or("", |inner| code.field(inner, "function"));
            // What a program prints may be its result.
            is_bare_string(node)
                || is_logging(callee) && callee != "console.log"
                || pattern!(r"^(assert|invariant)\b").is_match(callee)
        }
        kind => among(types, kind),
    }
}

/// Makes `statement` the first of `body`, if that is a block.
fn opening(body: Node, statement: &str) -> Option<Wrap> {
    let directive = statements(body).into_iter().take_while(|node| is_bare_string(*node)).last();
    let start = directive.map_or(body.start_byte() + 1, |it| it.end_byte());
    let wrap = Wrap { range: start..body.end_byte(), before: format!(";{statement}"), after: String::new() };
    (body.kind() == "statement_block").then_some(wrap)
}

fn entry(body: Node) -> Wrap {
    opening(body, &format!("{CALL};")).unwrap_or(Wrap::around(body, format!("({CALL}, "), ")"))
}

/// A plain value of the function's type.
fn plain(code: &Code, function: Node) -> &'static str {
    let kind = code.field(function, "return_type").trim_start_matches([':', ' ']);
    match kind.strip_prefix("Promise<").and_then(|it| it.strip_suffix('>')).unwrap_or(kind) {
        "number" => "0",
        "string" => "''",
        "boolean" => "false",
        kind if pattern!(r"^[\w.]+\[\]$|^Array<").is_match(kind) => "[]",
        _ => "undefined",
    }
}

fn apply(&Place { path, code, node }: &Place, fault: Fault) -> Option<(Wrap, String)> {
    let never = if among("ts tsx mts cts", &extension(path)) { " as never" } else { "" };
    let choice = |node: Node, text: &str| Wrap::around(node, format!("({CALL} ? ({text}){never} : ("), "))");
    let leave = |function| format!("if ({CALL}) return {}{never};", plain(code, function));
    let statement = enclosing(node, "expression_statement");
    // After a line without a semicolon, a bracket would read as a call.
    if statement.is_some_and(|it| it.start_byte() == node.start_byte()) {
        return None;
    }
    Some(match fault {
        Fault::Gut => {
            let (body, value) = (node.child_by_field_name("body")?, plain(code, node));
            let is_special = code.field(node, "name") == "constructor" || code.of(node).starts_with("set ");
            let leave = if is_special { format!("if ({CALL}) return;") } else { leave(node) };
            let wrap = opening(body, &leave).unwrap_or_else(|| choice(body, value));
            (!(is_special && code.of(body).contains("super("))).then(|| (wrap, format!("return {value}")))?
        }
        Fault::Fix(_) if node.parent().is_some_and(|it| it.kind() == "switch_case") => {
            (choice(node, "Symbol()"), "Symbol()".into())
        }
        Fault::Fix(true) => (Wrap::around(node, "((", format!(") || {CALL})")), "true".into()),
        Fault::Fix(false) => (Wrap::around(node, "((", format!(") && !{CALL})")), "false".into()),
        Fault::Force(value) => (choice(node, &value.to_string()), value.to_string()),
        Fault::Swap(text) => (choice(node, text), text.into()),
        Fault::Drop => (Wrap::around(node, format!("if (!{CALL}) "), ""), "{}".into()),
        Fault::Blank => {
            let function = enclosing(node, &FUNCTIONS.join(" "))?;
            let wrap = Wrap::around(node, format!("{{ {} ", leave(function)), " }");
            (wrap, format!("return {}", plain(code, function)))
        }
    })
}

/// A promise's `.catch`. Only `await` tells it from another method of that name.
fn caught(code: &Code, node: Node) -> Option<(Wrap, Vec<Wrap>)> {
    let callee = node.child_by_field_name("function").filter(|it| code.field(*it, "property") == "catch")?;
    let handler = node.child_by_field_name("arguments")?.named_child(0)?.child_by_field_name("body")?;
    let passes_on = pattern!(r"\b(throw|reject|exit)\b").is_match(code.of(handler));
    let end = Wrap::around(callee.child_by_field_name("object")?, "", format!(".then((it) => ({CALL}, it))"));
    (node.parent()?.kind() == "await_expression" && !passes_on).then(|| (entry(handler), vec![end]))
}

fn tried(node: Node) -> Option<(Wrap, Vec<Wrap>)> {
    let body = node.child_by_field_name("body")?;
    let handler = node.child_by_field_name("handler")?.child_by_field_name("body")?;
    let own = |block| inside(block, |node| !FUNCTIONS.contains(&node.kind()));
    let has = |block, kinds| own(block).iter().any(|item| among(kinds, item.node.kind()));
    if has(handler, "throw_statement") || has(body, "break_statement continue_statement yield_expression") {
        return None;
    }
    let inner = body.start_byte()..body.end_byte() - 1;
    let mut ends = vec![Wrap { range: inner, before: String::new(), after: format!(";{CALL};") }];
    for Item { node, .. } in own(body).into_iter().filter(|item| item.node.kind() == "return_statement") {
        ends.push(match statements(node).first() {
            Some(value) => Wrap::around(*value, " [(", format!("), void {CALL}][0]")),
            None => Wrap::around(node, format!("{{ {CALL}; "), " }"),
        });
    }
    Some((opening(handler, &format!("{CALL};"))?, ends))
}
