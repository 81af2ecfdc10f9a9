//! How JavaScript and TypeScript name code, leave it unwritten, and silence their checkers.

use tree_sitter::Node;

use super::{assertions, bindings, imports};
use crate::code::{Code, Function, among, is_comment, pattern, statements};
use crate::idioms::{Called, DEFAULT, Dynamic, Idioms, Span, Suppression};
use crate::mentions::around;
use crate::paths::stem;

pub static IDIOMS: Idioms = Idioms {
    bindings: bindings::bindings,
    locate: |files, specifier, from| (imports::IMPORTS.locate)(files, specifier, from),
    joint: "",
    declares: "function_declaration:name generator_function_declaration:name function_expression:name \
               function_signature:name method_definition:name method_signature:name abstract_method_signature:name \
               class_declaration:name public_field_definition:name variable_declarator:name object_pattern \
               array_pattern rest_pattern pair_pattern:value required_parameter:pattern optional_parameter:pattern \
               arrow_function:parameter catch_clause:parameter for_in_statement:left",
    labels: "pair:key pair_pattern:key property_signature:name jsx_attribute",
    selves: "this super exports module.exports",
    common: "add apply bind call catch ceil clear close concat delete emit end entries every filter find floor \
             forEach get has includes indexOf join json keys length log map match max min next on parse pop push \
             reduce replace round send set slice some sort split test text then toLowerCase toString toUpperCase \
             trim values write",
    is_method: |code, function| {
        let is_exported =
            |it: Node| it.kind() == "export_statement" || code.field(it, "left") == "module.exports";
        match container(function) {
            Some(it) => it.kind() == "class_body" || !it.parent().is_some_and(is_exported),
            None => {
                function.item.parent.kind() == "assignment_expression"
                    && !pattern!(r"^(module\.)?exports\b|^\w+$")
                        .is_match(code.field(function.item.parent, "left"))
            }
        }
    },
    called,
    is_published: |code, path, function| {
        let mut holders = std::iter::once(function.item.node).chain(around(function.item.node)).take(4);
        let is_documented = holders.any(|it| {
            it.prev_sibling().is_some_and(|above| is_comment(above) && code.of(above).starts_with("/**"))
        });
        let is_exported = around(function.item.node).any(|it| it.kind() == "export_statement")
            || code
                .text
                .split_once("exports")
                .is_some_and(|(_, rest)| rest.contains(function.holder().unwrap_or(function.own_name())));
        is_exported && (is_documented || stem(path) == "index")
    },
    is_abstract: |code, function| {
        let class = container(function).and_then(|it| it.parent());
        code.lead(&function.item).contains("@abstract")
            || class.is_some_and(|it| {
                it.kind().starts_with("abstract")
                    || pattern!(r"Base|Abstract|Interface").is_match(code.field(it, "name"))
            })
    },
    dynamic: Dynamic {
        globs: || pattern!(r"export +\*|(\.\.\.|exports *= *)require\("),
        loads: Some(|| {
            pattern!(
                r#"(^|[^\w.])(require|import)\(([^'"\s)]|['"][^'"]*['"] *\+)|import\.meta\.glob|require\.context"#
            )
        }),
        looks_up: Some(|| pattern!(r"(^|[^\w.])(eval\(|new Function\()|\b(exports|globalThis|window)\[")),
        reflects: Some(|| {
            pattern!(
                r#"[\w)]\[[^\]'"\d][^\]\n]*\](\?\.)?(\(|\.(call|apply|bind)\()|\bReflect\.(get|apply)\("#
            )
        }),
        modules_are_values: true,
    },
    suppressions: &[
        Suppression { text: || pattern!(r"^/[/*]+\s*@ts-nocheck"), span: Span::Everything, checkers: TYPES },
        Suppression {
            text: || {
                pattern!(
                    r"^/[/*]+\s*((es|ox)lint-disable|tslint:disable|deno-lint-ignore-file|biome-ignore-all lint:.*)\s*(--.*|\*/)?$"
                )
            },
            span: Span::Everything,
            checkers: LINTERS,
        },
        Suppression {
            text: || pattern!(r"^/[/*]+\s*((es|ox)lint-disable |biome-ignore-all|deno-lint-ignore-file)"),
            span: Span::File,
            checkers: LINTERS,
        },
        Suppression {
            text: || pattern!(r"/[/*]+\s*@ts-(ignore|expect-error)"),
            span: Span::Nearby,
            checkers: TYPES,
        },
        Suppression {
            text: || pattern!(r"/[/*]+\s*((es|ox)lint-disable|biome-ignore|tslint:disable|deno-lint-ignore)"),
            span: Span::Nearby,
            checkers: LINTERS,
        },
        Suppression {
            text: || pattern!(r"/[/*]+\s*((istanbul|[cv]8) ignore|node:coverage (ignore|disable))"),
            span: Span::Nearby,
            checkers: "--check-coverage --100 --test-coverage-lines",
        },
    ],
    assertions: &assertions::ASSERTIONS,
};

const TYPES: &str = "tsc vue-tsc tsgo tsd";
const LINTERS: &str = "eslint oxlint biome xo standard tslint";
/// Names that the language or a framework calls.
const HOOKS: &str = "toString toJSON valueOf then GET POST PUT PATCH DELETE HEAD OPTIONS loader action load \
                     middleware handler generateMetadata generateStaticParams getServerSideProps getStaticProps \
                     getStaticPaths activate deactivate";

/// The class body or the object of which a function is a member.
fn container<'a>(function: &Function<'a>) -> Option<Node<'a>> {
    let mut holders =
        around(function.item.node).skip_while(|it| among("pair public_field_definition", it.kind()));
    holders.next().filter(|it| among("class_body object", it.kind()))
}

fn called(code: &Code, function: &Function) -> Called {
    let (name, holder) = (function.own_name(), container(function).and_then(|it| it.parent()));
    let is_derived = |class: Node| statements(class).iter().any(|it| it.kind() == "class_heritage");
    let is_decorated = code.lead(&function.item).lines().any(|line| line.trim_start().starts_with('@'));
    let is_class = container(function).is_some_and(|it| it.kind() == "class_body");
    match holder {
        _ if name == "constructor" => Called::AsConstructor,
        _ if name == "main" => Called::AsEntry,
        _ if is_decorated || name.contains([']', '\'', '"']) => Called::Implicitly,
        Some(class) if is_class && is_derived(class) => Called::AsOverride,
        // An object is often handed to a library, as is a function that is assigned to a member.
        Some(it) if !is_class && code.field(it, "left") != "module.exports" => Called::AsOverride,
        None if (IDIOMS.is_method)(code, function) && !function.name.contains(".prototype.") => {
            Called::AsOverride
        }
        _ if among(HOOKS, name) || name == DEFAULT || function.name == "module.exports" => Called::AsOverride,
        None if code.of(function.item.parent).starts_with("export default") => Called::AsOverride,
        // The name of a function expression is known only inside it.
        None if function.item.node.kind() == "function_expression"
            && !code.field(function.item.node, "name").is_empty() =>
        {
            Called::AsOverride
        }
        None | Some(_) => Called::ByName,
    }
}
