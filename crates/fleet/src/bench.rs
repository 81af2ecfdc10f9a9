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
    /// A goal that fails again says nothing new of the machine.
    pub fn note(&mut self, outcome: &Outcome, was_troubled: bool, now: u64) {
        match outcome {
            Outcome::Held(until) => {
                (self.held_until, self.until) = (self.held_until.max(Some(*until)), self.until.max(*until));
            }
            Outcome::Trouble(_) => {
                self.troubles += u32::from(!was_troubled);
                self.until =
                    self.until.max(now + (1 << self.troubles.saturating_sub(1).min(10)).min(LONGEST));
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
    fn each_new_goal_that_meets_trouble_doubles_the_wait_and_none_shortens_a_usage_limit() {
        let (mut bench, trouble) = (Bench::default(), Outcome::Trouble(String::new()));
        let mut wait_after = |outcome: &Outcome, was_troubled, now| {
            bench.note(outcome, was_troubled, now);
            bench.until.saturating_sub(now)
        };
        let waits = Vec::from_iter((0..13).map(|n| wait_after(&trouble, n == 2, n * 1000)));
        assert_eq!(waits, [1, 2, 2, 4, 8, 16, 32, 64, 128, 256, 512, 600, 600]);
        assert_eq!([&Outcome::Done, &trouble].map(|it| wait_after(it, false, 20_000)), [0, 1]);
        assert_eq!([&Outcome::Held(30_000), &trouble].map(|it| wait_after(it, false, 21_000)), [9000, 9000]);
    }
}
