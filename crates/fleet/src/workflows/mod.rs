//! The workflows. Each runs for days, so a change to what one does, or in which order, goes behind
//! `ctx.patched`; the recorded histories in `histories/` hold that.

pub mod budget;
pub mod goal;
pub mod line;
#[cfg(test)]
mod replay;
