//! The fleet as people use it: a real Temporal server on loopback, a bare `origin`, and workers that share nothing else.

#![allow(clippy::unwrap_used)]

mod crew;
#[allow(dead_code)]
#[path = "../cli/support/mod.rs"]
mod support;

mod edits;
mod goals;
mod landing;
mod limits;
mod losses;
mod moving;
mod real_agents;
mod recording;
mod trust;
