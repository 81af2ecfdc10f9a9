//! `--notify-cmd`: run when a run starts waiting or ends. Its failure changes nothing.

use std::path::Path;
use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::Duration;

use proofrun_engine::{Host, Update};
use proofrun_process::{Access, Exit, Job};
use proofrun_receipt::{Status, clip, name_of};
use proofrun_report::receipt_of;
use proofrun_run::{Event, Run};

use crate::terminal;

const TIMEOUT: Duration = Duration::from_secs(60);

pub struct Notifier {
    host: Arc<Host>,
    /// Whether this leg has told of a wait, so that its pause is no news.
    told: bool,
    under_way: Vec<JoinHandle<()>>,
}

impl Notifier {
    pub fn new(host: Arc<Host>) -> Self {
        Self { host, told: false, under_way: Vec::new() }
    }

    pub fn observe(&mut self, state: &Run, update: &Update<'_>) {
        let (Some(command), Update::Recorded(record)) = (&self.host.commands.notify, update) else { return };
        let (event, node) = match &record.event {
            Event::NodeWaiting { node, .. } | Event::LimitReached { node, .. } => ("waiting", Some(node)),
            Event::LegEnded { status: Status::Paused, .. } if self.told => return,
            Event::LegEnded { status: Status::Paused, .. } => ("waiting", None),
            Event::LegEnded { .. } => ("ended", None),
            _ => return,
        };
        self.told = true;
        let receipt = receipt_of(state.account(true));
        let Some(run) = &receipt.run else { return };
        let wait = run.waiting.iter().find(|wait| node.is_none_or(|node| *node == wait.id));
        let details = [
            ("PROOFRUN_EVENT", event.to_owned()),
            ("PROOFRUN_RUN", run.id.clone()),
            ("PROOFRUN_TITLE", run.title.clone()),
            ("PROOFRUN_STATUS", name_of(&run.status)),
            ("PROOFRUN_VERDICT", name_of(&receipt.verdict)),
            ("PROOFRUN_HEADLINE", receipt.headline.clone()),
            ("PROOFRUN_NEXT_ACTION", receipt.next_action.clone()),
            ("PROOFRUN_WAITING_ID", wait.map(|wait| wait.id.clone()).unwrap_or_default()),
            ("PROOFRUN_WAITING_KIND", wait.map(|wait| name_of(&wait.kind)).unwrap_or_default()),
            ("PROOFRUN_MESSAGE", wait.map(|wait| wait.message.clone()).unwrap_or_default()),
        ];
        let (host, command, cwd) = (Arc::clone(&self.host), command.clone(), state.site.folder.clone());
        self.under_way.push(std::thread::spawn(move || send(&host, &command, &cwd, &details)));
    }

    pub fn finish(self) {
        self.under_way.into_iter().for_each(|thread| drop(thread.join()));
    }
}

/// Runs `command` in `cwd`, with `details` in its environment.
pub fn send(host: &Host, command: &str, cwd: &Path, details: &[(&str, String)]) {
    let exit = tempfile::tempdir().and_then(|folder| {
        let access = Access::without_secrets(&host.env);
        let mut job = Job::new(folder.path(), host.env.shell(command), cwd, TIMEOUT, access);
        details.iter().for_each(|(name, value)| job.set(*name, proofrun_report::plain(&clip(value, 8000))));
        host.runner.run(&job)
    });
    match exit.map(|ended| ended.exit) {
        Ok(Exit::Code(0)) => {}
        Ok(exit) => terminal::note(&format!("warning: --notify-cmd {exit}")),
        Err(error) => terminal::note(&format!("warning: --notify-cmd could not run: {error}")),
    }
}
