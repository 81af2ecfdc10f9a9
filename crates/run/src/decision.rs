//! What the fold has decided, with its reasons as facts. The journal holds their words.

use proofrun_graph::Cause;
use proofrun_receipt::WaitKind;
use proofrun_receipt::node::Setback;

use crate::event::{Again, Answer, Event, Failure};

#[derive(Debug, PartialEq)]
pub enum Decision {
    /// An event that needs no new words.
    Record(Event),
    Fail {
        node: String,
        why: Setback,
    },
    Retry {
        node: String,
        cause: Cause,
        why: Setback,
        evidence: Option<Setback>,
    },
    Loop {
        node: String,
        evidence: Setback,
    },
    /// A loop for work that passed its command.
    Finish {
        node: String,
        open: Setback,
    },
    TakeBack {
        node: String,
        why: Setback,
    },
    Review {
        node: String,
        about: Setback,
    },
    Lapse {
        node: String,
        why: Setback,
    },
    PutOff {
        why: Setback,
    },
    Refuse {
        answer: Answer,
        why: Setback,
    },
}

impl Decision {
    /// The event that records this.
    pub fn worded(self, word: impl Fn(Setback) -> String) -> Event {
        match self {
            Self::Record(event) => event,
            Self::Fail { node, why } => Event::NodeFailed { node, reason: word(why) },
            Self::Retry { node, cause, why, evidence } => {
                let (cause, reason, evidence) = (Some(cause), word(why), evidence.map(&word));
                let failure = Failure { cause, reason, evidence, logged_out: false };
                Event::NodeRetried { node, why: Again::Failure(failure) }
            }
            Self::Loop { node, evidence } => {
                Event::LoopFired { node, payload: word(evidence), finishing: false }
            }
            Self::Finish { node, open } => Event::LoopFired { node, payload: word(open), finishing: true },
            Self::TakeBack { node, why } => {
                Event::RepairTakenBack { node, reason: word(Setback::TakenBack(Box::new(why))) }
            }
            Self::Review { node, about } => {
                Event::NodeWaiting { node, kind: WaitKind::Review, message: word(about) }
            }
            Self::Lapse { node, why } => Event::CheckLapsed { node, reason: word(why) },
            Self::PutOff { why } => Event::ShipPutOff { reason: word(why) },
            Self::Refuse { answer, why } => Event::AnswerRefused { answer, reason: word(why) },
        }
    }
}
