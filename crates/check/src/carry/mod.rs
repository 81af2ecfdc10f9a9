//! What git does not hold and a command may need: taking it along to a copy or a worktree.

mod mirror;
mod relocate;

pub use self::mirror::Mirror;
pub use self::relocate::Relocation;
