//! What Temporal carries from a person to a worker. It is stored: add fields with defaults, and change none.

use proofrun_receipt::Actor;
use proofrun_run::{Answer, Listed};
use serde::{Deserialize, Serialize};

/// What a goal's run is made from.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Brief {
    pub text: String,
    pub listed: Listed,
    pub inputs: Vec<(String, String)>,
    pub max_repairs: u32,
    pub max_cycles: u32,
    pub continue_on_fail: bool,
}

/// What a leg begins with.
#[derive(Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Errand {
    pub answer: Option<Answer>,
    pub amend: Option<(String, Actor)>,
    pub retry_failed: bool,
}
