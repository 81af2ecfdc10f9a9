//! `proofrun lint`: every fault of a graph file at once.

use std::path::{Path, PathBuf};

use clap::Args;
use proofrun_agents::Runtime;
use proofrun_graph::Loaded;
use proofrun_receipt::count;

use crate::context::Context;
use crate::exit::{Code, Result};
use crate::terminal;

#[derive(Args)]
pub struct LintArgs {
    /// A YAML or JSON graph file
    graph: PathBuf,
}

pub fn load(path: &Path) -> Loaded {
    proofrun_graph::load(path, &|file, most| proofrun_process::read_range(file, 0, most), &Runtime::names())
}

pub fn run(args: &LintArgs, context: &Context) -> Result {
    let Loaded { graph, diagnostics } = load(&args.graph);
    if context.shared.json {
        terminal::object(serde_json::json!({"valid": graph.is_some(), "diagnostics": diagnostics}));
    } else {
        diagnostics.iter().for_each(|diagnostic| terminal::note(&diagnostic.to_string()));
        if let Some(graph) = &graph {
            terminal::say(&format!(
                "{} is valid: {}",
                args.graph.display(),
                count(graph.nodes.len(), "node")
            ));
        }
    }
    Ok(if graph.is_some() { Code::Passed } else { Code::Usage })
}
