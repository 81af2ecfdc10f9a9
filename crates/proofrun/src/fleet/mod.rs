//! `--fleet`: a backlog on many machines. Temporal is reached through `proofrun-fleet`, and runs through `origin`.

pub mod batch;
pub mod carried;
pub mod clean;
pub mod leg;
pub mod link;
mod pipe;
pub mod seen;
pub mod steer;
mod wait;
