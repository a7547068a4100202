//! The tools on this machine, over standard streams.

use std::path::PathBuf;

use anyhow::Result;
use rmcp::ServiceExt;
use rmcp::model::{CallToolResult, JsonObject};
use rmcp::service::ServerInitializeError;
use sayso_core::{Request, path};
use sayso_engine::{Engine, Folders};
use serde_json::json;

use super::{Context, Offered, Toolbox, described, parsed, run};
use crate::listen::STACK;
use crate::problem::Problem;
use crate::service::blocking;
use crate::{advice, member};

const TOOLS: [&str; 3] = ["decide", "run", "record_decision"];

#[derive(Clone)]
pub struct Local {
    pub folders: Folders,
    pub policy: Option<PathBuf>,
    /// Fixed at the start, so that an agent cannot choose another by naming a folder.
    pub workspace: String,
    pub session: String,
}

impl Local {
    fn engine(&self) -> Engine {
        let mut engine = Engine::new(self.folders.clone());
        engine.policy_file.clone_from(&self.policy);
        engine
    }

    fn record(&self, arguments: JsonObject) -> Result<CallToolResult, Problem> {
        let recorded = sayso_journal::record(&self.engine(), &self.workspace, parsed(arguments)?);
        let recorded = recorded.map_err(|error| Problem::bad_request(format!("{error:#}")))?;
        if recorded.question.is_some() {
            advice::start(&self.folders);
        }
        member::nudge(&self.folders.state);
        Ok(CallToolResult::structured(json!(recorded)))
    }

    fn decide(&self, mut arguments: JsonObject) -> Result<CallToolResult, Problem> {
        arguments.entry("cwd").or_insert(json!(self.workspace));
        let mut request: Request = parsed(arguments)?;
        request.cwd = path::absolute(&self.workspace, &request.cwd);
        // Nothing is run, so another folder may be asked about, as with `sayso decide --cwd`.
        if request.workspace.is_empty() && path::is_within(&request.cwd, &self.workspace) {
            request.workspace.push(self.workspace.clone());
            request.session.get_or_insert_with(|| self.session.clone());
        }
        let verdict = self.engine().decide(&request)?;
        advice::nudge(&self.folders, &verdict);
        member::nudge(&self.folders.state);
        Ok(CallToolResult::structured(json!(verdict)))
    }
}

impl Toolbox for Local {
    fn tools(&self) -> serde_json::Result<Vec<serde_json::Value>> {
        described(&TOOLS)
    }

    fn has(&self, tool: &str) -> bool {
        TOOLS.contains(&tool)
    }

    async fn call(
        &self,
        tool: &str,
        arguments: JsonObject,
        context: Context,
    ) -> Result<CallToolResult, Problem> {
        if tool == "run" {
            return run::run(self, parsed(arguments)?, context.ct.cancelled()).await;
        }
        let (local, decides) = (self.clone(), tool == "decide");
        blocking(move || if decides { local.decide(arguments) } else { local.record(arguments) }).await
    }
}

/// Serves until the input ends. Commands that still run are then stopped.
pub fn serve(local: Local) -> Result<()> {
    let runtime =
        tokio::runtime::Builder::new_current_thread().enable_all().thread_stack_size(STACK).build()?;
    let served = runtime.block_on(async {
        match Offered(local).serve(rmcp::transport::stdio()).await {
            Ok(running) => Ok(running.waiting().await.map(drop)?),
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(error) => Err(anyhow::Error::new(error).context("the client does not speak MCP")),
        }
    });
    runtime.shutdown_timeout(std::time::Duration::from_secs(1));
    served
}
