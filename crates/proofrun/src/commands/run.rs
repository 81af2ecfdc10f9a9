//! `proofrun run`: a graph file that the person named.

use std::path::PathBuf;

use clap::Args;
use proofrun_agents::Runtime;
use proofrun_graph::flows::{append_checks, append_lenient_checks, bind_inputs, join_lanes};
use proofrun_graph::{Edges, Graph, Kind, Node, PermissionMode};
use proofrun_receipt::name_of;
use proofrun_run::{Launch, Origin};

use super::lint;
use crate::args::{AgentArgs, key_and_value};
use crate::context::Context;
use crate::exit::{Code, Result, usage};
use crate::{answers, launch, terminal};

#[derive(Args)]
pub struct GraphArgs {
    /// A YAML or JSON graph file
    graph: PathBuf,
    /// The value of one of the graph's inputs. Repeatable
    #[arg(long, value_name = "K=V", value_parser = key_and_value)]
    input: Vec<(String, String)>,
    /// Show the order and the grants, and run nothing
    #[arg(long)]
    dry_run: bool,
    /// Let the other branches go on after a node fails
    #[arg(long)]
    continue_on_fail: bool,
    #[command(flatten)]
    agents: AgentArgs,
}

pub fn run(mut args: GraphArgs, context: &mut Context) -> Result {
    if let Some(saved) = answers::here(context, false)? {
        answers::fill_launch(&mut args.agents, &saved, context, false)?;
    }
    let loaded = lint::load(&args.graph);
    loaded.diagnostics.iter().for_each(|diagnostic| terminal::note(&diagnostic.to_string()));
    let mut graph = loaded
        .graph
        .ok_or_else(|| usage(format!("{} is not a valid graph, so nothing ran", args.graph.display())))?;
    let inputs = bind_inputs(&graph, &args.input).map_err(usage)?;
    graph.continue_on_fail |= args.continue_on_fail;
    let verify = args.agents.run.verify.verify_cmd.as_deref();
    join_lanes(&mut graph);
    if args.agents.run.verify.is_saved {
        append_lenient_checks(&mut graph);
    } else if verify.is_some() {
        append_checks(&mut graph);
    }
    if args.dry_run {
        return Ok(dry_run(&graph, verify, context));
    }
    let title =
        if graph.name.is_empty() { args.graph.to_string_lossy().into_owned() } else { graph.name.clone() };
    let launch = Launch { inputs, ..launch::describe(context, &args.agents, Origin::File, &title, graph)? };
    Ok(context.conclude(&launch::start(context, launch, &args.agents.run.leg(), false)?))
}

fn dry_run(graph: &Graph, verify: Option<&str>, context: &Context) -> Code {
    let waves = Edges::of(&graph.nodes).waves();
    let nodes = waves
        .iter()
        .zip(1..)
        .flat_map(|(wave, number)| wave.iter().map(move |at| (number, &graph.nodes[*at])));
    let rows = nodes.map(|(wave, node)| (wave, node, grants(node, verify, context.shared.runtime)));
    if context.shared.json {
        let row = |(wave, node, grants): (u32, &Node, _)| serde_json::json!({"id": node.id, "wave": wave, "depends_on": node.depends_on, "grants": grants});
        terminal::object(serde_json::json!({"nodes": rows.map(row).collect::<Vec<_>>()}));
        return Code::Passed;
    }
    terminal::say("Nodes with the same number can run at once. Nothing ran.\n");
    for (wave, node, grants) in rows {
        let (after, grants) = (launch::screens::after(node), grants.join("\n").replace('\n', "\n       "));
        terminal::say(&format!("{wave:>3}  {}{after}\n       {grants}", node.id));
    }
    Code::Passed
}

/// What a node may do, and where.
fn grants(node: &Node, verify: Option<&str>, runtime: Option<Runtime>) -> Vec<String> {
    let mut lines = vec![match &node.kind {
        Kind::Agent(agent) => {
            let tools = match (agent.permission_mode, agent.allowed_tools.join(", ")) {
                (PermissionMode::BypassPermissions, _) => "may do anything".into(),
                (_, tools) if tools.is_empty() => "may use what your own settings allow".into(),
                (_, tools) => format!("may use {tools}"),
            };
            let name = agent.runtime.as_deref().or(runtime.map(Runtime::name)).unwrap_or("an agent");
            format!("{name} in mode {} {tools}", name_of(&agent.permission_mode))
        }
        Kind::Command { run } => format!("runs: {}", run.trim()),
        Kind::Gate { .. } => "waits for a person".into(),
        Kind::Check if node.verify.is_some() => "checks the change".into(),
        Kind::Check => format!("checks the change with: {}", verify.unwrap_or("no command")),
    }];
    lines.extend(node.verify.iter().map(|verify| format!("verified by: {}", verify.command.trim())));
    lines.extend(node.cwd.iter().map(|cwd| format!("in the folder {cwd}")));
    lines.extend(node.worktree.iter().map(|lane| format!("in the worktree {lane}")));
    lines.extend(
        node.feedback.iter().map(|back| format!("returns to {} up to {} times", back.rerun, back.max)),
    );
    lines
}
