//! The values of `--ship`.

use clap::ValueEnum;
use proofrun_graph::Ship;

#[derive(Clone, Copy, ValueEnum)]
pub enum Delivery {
    /// Leave the work on its own branch
    Branch,
    /// Merge it into the branch that the run began on
    Merge,
    /// Push it to `origin` and open a pull request with `gh`
    Pr,
}

impl From<Delivery> for Ship {
    fn from(delivery: Delivery) -> Self {
        match delivery {
            Delivery::Branch => Self::Branch,
            Delivery::Merge => Self::Merge,
            Delivery::Pr => Self::Pr,
        }
    }
}
