//! How Go names code, leaves it unwritten, and silences its checkers.

use super::{assertions, bindings, imports};
use crate::code::{Code, Function, among, pattern};
use crate::idioms::{Called, Dynamic, Idioms, Span, Suppression};

pub static IDIOMS: Idioms = Idioms {
    bindings: bindings::bindings,
    locate: |files, specifier, from| (imports::IMPORTS.locate)(files, specifier, from),
    joint: "",
    declares: "function_declaration:name method_declaration:name method_elem:name parameter_declaration:name \
               variadic_parameter_declaration:name var_spec:name const_spec:name type_spec:name \
               field_declaration:name short_var_declaration:left range_clause:left package_clause",
    labels: "keyed_element:key labeled_statement:label",
    selves: "",
    common: STANDARD_METHODS,
    is_method: |_, function| function.item.node.kind() == "method_declaration",
    called,
    is_published: |code, path, function| {
        function.name.split('.').all(|part| part.starts_with(char::is_uppercase))
            && !code.lead(&function.item).is_empty()
            && !path.split('/').any(|part| part == "internal")
            && !code.text.lines().any(|line| line.trim_start_matches('\u{feff}').trim() == "package main")
    },
    is_abstract: |_, function| function.name.starts_with("Unimplemented"),
    dynamic: Dynamic {
        globs: || pattern!(r#"\. +""#),
        loads: None,
        looks_up: None,
        reflects: Some(|| {
            pattern!(r"\.MethodByName\(|\.NumMethod\(|\brpc\.Register|\btemplate\.(New|Must|Parse)")
        }),
        modules_are_values: false,
    },
    suppressions: &[
        Suppression { text: || pattern!(r"^//\s*lint:file-ignore"), span: Span::File, checkers: LINTERS },
        Suppression {
            text: || pattern!(r"^//\s*nolint(:all)?\s*(//.*)?$"),
            span: Span::EverythingFromTop,
            checkers: LINTERS,
        },
        Suppression {
            text: || pattern!(r"//\s*(nolint|lint:ignore|#nosec|revive:disable)"),
            span: Span::Nearby,
            checkers: LINTERS,
        },
    ],
    assertions: &assertions::ASSERTIONS,
};

const LINTERS: &str = "golangci-lint staticcheck gosec revive";
/// Methods by which a type fills an interface of the standard library.
const STANDARD_METHODS: &str = "Add As Close Deadline Do Done Enabled Err Error Flush Format Get GoString Handle \
    Header Hijack Is Len Less Lock LogValue Name Next Open Pop Push Read ReadAt ReadFrom Reset RoundTrip Run Scan \
    Seek ServeHTTP Set Stat String Swap Temporary Timeout Type Unlock Unwrap Value Wait WithAttrs WithGroup Write \
    WriteHeader WriteString WriteTo";

fn called(code: &Code, function: &Function) -> Called {
    let name = function.own_name();
    // `var _ Interface = (*Type)(nil)` says that a type fills an interface.
    let is_asserted = |holder| code.text.lines().any(|line| line.contains(" _ ") && line.contains(holder));
    match function.holder() {
        None if among("main _", name) => Called::AsEntry,
        None if name == "init" => Called::Implicitly,
        None if pattern!(r"//(export |go:(wasmexport|linkname))").is_match(code.lead(&function.item)) => {
            Called::Implicitly
        }
        Some(_) if among(STANDARD_METHODS, name) || name.to_lowercase().contains("marshal") => {
            Called::Implicitly
        }
        Some(holder) if is_asserted(holder) => Called::AsOverride,
        None | Some(_) => Called::ByName,
    }
}
