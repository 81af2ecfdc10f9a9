//! Whether this worker takes new goals now. Pure.

use proofrun_wire::Outcome;

/// The longest, in seconds, that it sits out after trouble.
const LONGEST: u64 = 600;

/// Times are in Unix seconds.
#[derive(Clone, Debug, Default)]
pub struct Bench {
    /// When its usage limit resets.
    pub held_until: Option<u64>,
    /// It takes no new goal before this.
    pub until: u64,
    troubles: u32,
    pub is_leaving: bool,
    /// Why it can do no goal.
    pub unfit: Option<String>,
}

impl Bench {
    /// A machine that fails every leg at once would otherwise use up the tries of every goal in the queue.
    pub fn note(&mut self, outcome: &Outcome, now: u64) {
        match outcome {
            Outcome::Held(until) => {
                (self.held_until, self.until) = (self.held_until.max(Some(*until)), self.until.max(*until));
            }
            Outcome::Trouble(_) => {
                self.until = self.until.max(now + (1 << self.troubles.min(10)).min(LONGEST));
                self.troubles += 1;
            }
            Outcome::Unfit(why) => (self.is_leaving, self.unfit) = (true, Some(why.clone())),
            Outcome::Done => self.troubles = 0,
            Outcome::Spent | Outcome::Refused(_) => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_trouble_in_a_row_doubles_the_wait_and_none_shortens_a_usage_limit() {
        let (mut bench, trouble) = (Bench::default(), Outcome::Trouble(String::new()));
        let mut wait_after = |outcome: &Outcome, now| {
            bench.note(outcome, now);
            bench.until.saturating_sub(now)
        };
        let waits = Vec::from_iter((0..12).map(|n| wait_after(&trouble, n * 1000)));
        assert_eq!(waits, [1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 600, 600]);
        assert_eq!([wait_after(&Outcome::Done, 20_000), wait_after(&trouble, 20_000)], [0, 1]);
        assert_eq!([wait_after(&Outcome::Held(30_000), 21_000), wait_after(&trouble, 21_000)], [9000, 9000]);
    }
}
