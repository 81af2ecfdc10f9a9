//! The prompt of one call: the node's own words, then what the engine has to add.
//!
//! Markers are only ever offered in mid-sentence, so that an echo of the prompt states nothing.

use proofrun_agents::Runtime;
use proofrun_graph::{Agent, EDIT_TOOLS, READ_TOOLS, Reply, Statement};
use proofrun_process::{STDIN, head};
use proofrun_receipt::{Choice, clip, digest};
use proofrun_run::FollowUp;

use super::briefing::{Briefing, Commands};
use super::task::{Done, Task, Workplace};

/// How much of another call's text a prompt quotes.
const MOST_QUOTED: usize = 64_000;

/// `text` between two lines that it cannot itself contain, since they bear its digest.
fn quoted(about: &str, text: &str) -> String {
    let text = clip(text.trim(), MOST_QUOTED);
    let mark = digest(text.as_bytes());
    format!("\n\n{about}\n<<<{mark}\n{text}\n{mark}>>>")
}

fn offer(agent: &Agent) -> String {
    const FAILED: &str = r#"PROOFRUN_RESULT: {"status": "failed", "reason": "WHY"}"#;
    let success = match agent.needs_pass {
        true => concat!(
            r#"with PROOFRUN_RESULT: {"status": "success", "verdict": "pass"} if nothing is missing, or with "#,
            r#"PROOFRUN_RESULT: {"status": "success", "verdict": "gaps"} after listing what is"#
        ),
        false => r#"with PROOFRUN_RESULT: {"status": "success"} if the work is done"#,
    };
    let must = if agent.outcome == Some(Statement::Required) { "You must end" } else { "End" };
    let mut offer = format!(
        "\n\n{must} your reply, on a line of its own, {success}. If you cannot do it properly, do not fake it: \
         giving up honestly is a good result, and you do that by ending with {FAILED} instead."
    );
    if agent.checkpoint.is_some() {
        offer += concat!(
            " If a decision is a person's to make, stop there and end with ",
            r#"PROOFRUN_RESULT: {"status": "failed", "checkpoint": "blocking-human", "reason": "YOUR QUESTION"} "#,
            "and you will be told the answer."
        );
    }
    if agent.confined && agent.edits() {
        offer += concat!(
            r#" With a success, add three fields for the person who reads the change: "title", a commit subject in "#,
            r#"this repository's style; "summary", a few sentences on what changed and why; and "caveats", a list of "#,
            "what you are unsure of or left undone. The first two describe all the work for the goal so far, and ",
            "replace any that were given before."
        );
    }
    offer
}

impl Task<'_> {
    pub(super) fn reply_of(&self, node: &str, attempt: u32) -> String {
        head(&self.dir.reply(node, attempt), 8 << 20).unwrap_or_default()
    }

    /// `resumes` says whether the CLI continues the earlier conversation by itself.
    pub(super) fn prompt(
        &self,
        agent: &Agent,
        runtime: Runtime,
        place: &Workplace<'_>,
        resumes: bool,
    ) -> Done<String> {
        let order = self.order;
        let mut prompt = String::new();
        if let Some(earlier) = order.earlier.as_ref().filter(|_| !resumes) {
            let asked = head(&self.dir.attempt(&earlier.node, earlier.attempt).join(STDIN), 8 << 20)?;
            prompt += "This continues an earlier conversation.";
            prompt += &quoted("You were asked:", &asked);
            prompt += &quoted("You replied:", &self.reply_of(&earlier.node, earlier.attempt));
            prompt += "\n\n";
        }
        prompt += &match &order.follow_up {
            None => self.task(agent, runtime, place)?,
            Some(FollowUp::Retry(failure)) => {
                let why = match &failure.evidence {
                    None => failure.reason.clone(),
                    Some(evidence) if failure.reason.starts_with('`') => evidence.clone(),
                    Some(evidence) => format!("{}\n\n{evidence}", failure.reason),
                };
                self.task(agent, runtime, place)?
                    + &quoted("Your last attempt at this failed. Mend what it shows:", &why)
            }
            Some(FollowUp::Restate) => {
                "Your reply had no readable result line. Do no more work; only state the result.".into()
            }
            Some(FollowUp::Note(None)) => "The person approved. Go on with the task.".into(),
            Some(FollowUp::Note(Some(note))) => {
                format!("The person answered:\n\n{note}\n\nGo on with the task.")
            }
            Some(FollowUp::Decide) => {
                "The person has left this decision to you. Make it, say what you chose and why, \
                                       and go on with the task."
                    .into()
            }
        };
        if agent.outcome.is_some() {
            prompt += &offer(agent);
        }
        Ok(prompt)
    }

    fn task(&self, agent: &Agent, runtime: Runtime, place: &Workplace<'_>) -> Done<String> {
        let order = self.order;
        let mut task = self.expand(&agent.prompt)? + agent.step.as_deref().unwrap_or_default();
        if agent.confined {
            task.truncate(task.trim_end().len());
        }
        for (node, attempt) in order.follows.iter().filter_map(|node| Some((node, order.replies.get(node)?)))
        {
            task += &quoted(&format!("Step {node} reported:"), &self.reply_of(node, *attempt));
        }
        if let Some(receipt) = &self.receipt {
            task += &quoted("The engine found:", &proofrun_report::so_far(receipt));
            if let Some(change) =
                receipt.checked.change.as_ref().filter(|_| self.checked_trees(&place.root).is_some())
            {
                let patch = self.dir.repo(&place.root)?.patch(
                    &change.base,
                    &change.head,
                    proofrun_git::Shape::Readable,
                )?;
                task += &quoted("The change:", &String::from_utf8_lossy(&patch));
            }
        }
        for (node, payload) in
            order.unquoted.iter().filter_map(|node| Some((node, order.payloads.get(node)?)))
        {
            task += &quoted(&format!("The work came back from {node}, which said:"), payload);
        }
        if order.course.passed.is_some() && agent.edits() {
            task += "\n\nThe work had passed by itself, and has now been put on the present tip of its branch, where other \
                     work has landed. Make yours fit that; undo none of it.";
        }
        for answer in &order.notes {
            let done = match answer.answer {
                Choice::Approve => format!("approved {}", answer.id),
                Choice::Reject => format!("rejected {}", answer.id),
                Choice::Amend => "asked for more work".into(),
            };
            let about = format!("The person {done} with this note, which outranks any earlier plan:");
            task.extend(answer.note.iter().map(|note| quoted(&about, note)));
        }
        task.extend(self.briefing(agent, runtime).map(|briefing| briefing.text()));
        Ok(task)
    }

    /// For an agent under a ceiling that edits, or that plans for those that do.
    fn briefing<'a>(&'a self, agent: &'a Agent, runtime: Runtime) -> Option<Briefing<'a>> {
        let (launch, host) = (&self.order.launch, self.host);
        let plans = self.order.node.id == "plan";
        let editor = launch.graph.nodes.iter().filter_map(|node| node.agent()).find(|other| other.edits());
        let tools = match &agent.reply {
            Some(Reply::Plan(ceiling)) => &ceiling.extra_tools,
            Some(Reply::Assessment) | None => &editor.filter(|_| plans).unwrap_or(agent).allowed_tools,
        };
        let is_basic = |tool: &&str| READ_TOOLS.contains(tool) || EDIT_TOOLS.contains(tool);
        (agent.confined && (plans || agent.edits())).then(|| Briefing {
            plans,
            commands: match (
                runtime.cli().map(|cli| cli.has_own_shell),
                host.confinement.as_ref().map(|it| it.network),
            ) {
                (None, _) => Commands::Unknown,
                (Some(true), network) => Commands::OwnShell { network: network == Some(true) },
                (Some(false), Some(network)) => Commands::Server { network },
                (Some(false), None) => Commands::NotAtAll,
            },
            extra_tools: tools.iter().map(String::as_str).filter(|tool| !is_basic(tool)).collect(),
            verify: host.commands.verify.as_ref().map(|verify| &*verify.command),
            prepare: host.commands.prepare.as_deref(),
            baseline: launch.baseline.as_ref(),
        })
    }
}
