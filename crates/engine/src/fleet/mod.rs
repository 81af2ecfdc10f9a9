//! A run that belongs to no one machine. Between legs it lies on `origin`, and its branch is `origin`'s.

mod berth;
mod parcel;
mod remote;
mod shelf;

use proofrun_run::{Run, Usage};

pub use self::berth::Berth;
pub use self::parcel::{Parcel, Parcels};
pub use self::remote::Remote;
pub(crate) use self::shelf::Landed;
pub use self::shelf::Shelf;
use crate::error::Result;

/// What a leg on a worker has besides a local one.
pub struct Fleet {
    pub shelf: Shelf,
    pub relay: Box<dyn Relay>,
}

/// The worker, as the engine sees it. An error ends the leg.
pub trait Relay: Send + Sync {
    /// `origin` holds the run as it is now, in the commit `save`. No step starts until this returns.
    fn saved(&self, run: &Run, save: &str) -> Result<()>;

    /// If not, the leg ends once the steps under way have.
    fn lets_start(&self, run: &Run) -> bool;

    /// What the runs on other machines have taken.
    fn others(&self, run: &Run) -> Result<Usage>;

    /// Reserves `usd` more for `run`, unless the others have taken more since they were last seen.
    fn reserve(&self, run: &Run, usd: f64) -> Result<bool>;
}
