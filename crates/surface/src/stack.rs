//! A thread for work that recurses.

use crate::error::Error;

/// Lowering and evaluation recurse to their stated limits, which needs more than a default stack.
/// The pages are only reserved.
pub const STACK: usize = 256 << 20;

pub fn on_deep_stack<T: Send>(work: impl FnOnce() -> Result<T, Error> + Send) -> Result<T, Error> {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(STACK).spawn_scoped(scope, work)?;
        thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}
