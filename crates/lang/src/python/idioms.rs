//! How Python names code, leaves it unwritten, and silences its checkers.

use tree_sitter::Node;

use super::{assertions, bindings, imports};
use crate::code::{Code, Function, among, is_bare_string, pattern, statements};
use crate::idioms::{Called, Dynamic, Idioms, Span, Suppression};
use crate::mentions::{around, words};

pub static IDIOMS: Idioms = Idioms {
    bindings: bindings::bindings,
    locate: |files, specifier, from| (imports::IMPORTS.locate)(files, specifier, from),
    joint: ".",
    declares: "function_definition:name class_definition:name parameters lambda_parameters typed_parameter \
               default_parameter:name typed_default_parameter:name assignment:left for_statement:left \
               for_in_clause:left pattern_list tuple_pattern list_splat_pattern dictionary_splat_pattern \
               as_pattern_target named_expression:name",
    labels: "keyword_argument:name",
    selves: "self cls super()",
    common: "add append clear close copy count decode encode endswith extend find flush format get index insert \
             items join keys lower match open pop put read remove replace run search send set setdefault sort \
             split start startswith strip update upper values wait write",
    is_method: |_, function| class(function).is_some(),
    called,
    is_published: |_, path, function| {
        let is_private = |part: &str| part.starts_with('_') && !part.starts_with("__");
        !function.name.split('.').chain(path.split('/')).any(is_private)
            && statements(function.body).first().is_some_and(|first| is_bare_string(*first))
    },
    is_abstract: |code, function| {
        let header = class(function)
            .map_or(String::new(), |it| format!("{} {}", code.field(it, "name"), bases(code, it)));
        pattern!(r"@[\w.]*(abstract|overload|singledispatch)").is_match(code.lead(&function.item))
            || pattern!(r"\b(ABC|ABCMeta|Protocol)\b|^\w*(Base|Abstract|Mixin|Interface)").is_match(&header)
    },
    dynamic: Dynamic {
        globs: || pattern!(r"import +\*"),
        loads: Some(|| {
            pattern!(
                r#"(import_module|__import__|run_module|spec_from_file_location)\(|sys\.modules\[[^_'"]"#
            )
        }),
        looks_up: Some(|| {
            pattern!(r"(?m)(^|[^\w.])((globals|locals|vars)\(\)|(eval|exec)\()|sys\.modules\[__name__")
        }),
        reflects: Some(|| {
            pattern!(r#"getattr\([^,\n]+, *([^'" ]|['"][^'"]*['"] *[+%.])|methodcaller\(|getmembers\("#)
        }),
        modules_are_values: true,
    },
    suppressions: &[
        Suppression {
            text: || pattern!(r"^#\s*type:\s*ignore\s*$"),
            span: Span::EverythingFromTop,
            checkers: TYPES,
        },
        Suppression {
            text: || pattern!(r"(?i)^#\s*(flake8|ruff):\s*noqa\s*$"),
            span: Span::Everything,
            checkers: LINTERS,
        },
        Suppression {
            text: || {
                pattern!(
                    r"^#\s*(mypy:\s*ignore-errors|pyre-ignore-all-errors|pylint:\s*(skip-file|disable=all))"
                )
            },
            span: Span::Everything,
            checkers: TYPES,
        },
        Suppression {
            text: || pattern!(r"(?i)^#\s*(flake8|ruff):\s*noqa"),
            span: Span::File,
            checkers: LINTERS,
        },
        Suppression {
            text: || {
                pattern!(
                    r"^#\s*(mypy:\s*(disable-error-code|allow-)|pyright:\s*(basic|report\w+\s*=\s*false))"
                )
            },
            span: Span::File,
            checkers: TYPES,
        },
        Suppression {
            text: || pattern!(r"#\s*((type|pyright|ty|pyrefly):\s*ignore|pyre-(ignore|fixme))"),
            span: Span::Nearby,
            checkers: TYPES,
        },
        Suppression {
            text: || pattern!(r"(?i)#\s*(noqa|nosec|pylint:\s*disable)"),
            span: Span::Nearby,
            checkers: LINTERS,
        },
        Suppression {
            text: || pattern!(r"#\s*pragma:\s*no (cover|branch)"),
            span: Span::Nearby,
            checkers: "--cov-fail-under --fail-under",
        },
    ],
    assertions: &assertions::ASSERTIONS,
};

const TYPES: &str = "mypy dmypy pyright basedpyright pyrefly ty pyre";
const LINTERS: &str = "ruff flake8 pylint pycodestyle bandit";
/// Methods that the standard library asks of whatever it is given as a file or a mapping.
const DUCK_TYPED: &str = "close fileno flush isatty keys read readable readinto readline readlines seek seekable \
                          tell truncate writable write writelines";
/// Decorators that hand a function to nobody.
const PLAIN: &str = "staticmethod classmethod property cached_property setter cache lru_cache wraps final \
                     contextmanager asynccontextmanager deprecated";

fn class<'a>(function: &Function<'a>) -> Option<Node<'a>> {
    let mut holders =
        around(function.item.node).filter(|it| among("class_definition function_definition", it.kind()));
    holders.next().filter(|it| it.kind() == "class_definition")
}

fn bases<'a>(code: &'a Code, class: Node) -> &'a str {
    code.field(class, "superclasses")
}

fn called(code: &Code, function: &Function) -> Called {
    let decorators = code.lead(&function.item).lines().filter_map(|line| line.trim().strip_prefix('@'));
    let mut decorators = decorators.filter_map(|line| words(line.split('(').next()?).next_back());
    match function.own_name() {
        "__init__" | "__new__" | "__post_init__" => Called::AsConstructor,
        "main" => Called::AsEntry,
        name if name.starts_with("__") && name.ends_with("__") || name.starts_with("pytest_") => {
            Called::Implicitly
        }
        _ if decorators.any(|it| !among(PLAIN, it) && !among("override abstractmethod", it)) => {
            Called::Implicitly
        }
        _ if class(function).is_some_and(|it| words(bases(code, it)).any(|base| base != "object")) => {
            Called::AsOverride
        }
        _ if class(function).is_some() && among(DUCK_TYPED, function.own_name()) => Called::AsOverride,
        _ => Called::ByName,
    }
}
