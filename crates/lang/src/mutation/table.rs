//! What a language says of its mutants, and the terms that it says it in.

use std::ops::Range;

use tree_sitter::Node;

use crate::code::{Code, Edit, Function, Item, among};
use crate::imports::Files;
use crate::planting::Wire;

/// Where the call of a probe goes in a [`Wrap`]. No source file holds this character.
pub const CALL: char = '\0';

/// What a probe records in place of a test's file when a compiler runs it, as it does a macro.
pub const IN_BUILD: &str = "<build>";

/// A probe as a handler begins, and those by which the code that it guards ends well.
pub type CatchAll = (Wrap, Vec<Wrap>);

/// How a language is mutated. Lists of node kinds are separated by spaces.
pub struct Mutation {
    /// Declares the function that the probes of a file call. It gets the functions that hold them.
    pub declare: fn(&Code, &Wire, &[&Function], usize) -> Vec<Edit>,
    /// Calls a probe as a function begins; `None` where that cannot be done.
    pub enter: fn(&Code, &Function) -> Option<Wrap>,
    /// Makes the fault happen when its probe is on, and says what the code becomes.
    pub apply: fn(&Place, Fault) -> Option<(Wrap, String)>,
    /// The probes of a node that handles every error.
    pub catch_all: fn(&Code, Node) -> Option<CatchAll>,
    /// A regular expression for the path and the line of a compiler's error.
    pub errors: &'static str,
    /// Whether code outside functions can call a probe.
    pub at_top: bool,
    /// Whether the file at a path only steers the build, so that no test is expected to pin it.
    pub is_build_script: fn(&dyn Files, &str) -> bool,
    /// Whether a node, with all inside it, is what no test should pin: a log line, a message, an
    /// assertion or a type.
    pub is_arid: fn(&Code, &Item) -> bool,
    /// What must be constant, or is no expression, so that no probe can stand inside it.
    pub fixed: &'static str,
    /// The condition of a node that branches.
    pub condition: fn(Node) -> Option<Node>,
    /// Whether the rest would still make sense without this statement.
    pub can_drop: fn(&Code, &Item) -> bool,
    /// Nodes with an operator between two operands.
    pub binary: &'static str,
    /// The parents in which a literal may give way to an expression.
    pub holders: &'static str,
    /// False, true, and what stands for no value, if anything can.
    pub words: [&'static str; 3],
}

/// Where a fault is made.
pub struct Place<'a> {
    pub path: &'a str,
    pub code: &'a Code,
    pub node: Node<'a>,
}

/// A way to make code wrong.
#[derive(Clone, Copy)]
pub enum Fault<'a> {
    /// A function does nothing, or returns a plain value.
    Gut,
    /// A condition always has this value.
    Fix(bool),
    /// So has an operand of `and` or `or`, whose own value may be passed on.
    Force(bool),
    /// An expression gives way to this text.
    Swap(&'a str),
    Drop,
    /// A `return` gives a plain value.
    Blank,
}

/// Text to put before and after a range. Wraps nest as their ranges do.
#[derive(Clone, Debug)]
pub struct Wrap {
    pub range: Range<usize>,
    pub before: String,
    pub after: String,
}

impl Wrap {
    pub fn around(node: Node, before: impl Into<String>, after: impl Into<String>) -> Self {
        Self { range: node.byte_range(), before: before.into(), after: after.into() }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Purpose {
    Entry,
    Gut(Mutant),
    Line(Mutant),
    /// A new catch-all handler begins. The next probe is its `Guarded`.
    Handler,
    Guarded,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Mutant {
    pub original: String,
    pub text: String,
}

/// The nearest node around `node` that is of one of `kinds`.
pub fn enclosing<'a>(node: Node<'a>, kinds: &str) -> Option<Node<'a>> {
    std::iter::successors(node.parent(), Node::parent).find(|outer| among(kinds, outer.kind()))
}

/// Whether a call of `callee` only writes to a log.
pub fn is_logging(callee: &str) -> bool {
    crate::pattern!(
        r"(?i)(^|[._])(log|logs|logger|logging|slog|klog|glog|tracing|console|warnings)(\(.*\))?(\.|::)(log|debug|info|warn|err|exception|critical|trace|fatal|print|panic|notice|verbose|success|msg|event)\w*!?$|^(debug|trace|info|warn|error|dbg)!$|^(debug|log)$"
    )
    .is_match(callee)
}

/// Whether the arguments of `callee` are a message, or only tune the speed.
pub fn takes_no_logic(callee: &str) -> bool {
    crate::pattern!(
        r"(Error|Exception|Warning|Errorf|^errors\.(New|Wrapf?)|^panic|\.expect|\.context|[sS]leep|with_capacity|\.reserve|\.Grow|^make)$"
    )
    .is_match(callee)
}
