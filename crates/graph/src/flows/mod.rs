//! The graphs that trusted code builds (`auto`, `start`, `chat`), their prompts, and what it adds
//! to a graph file. There is one engine; these only describe work for it.
//!
//! A goal and a repository's instructions travel as inputs, so neither is ever a template.

mod auto;
mod chat;
mod file;
mod start;

pub use auto::{Auto, LANE};
pub use chat::{Routed, Turn, history, route, router};
pub use file::{append_checks, append_lenient_checks, bind_inputs, join_lanes};
pub use start::{STAGES, Start};

/// The files that `init` writes, by their paths under `graphs/`.
pub const EXAMPLES: &[(&str, &str)] = &[
    ("fix-until-green.yaml", include_str!("../../graphs/fix-until-green.yaml")),
    ("write-and-review.yaml", include_str!("../../graphs/write-and-review.yaml")),
    ("two-lanes.yaml", include_str!("../../graphs/two-lanes.yaml")),
    ("review-branch.yaml", include_str!("../../graphs/review-branch.yaml")),
    ("pipeline.yaml", start::PIPELINE),
    ("fragments/reviewer.yaml", include_str!("../../graphs/fragments/reviewer.yaml")),
];
