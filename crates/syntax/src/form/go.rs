//! Go in the shared form. Pointers are the values that they point to.

use std::sync::Arc;

use super::lowering::*;
use super::*;
use crate::Node;

/// Declarations go to the package and imports to the file. The body attaches the methods, and
/// leaves in `%init` what runs once every file of the package is in place.
pub(super) fn module(l: &mut Lowering, root: Node) -> Vec<Expr> {
    let (mut body, mut reads) = (Vec::new(), Vec::new());
    for node in children(root) {
        match node.kind() {
            "import_declaration" => body.extend(specs(node).into_iter().map(|s| import(l, s))),
            "function_declaration" => {
                let function = function(l, node);
                match l.field_text(node, "name") {
                    "init" => reads.push(call(function, Vec::new(), node)),
                    name => l.declare(bind(Binding::Function, Pattern::Name(name.into()), function)),
                }
            }
            "method_declaration" => {
                let receiver = within(node, "receiver").first().map(|r| part(l, *r, "type"));
                let name = l.field_text(node, "name").into();
                body.push(store(receiver.unwrap_or(Expr::Unknown), name, function(l, node)));
            }
            "type_declaration" | "const_declaration" | "var_declaration" => {
                for (name, value) in declared(l, node) {
                    reads.push(if &*name == "_" { value.clone() } else { Expr::Name(name.clone()) });
                    l.declare(bind(Binding::Function, Pattern::Name(name), lazy(value)));
                }
            }
            _ => reads.push(expr(l, node)),
        }
    }
    body.push(define("%init".into(), lazy(Expr::Block(reads))));
    body
}

fn specs(declaration: Node) -> Vec<Node> {
    let unwrap = |node| match Node::kind(&node).ends_with("_list") {
        true => children(node),
        false => vec![node],
    };
    children(declaration).into_iter().flat_map(unwrap).collect()
}

fn import(l: &mut Lowering, spec: Node) -> Expr {
    let path = l.field_text(spec, "path").trim_matches(['"', '`']);
    let is_version = |s: &&str| s.strip_prefix('v').is_some_and(|n| n.parse::<u32>().is_ok());
    let last = path.rsplit('/').find(|segment| !is_version(segment)).unwrap_or(path);
    let package = Expr::Import(path.into());
    match l.field_text(spec, "name") {
        "." => Expr::ImportAll(Box::new(package)),
        "" => {
            let name = last.trim_start_matches("go-").trim_end_matches("-go").replace('-', "");
            define(name.into(), lazy(package))
        }
        alias => define(alias.into(), lazy(package)),
    }
}

fn declared(l: &mut Lowering, declaration: Node) -> Vec<(Name, Expr)> {
    let mut bindings = Vec::new();
    for spec in specs(declaration) {
        let mut values = within(spec, "value").into_iter();
        for name in fields(spec, "name") {
            let value = match (values.next(), field(spec, "type")) {
                (Some(value), _) => expr(l, value),
                (None, Some(kind)) if spec.kind().starts_with("type_") => named_type(l, name, kind),
                (None, Some(kind)) => zero(l, kind),
                (None, None) => Expr::Unknown,
            };
            bindings.push((l.name(name), value));
        }
    }
    bindings
}

fn zero(l: &mut Lowering, kind: Node) -> Expr {
    match kind.kind() {
        "slice_type" => Expr::List(Vec::new()),
        "map_type" => record(None, Vec::new(), kind),
        "qualified_type" => record(Some(expr(l, kind)), Vec::new(), kind),
        _ => Expr::Unknown,
    }
}

fn named_type(l: &mut Lowering, name: Node, kind: Node) -> Expr {
    if kind.kind() != "struct_type" {
        return Expr::Name("%identity".into());
    }
    let mut class = Class { name: Some(l.name(name)), line: line(name), ..Class::default() };
    for declared in first(kind).map(children).unwrap_or_default() {
        let tag = l.field_text(declared, "tag");
        let json = tag.split_once("json:\"").and_then(|(_, rest)| rest.split('"').next());
        let wire_name = json.and_then(|json| json.split(',').next()).filter(|n| !n.is_empty());
        let optional = json.is_some_and(|json| json.contains(",omit"));
        let names = fields(declared, "name");
        if names.is_empty() {
            class.bases.push(part(l, declared, "type"));
        }
        for name in names {
            let pattern = Pattern::Name(wire_name.unwrap_or(l.text(name)).into());
            let annotation = part(l, declared, "type");
            class.fields.push(param(pattern, Some(annotation), optional.then_some(Expr::Null)));
        }
    }
    Expr::Class(Arc::new(class))
}

pub(super) fn expr(l: &mut Lowering, node: Node) -> Expr {
    l.nested(node, Expr::Unknown, |l| match node.kind() {
        "identifier" | "type_identifier" | "package_identifier" => Expr::Name(l.name(node)),
        "interpreted_string_literal" => l.quoted(node),
        "raw_string_literal" => Expr::Text(l.text(node).trim_matches('`').replace('\r', "").into()),
        "int_literal" | "float_literal" => l.number(node),
        "true" => Expr::Bool(true),
        "false" => Expr::Bool(false),
        "nil" => Expr::Null,
        "selector_expression" => member(part(l, node, "operand"), l.mention(l.field_text(node, "field"))),
        "qualified_type" => member(part(l, node, "package"), l.mention(l.field_text(node, "name"))),
        "index_expression" => {
            Expr::Index(Box::new(part(l, node, "operand")), Box::new(part(l, node, "index")))
        }
        "slice_type" | "array_type" => {
            Expr::Index(Box::new(Expr::Name("list".into())), Box::new(part(l, node, "element")))
        }
        "call_expression" => invocation(l, node),
        "composite_literal" => match field(node, "body") {
            Some(body) => composite(l, field(node, "type"), body),
            None => Expr::Unknown,
        },
        "func_literal" => function(l, node),
        "unary_expression" => match (l.field_text(node, "operator"), part(l, node, "operand")) {
            ("&" | "*", value) => value,
            ("!", value) => Expr::Not(Box::new(value)),
            ("-", Expr::Number(number)) => Expr::Number(-number),
            (_, value) => opaque(vec![value]),
        },
        "binary_expression" => {
            binary(l.field_text(node, "operator"), part(l, node, "left"), part(l, node, "right"))
        }
        "slice_expression" => call(member(part(l, node, "operand"), "slice"), Vec::new(), node),
        "type_conversion_expression" | "type_assertion_expression" => part(l, node, "operand"),
        "parenthesized_expression"
        | "pointer_type"
        | "generic_type"
        | "expression_statement"
        | "type_instantiation_expression"
        | "type_elem" => inner(l, node),
        "expression_list" => match <[Expr; 1]>::try_from(all(l, node)) {
            Ok([only]) => only,
            Err(several) => Expr::List(several.into_iter().map(Item::Plain).collect()),
        },
        _ => statement(l, node),
    })
}

fn statement(l: &mut Lowering, node: Node) -> Expr {
    match node.kind() {
        "block" => Expr::Scoped(all(l, node)),
        "statement_list" => Expr::Block(all(l, node)),
        "expression_case" | "type_case" | "default_case" | "communication_case" => {
            perhaps(Expr::Scoped(all(l, node)))
        }
        "short_var_declaration" => {
            bind(Binding::Block, target(part(l, node, "left")), part(l, node, "right"))
        }
        "assignment_statement" => {
            let (left, right) = (part(l, node, "left"), part(l, node, "right"));
            let value = match l.field_text(node, "operator").trim_end_matches('=') {
                "" => right,
                operator => binary(operator, left.clone(), right),
            };
            bind(Binding::Existing, target(left), value)
        }
        "inc_statement" | "dec_statement" => bind(Binding::Existing, target(inner(l, node)), Expr::Unknown),
        "type_declaration" | "const_declaration" | "var_declaration" => {
            Expr::Block(declared(l, node).into_iter().map(|(name, v)| define(name, v)).collect())
        }
        "return_statement" => Expr::Return(Box::new(inner(l, node))),
        "if_statement" => {
            let (start, condition) = (part(l, node, "initializer"), part(l, node, "condition"));
            let (then, otherwise) = (part(l, node, "consequence"), part(l, node, "alternative"));
            Expr::Scoped(vec![start, branch(condition, then, otherwise)])
        }
        "for_statement" => match first(node).filter(|clause| clause.kind() == "range_clause") {
            Some(range) => {
                let names = within(range, "left").into_iter().map(|name| target(expr(l, name)));
                let left = Pattern::List(names.collect());
                let over = operation("%entries", vec![part(l, range, "right")], node);
                each(Binding::Block, left, over, part(l, node, "body"))
            }
            None => Expr::Scoped(all(l, node)),
        },
        _ => opaque(all(l, node)),
    }
}

fn invocation(l: &mut Lowering, node: Node) -> Expr {
    let args = within(node, "arguments");
    if let ("make", Some(kind)) = (l.field_text(node, "function"), args.first()) {
        return zero(l, *kind);
    }
    let item = |arg: Node| match arg.kind() {
        "variadic_argument" => Item::Spread(inner(l, arg)),
        _ => Item::Plain(expr(l, arg)),
    };
    let args = args.into_iter().map(item).collect();
    call(part(l, node, "function"), args, node)
}

/// A literal of type `kind`. Its elements may leave out their own type.
fn composite(l: &mut Lowering, kind: Option<Node>, body: Node) -> Expr {
    let element = kind.and_then(|kind| field(kind, "element").or_else(|| field(kind, "value")));
    let is_map = kind.is_some_and(|kind| kind.kind() == "map_type");
    let value = |l: &mut Lowering, node: Node| match first(node) {
        Some(nested) if nested.kind() == "literal_value" => {
            l.nested(nested, Expr::Unknown, |l| composite(l, element, nested))
        }
        _ => inner(l, node),
    };
    if kind.is_some_and(|kind| l.text(kind).ends_with("Tool")) {
        // The bare name would not tell a literal from a field that is only read.
        l.mention("Tool{");
    }
    let mut entries = Vec::new();
    for entry in children(body) {
        entries.push(match (entry.kind(), children(entry).as_slice()) {
            ("keyed_element", [key, it]) if is_map => Item::Keyed(inner(l, *key), value(l, *it)),
            ("keyed_element", [key, it]) => {
                Item::Keyed(Expr::Text(l.mention(l.text(*key).trim_matches('"'))), value(l, *it))
            }
            _ => Item::Plain(value(l, entry)),
        });
    }
    match kind {
        Some(_) if is_map => record(None, entries, body),
        Some(_) if element.is_some() => Expr::List(entries),
        Some(kind) if kind.kind() == "struct_type" => {
            // The rows of a table name their fields by position.
            let declared = first(kind).map(children).unwrap_or_default();
            let names = declared.into_iter().flat_map(|declared| fields(declared, "name"));
            let named = entries.into_iter().zip(names).map(|(entry, name)| match entry {
                Item::Plain(value) => Item::Keyed(Expr::Text(l.name(name)), value),
                keyed => keyed,
            });
            record(None, named.collect(), body)
        }
        _ => record(kind.map(|kind| expr(l, kind)), entries, body),
    }
}

fn function(l: &mut Lowering, node: Node) -> Expr {
    let name = field(node, "name").map(|name| l.text(name).into());
    l.function(node, name, |l, function| {
        if let Some(receiver) = within(node, "receiver").first() {
            function.receiver = Receiver::Instance(l.field_text(*receiver, "name").into());
        }
        for declared in within(node, "parameters") {
            let annotation = part(l, declared, "type");
            let names = fields(declared, "name");
            if names.is_empty() {
                function.params.push(param(Pattern::Ignore, Some(annotation.clone()), None));
            }
            for name in names {
                let mut pattern = Pattern::Name(l.name(name));
                if declared.kind() == "variadic_parameter_declaration" {
                    pattern = Pattern::Rest(Box::new(pattern));
                }
                function.params.push(param(pattern, Some(annotation.clone()), None));
            }
        }
        function.body = part(l, node, "body");
    })
}
