//! A run's progress on stderr: a line for each event, and on a terminal a live line for each node.

use std::collections::HashMap;

use jiff::Timestamp;
use proofrun_agents::Runtime;
use proofrun_engine::Update;
use proofrun_graph::Kind;
use proofrun_process::Env;
use proofrun_receipt::name_of;
use proofrun_report::{elapsed, receipt_of};
use proofrun_run::{Again, Ending, Event, Run, Step};

use crate::launch::screens;
use crate::live::Live;
use crate::terminal;

const MOST_LIVE: usize = 10;

pub struct Progress {
    live: Live,
    aloud: bool,
    doing: HashMap<String, String>,
}

impl Progress {
    pub fn new(env: &Env, aloud: bool) -> Self {
        Self { live: Live::new(env), aloud, doing: HashMap::new() }
    }

    pub fn observe(&mut self, state: &Run, update: &Update<'_>) {
        let live = self.live.is_seen();
        let line = match update {
            Update::Recorded(record) => {
                if let Event::AttemptStarted { node, .. } = &record.event {
                    self.doing.remove(node);
                }
                describe(state, &record.event, !live)
            }
            Update::Progress { node, text } if live => {
                self.doing.insert((*node).into(), (*text).into()).and(None)
            }
            Update::Progress { node, text } => Some(format!("{node}: {text}")),
            Update::Queued(text) => Some((*text).to_owned()),
            Update::Resting => Some(format!("Waiting. {}", receipt_of(state.account(true)).next_action)),
            Update::Tick => return self.redraw(state),
        };
        if let Some(line) = line.filter(|_| self.aloud) {
            self.clear();
            terminal::note(&line);
        }
    }

    pub fn clear(&mut self) {
        self.live.clear();
    }

    fn redraw(&mut self, state: &Run) {
        let (now, spent) = (Timestamp::now(), state.spend().known_usd);
        let lines = state.running().take(MOST_LIVE).map(|attempt| {
            let time = elapsed(attempt.since.map_or(0.0, |since| now.duration_since(since).as_secs_f64()));
            // A CLI tells its cost only at the end of a call.
            let cost = match attempt.runtime {
                Some(_) if spent > 0.0 => {
                    format!("  ${:.2} so far, ${spent:.2} in the run", attempt.known_cost_usd)
                }
                Some(runtime) if Runtime::named(runtime).is_ok_and(Runtime::reports_cost) => {
                    "  no cost reported yet".into()
                }
                Some(_) => "  cost unknown".into(),
                None => String::new(),
            };
            let doing = self.doing.get(attempt.node).map_or(String::new(), |doing| format!("  {doing}"));
            format!("  {}  {time}{cost}{doing}", attempt.node)
        });
        self.live.draw(lines);
    }
}

/// An event in a line for people, if it is worth one. `state` is the state after it.
pub fn describe(state: &Run, event: &Event, starts: bool) -> Option<String> {
    let first = |text: &str| text.lines().next().unwrap_or_default().to_owned();
    Some(match event {
        Event::AttemptStarted { node, attempt, step: Step::Work, .. } if starts => {
            if matches!(state.node(node)?.kind, Kind::Gate { .. }) {
                return None;
            }
            format!(
                "{node}: started{}",
                if *attempt > 1 { format!(", attempt {attempt}") } else { String::new() }
            )
        }
        Event::AttemptFinished { ending: Ending::Planned { nodes }, .. } => {
            screens::plan(&state.launch, nodes.iter())
        }
        Event::AttemptFinished { node, ending: Ending::Moved(placement), .. } => {
            format!("{node}: merged with the tip, {}", placement.onto.get(..10)?)
        }
        Event::NodePassed { node, basis, .. } => {
            let cost = Some(state.attempt(node)?.known_cost_usd).filter(|usd| *usd > 0.0);
            format!(
                "{node}: passed ({}{})",
                name_of(basis),
                cost.map_or(String::new(), |usd| format!(", ${usd:.2}"))
            )
        }
        Event::ShipPutOff { reason } => format!("not shipped: {}", first(reason)),
        Event::NodeFailed { node, reason } => format!("{node}: failed: {}", first(reason)),
        Event::NodeRetried { node, why } => match why {
            Again::Failure(failure) => format!("{node}: {}; trying again", first(&failure.reason)),
            Again::Restate => format!("{node}: asking it to state its outcome"),
            Again::Overload { .. } => {
                format!("{node}: the model service is overloaded; trying again shortly")
            }
            Again::Share => format!("{node}: it used up its share of the budget; running it again with more"),
            Again::Unknown => format!("{node}: trying again"),
            Again::Lost => format!("{node}: the attempt was lost, at an unknown cost; running it again"),
        },
        Event::NodeWaiting { node, kind, message } => {
            format!("{node}: waiting ({}): {}", name_of(kind), message.replace('\n', "\n    "))
        }
        Event::LoopFired { node, payload, .. } => {
            let why = first(payload);
            let target = &state.node(node)?.feedback.as_ref()?.rerun;
            format!(
                "{node}: {}; back to {target}",
                proofrun_receipt::clip(why.trim_end_matches(". From its output:"), 160)
            )
        }
        Event::CheckpointAutoDecided { node, question, .. } => {
            format!("{node}: left to decide for itself: {}", first(question))
        }
        Event::LimitReached { node, message, until } => {
            format!(
                "{node}: usage limit until {}: {}",
                until.strftime("%Y-%m-%d %H:%M:%S UTC"),
                first(message)
            )
        }
        Event::CheckLapsed { node, reason } | Event::RepairTakenBack { node, reason } => {
            format!("{node}: {reason}; checking again")
        }
        Event::Answered { answer, .. } => {
            format!(
                "{}: {} ({})",
                answer.node,
                if answer.approve { "approved" } else { "rejected" },
                name_of(&answer.actor)
            )
        }
        Event::AnswerRefused { answer, reason } => {
            format!("{}: an answer was refused: {reason}", answer.node)
        }
        _ => return None,
    })
}
