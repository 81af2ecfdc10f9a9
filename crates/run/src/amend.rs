//! More work on a run that has come to its end, with no new plan.

use crate::state::State;

impl State {
    /// Whether the run is one from a goal that has finished, or rests at or after its check.
    pub fn may_amend(&self) -> bool {
        let is_far_enough = |check: usize| self.is_finished() || self.nodes[check].calls > 0;
        self.goal_check().is_some_and(is_far_enough) && self.is_idle() && !self.has_landed() && !self.undone
    }

    /// The note goes to the agent that repairs. If the work never came so far, what failed runs again with it.
    pub(crate) fn amend(&mut self) {
        let Some((check, target)) = self.goal_check().and_then(|at| Some((at, self.loop_target(at)?))) else {
            return;
        };
        self.withdraw_landing();
        // A check that had failed, and passes on the same tree, was mended from outside.
        let was_sound = !self.failed.contains(&check) && !self.failed.contains(&target);
        self.landing.unamended = self.nodes[check].tree.clone().filter(|_| was_sound);
        self.renew_repairs();
        let is_early = self.edges.ancestors(target).iter().any(|at| self.failed.contains(at));
        self.retry_failed();
        if !is_early {
            self.fire_loop(check, target, "");
            (self.nodes[check].payload, self.nodes[target].rounds) = (None, 0);
            self.nodes[target].round.called_by_command = false;
        }
        self.landing.wanted = self.launch.ship;
        (self.landing.course.passed, self.landing.course.is_behind) = (None, false);
    }
}
