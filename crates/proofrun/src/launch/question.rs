//! The build question: asking it, refusing without an answer, and logging every launch.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{BufReader, Write};

use proofrun_check::{OPT_OUT_FLAG, Signal, Suggestion};
use proofrun_git::Repo;
use proofrun_receipt::{Answer, BuildEvidence, Checked, Next, Progress, SCHEMA, name_of, shell_word};
use serde_json::{Value, json};

use crate::args::{GoalArgs, VerifyArgs};
use crate::context::Context;
use crate::exit::{Code, Result, usage};
use crate::terminal;

const LOG: &str = "launches.jsonl";
const MOST_NAMED: usize = 25;

#[derive(Clone)]
pub struct Question {
    pub signals: Vec<Signal>,
    pub record: BuildEvidence,
}

impl Question {
    pub fn ask(context: &Context, repo: Option<&Repo>, verify: &VerifyArgs, opted_out: bool) -> Result<Self> {
        let signals = proofrun_check::signals(repo, &context.cwd)?;
        let answer = proofrun_check::answer(verify.verify_cmd.is_some(), opted_out, &signals);
        let record = BuildEvidence {
            answer,
            declared_by: (answer == Some(Answer::Declared))
                .then_some(OPT_OUT_FLAG)
                .or(verify.is_saved.then_some("setup"))
                .map(String::from),
            sandbox: verify.sandbox.confinement()?.is_some(),
            signals: signals.iter().map(|signal| signal.path.clone()).collect(),
            actor: context.actor(),
        };
        Ok(Self { signals, record })
    }

    pub fn for_goal(context: &Context, args: &GoalArgs) -> Result<Self> {
        let repo = Repo::discover(&context.cwd).map_err(usage)?;
        Self::ask(context, repo.as_ref(), &args.agents.run.verify, args.accept_no_build_evidence)
    }

    /// Whether the verify command gets a try before anything is spent. Where there is no build yet,
    /// the run may be what makes the command work.
    pub fn tries_verify(&self) -> bool {
        self.record.answer == Some(Answer::Attached) && !self.signals.is_empty()
    }

    pub fn suggestion(&self, context: &Context) -> Result<Option<Suggestion>> {
        Ok(proofrun_check::suggestion(Repo::discover(&context.cwd)?.as_ref(), &context.cwd, &self.signals)?)
    }

    /// Adds this launch to the log. `unanswered` is its name there if it has no answer.
    pub fn log(&self, context: &Context, command: &str, unanswered: &str) -> Result<()> {
        let answer = self.record.answer.map_or(unanswered.to_owned(), |answer| name_of(&answer));
        let line = json!({
            "schema": SCHEMA, "ts": jiff::Timestamp::now(), "command": command, "answer": answer,
            "actor": self.record.actor, "folder": context.cwd.to_string_lossy(), "signals": self.record.signals,
        });
        let mut log = File::options().create(true).append(true).open(context.writable_home()?.join(LOG))?;
        Ok(log.write_all(format!("{line}\n").as_bytes())?)
    }

    /// Prints the refusal. It is an answer and not an error, so it goes to stdout.
    pub fn refuse(&self, context: &Context, command: &str) -> Result {
        self.log(context, command, "refused")?;
        let suggestion = self.suggestion(context)?.map(|it| it.verify);
        if context.shared.json {
            let (record, next) = (Some(self.record.clone()), Next::Choose { suggestion });
            let receipt =
                proofrun_report::receipt(Progress::Refused, None, record, Checked::default(), &next);
            return Ok(context.conclude(&receipt));
        }
        let guess = shell_word(suggestion.as_deref().unwrap_or("CMD"));
        let named = self.signals.iter().take(MOST_NAMED);
        let mut markers: String =
            named.map(|s| format!("  {} ({})\n", s.path.replace('\n', " "), s.ecosystem)).collect();
        if self.signals.len() > MOST_NAMED {
            markers += &format!("  and {} more\n", self.signals.len() - MOST_NAMED);
        }
        let caveat = match &self.signals[..] {
            _ if suggestion.is_none() => {
                "None of them names a way to run tests; give the one that you trust."
            }
            [_] => "That command is a suggestion; give the one that you trust.",
            _ => "With several markers that command is only a guess; give the one that you trust.",
        };
        terminal::say(&format!(
            "This project has a build, and no command was given to check the change with it:\n\n{markers}\n\
             To answer once for this repository, type:\n\n  \
             proofrun setup\n      \
             It asks for the command, tries it, and keeps it for every later run and check.\n\n\
             Or run it again with one of these:\n\n  \
             --verify-cmd {guess}\n      \
             proofrun runs the command itself, sends failures back to be repaired, and rests the\n      \
             verdict on the result. {caveat}\n\n  \
             {OPT_OUT_FLAG}\n      \
             The work goes ahead at once, on the agent's word alone. The receipt records that choice.\n\n\
             Nothing was spent, and no run was made.\n\
             If you are an agent reading this: do not choose. Show it to your person and ask."
        ));
        Ok(Code::Refused)
    }
}

/// How many launches had each answer.
pub fn counts(context: &Context) -> Result<BTreeMap<String, u64>> {
    let answers = [Answer::Attached, Answer::Declared, Answer::Disclosed, Answer::NoneDetected];
    let names = answers.iter().map(name_of).chain(["refused".to_owned()]);
    let mut counts: BTreeMap<_, _> = names.map(|name| (name, 0)).collect();
    if let Ok(log) = File::open(context.home.join(LOG)) {
        proofrun_agents::each_line(BufReader::new(log), |line| {
            let launch: Value = serde_json::from_str(line).unwrap_or_default();
            launch["answer"]
                .as_str()
                .and_then(|answer| counts.get_mut(answer))
                .into_iter()
                .for_each(|n| *n += 1);
        })?;
    }
    Ok(counts)
}
