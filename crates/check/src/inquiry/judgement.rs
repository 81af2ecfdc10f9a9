//! What the trials showed.

use proofrun_receipt::trials::{Doubt, Found, Proof};
use proofrun_receipt::{Evidence, Finding};

use super::entries::Entry;

#[derive(Debug, Default)]
pub struct Judgement {
    /// One for each of the reading's files, in their order.
    pub entries: Vec<Entry>,
    /// Where a file that has its entry is below the bar.
    pub shortfalls: Vec<(String, Doubt)>,
    /// The gaps of the command itself.
    pub doubts: Vec<Doubt>,
    pub findings: Vec<Finding<Found>>,
    /// The strongest first.
    pub proof: Vec<Proof>,
    pub evidence: Evidence,
}
