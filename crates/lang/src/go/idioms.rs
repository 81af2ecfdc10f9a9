//! How Go names things.

use crate::idioms::Idioms;

pub static IDIOMS: Idioms = Idioms { entry: "main" };
