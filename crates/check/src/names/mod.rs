//! Who names what in the head of a change. Files are screened by word, and parsed only on a hit.

mod index;
mod outline;
mod users;

pub use self::index::{Index, MOST_PARSED, MOST_READ};
pub use self::outline::{Defined, Outline, Symbol};
pub use self::users::{Tie, Use, Users, shares_names};
