//! The flags that are fixed when a run begins.

use clap::Args;

use super::{ControlArgs, RunArgs, not_blank};

/// For every command that begins a run.
#[derive(Args, Clone)]
pub struct AgentArgs {
    #[command(flatten)]
    pub run: RunArgs,
    /// The model, in the agent CLI's own words
    #[arg(long, value_name = "M", value_parser = not_blank)]
    pub model: Option<String>,
    /// Hide API key variables from the agent, so that it uses its saved login
    #[arg(long)]
    pub saved_login: bool,
    #[command(flatten)]
    pub controls: ControlArgs,
}

/// For the commands that work from a goal, with agents under a ceiling.
#[derive(Args, Clone)]
pub struct GoalArgs {
    #[command(flatten)]
    pub agents: AgentArgs,
    /// Go without a verify command although the project has a build; this is recorded
    #[arg(long, conflicts_with = "verify_cmd")]
    pub accept_no_build_evidence: bool,
    /// Give the agents that edit one more tool, such as 'Bash(cargo test *)'. Repeatable
    #[arg(long, value_name = "RULE", value_parser = tool_rule)]
    pub allow_tool: Vec<String>,
    /// Let the agents load your own settings, with their hooks, servers and allow rules
    #[arg(long)]
    pub accept_loaded_user_config: bool,
}

fn tool_rule(text: &str) -> Result<String, &'static str> {
    let tool = text.split_once('(').filter(|_| text.ends_with(')')).map_or(text, |(tool, _)| tool);
    let named = tool.starts_with(|c: char| c.is_ascii_uppercase()) || tool.starts_with("mcp__");
    if named && tool.chars().all(|c| c.is_ascii_alphanumeric() || "_-*".contains(c)) {
        Ok(text.to_owned())
    } else {
        Err("write one rule, as a tool or a tool with a pattern, such as WebFetch or 'Bash(make test)'")
    }
}
