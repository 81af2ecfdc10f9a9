//! The MCP server that gives an agent a shell inside the sandbox. Its CLI starts it.

use std::path::Path;
use std::sync::Arc;

use proofrun_agents::{SERVER, SHELL_TOOL};
use proofrun_process::{Exit, Job, Runner, head, tail};
use proofrun_receipt::excerpt;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation, ListToolsResult,
    PaginatedRequestParams, ServerCapabilities, ServerConfig, Tool,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use serde_json::json;

use crate::exit::{Code, Result};

/// How much of a command's output is read from each end, and how much of that the agent gets.
const READ: u64 = 4 << 20;
const SHOWN: usize = 24_000;

#[derive(Clone)]
struct Shell {
    /// Its last word stands for the command.
    template: Job,
    runner: Arc<Runner>,
}

/// Serves on stdin and stdout until the CLI leaves. `file` holds the job that runs each command.
pub fn serve(file: &Path) -> Result {
    let template: Job = serde_json::from_slice(&std::fs::read(file)?)?;
    let runner = Arc::new(Runner::new(&std::env::current_exe()?, &template.folder));
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let served = runtime.block_on(async {
        Shell { template, runner }.serve(rmcp::transport::stdio()).await?.waiting().await?;
        Ok(Code::Passed)
    });
    // A command that is under way ends with this process.
    runtime.shutdown_background();
    served
}

impl Shell {
    fn run(&self, command: &str, stop: &Path) -> std::io::Result<(Exit, String)> {
        let mut job = self.template.clone();
        (job.folder, job.stop_file) = (stop.with_file_name(""), Some(stop.to_owned()));
        job.argv.splice(job.argv.len().saturating_sub(1).., [command.to_owned()]);
        let exit = self.runner.run(&job)?.exit;
        let rest = job.stdout().metadata()?.len().saturating_sub(READ);
        Ok((exit, excerpt(&(head(&job.stdout(), READ)? + &tail(&job.stdout(), rest.min(READ))?), SHOWN)))
    }
}

impl ServerHandler for Shell {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new(SERVER, env!("CARGO_PKG_VERSION")))
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> std::result::Result<ListToolsResult, ErrorData> {
        let about = format!(
            "Runs one shell command in the project's folder, inside a sandbox, and gives its output and exit status. \
             Each call starts afresh, with no input, and may take {} minutes. Only the repository can be written.",
            self.template.timeout.as_secs() / 60
        );
        let input =
            json!({"type": "object", "properties": {"command": {"type": "string"}}, "required": ["command"]});
        Ok(ListToolsResult::with_all_items(vec![Tool::new(SHELL_TOOL, about, rmcp::model::object(input))]))
    }

    async fn call_tool(
        &self,
        call: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> std::result::Result<CallToolResponse, ErrorData> {
        let command = call
            .arguments
            .as_ref()
            .and_then(|it| it.get("command")?.as_str())
            .filter(|_| call.name == SHELL_TOOL);
        let command = command
            .ok_or_else(|| ErrorData::invalid_params("call `shell` with a `command`", None))?
            .to_owned();
        let broken = |error: std::io::Error| ErrorData::internal_error(error.to_string(), None);
        let stop = tempfile::tempdir_in(&self.template.folder).map_err(broken)?.keep().join("stop");
        let (shell, file) = (self.clone(), stop.clone());
        let running = tokio::task::spawn_blocking(move || shell.run(&command, &file));
        let Some(ended) = context.ct.run_until_cancelled(running).await else {
            std::fs::write(stop, "").map_err(broken)?;
            return Err(ErrorData::internal_error("cancelled", None));
        };
        let (exit, output) = ended.map_err(std::io::Error::other).and_then(|it| it).map_err(broken)?;
        // A failing command is an answer like any other.
        Ok(CallToolResult::success(vec![ContentBlock::text(format!("{output}[the command {exit}]"))]).into())
    }
}
