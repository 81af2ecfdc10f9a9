//! `proofrun chat`: talk, and let a request for work become a plan and a question.

use std::io::{self, IsTerminal};

use clap::Args;
use proofrun_engine::Leg;
use proofrun_graph::flows::{Routed, Turn, history, route, router};
use proofrun_process::head;
use proofrun_receipt::{Answer, Verdict};
use proofrun_run::{Launch, Origin};
use rustyline::DefaultEditor;

use super::auto::FlowArgs;
use crate::context::Context;
use crate::exit::{Code, Result, usage};
use crate::launch::question::Question;
use crate::launch::{self, screens};
use crate::{answers, terminal};

#[derive(Args)]
pub struct ChatArgs {
    #[command(flatten)]
    flow: FlowArgs,
}

struct Chat<'a> {
    flow: &'a FlowArgs,
    context: &'a Context,
    editor: DefaultEditor,
    question: Question,
    /// What every call of this chat starts from. Its budget is what is left of the chat's.
    launch: Launch,
    turns: Vec<Turn>,
    plans: u32,
}

pub fn run(mut args: ChatArgs, context: &mut Context) -> Result {
    answers::fill_goal(&mut args.flow.goal, context)?;
    if context.shared.json {
        return Err(usage("chat has no --json; use `proofrun auto GOAL --json`"));
    }
    let question = Question::for_goal(context, &args.flow.goal)?;
    let launch = args.flow.launch(context, Origin::Chat, "chat", &question)?;
    screens::billing(&launch, &context.env).iter().for_each(|line| terminal::note(line));
    terminal::note("Ask about this repository, or for a change. `exit` ends the chat.");
    let editor = DefaultEditor::new()?;
    let mut chat = Chat { flow: &args.flow, context, editor, question, launch, turns: Vec::new(), plans: 0 };
    while let Some(said) = chat.read("> ").filter(|said| !["exit", "quit"].contains(&said.as_str())) {
        if !said.is_empty() {
            chat.editor.add_history_entry(&said)?;
            let answered = chat.respond(&said)?;
            chat.turns.push(Turn { said, answered });
        }
    }
    Ok(Code::Passed)
}

impl Chat<'_> {
    fn read(&mut self, prompt: &str) -> Option<String> {
        if !io::stdin().is_terminal() {
            terminal::say(prompt.trim_end());
        }
        self.editor.readline(prompt).ok().map(|line| line.trim().to_owned())
    }

    fn spend(&mut self, usd: f64) {
        self.launch.budget_usd = self.launch.budget_usd.map(|budget| (budget - usd).max(0.0));
    }

    fn leg(&self) -> Leg {
        Leg { budget_usd: None, ..self.flow.goal.agents.run.leg() }
    }

    /// Gives what the conversation should remember of this turn.
    fn respond(&mut self, said: &str) -> Result<String> {
        let mut turn =
            Launch { graph: router(), calls_before: self.turns.len() as u32, ..self.launch.clone() };
        turn.inputs.extend([("message".into(), said.into()), ("history".into(), history(&self.turns))]);
        let first = self.turns.is_empty() && self.question.tries_verify();
        let routed = launch::scratch(self.context, turn, &self.leg(), first)?;
        self.launch.baseline.clone_from(&routed.held.run.launch.baseline);
        self.spend(routed.held.run.spend().known_usd);
        let attempt = routed
            .held
            .run
            .attempt("chat")
            .filter(|_| routed.receipt.verdict.is_some_and(|v| v != Verdict::Failed));
        let reply = match attempt {
            Some(attempt) => route(&head(&routed.held.dir.reply("chat", attempt.number), 1 << 20)?),
            None => Routed::Reply(routed.receipt.headline.clone()),
        };
        match reply {
            Routed::Goal(goal) => self.work(&goal),
            Routed::Reply(reply) => {
                terminal::say(&reply);
                Ok(reply)
            }
        }
    }

    fn work(&mut self, goal: &str) -> Result<String> {
        // An earlier run of this chat may have made a build.
        let mut question = Question::for_goal(self.context, &self.flow.goal)?;
        let mut launch = Launch {
            title: goal.into(),
            build_evidence: Some(question.record.clone()),
            ..self.launch.clone()
        };
        launch.inputs.insert("goal".into(), goal.into());
        let planning = Launch { calls_before: self.plans, ..launch.clone() };
        let (steps, planned) = self.flow.preview(self.context, &planning, &self.leg(), false)?;
        let spent = planned.held.run.spend();
        self.plans = planned.held.run.attempt("plan").map_or(self.plans, |attempt| attempt.number);
        self.spend(spent.known_usd);
        if steps.is_empty() {
            terminal::say(&planned.receipt.headline);
            return Ok(format!("(No plan could be made for: {goal})"));
        }
        terminal::say(&format!("Goal: {goal}\n{}", screens::plan(&launch, steps.iter())));
        if !self
            .read("Run it? [y/N] ")
            .is_some_and(|reply| ["y", "yes"].contains(&reply.to_lowercase().as_str()))
        {
            terminal::say("Nothing ran.");
            return Ok(format!("(The developer declined the plan for: {goal})"));
        }
        if question.record.answer.is_none() {
            (question.record.answer, question.record.declared_by) =
                (Some(Answer::Disclosed), Some("chat-confirm".into()));
        }
        question.log(self.context, "chat", "refused")?;
        let launch =
            Launch { plan: Some(steps), planning: spent, build_evidence: Some(question.record), ..launch };
        let receipt = launch::start(self.context, launch, &self.leg(), false)?;
        self.spend(receipt.run.as_ref().map_or(0.0, |run| run.known_cost_usd - spent.known_usd));
        self.launch.baseline = None;
        self.context.conclude(&receipt);
        Ok(format!("(A run for the goal \"{goal}\" ended. {})", receipt.headline))
    }
}
