//! Why the calls of a function may not all be known.

use crate::Location;

/// The nearer to the top, the more it is likely to hide.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Unseen {
    /// The changed file is in a language that is not read, or could not be parsed.
    Unreadable,
    /// The search stopped at this many of something.
    Cap(usize, Capped),
    /// Code there chooses a function or a module at run time.
    Reflection(Location),
    /// A file that is not read as this language holds the name.
    Elsewhere { name: String, path: String },
    /// A file of this language is too large, or is not UTF-8.
    Skipped { path: String },
    /// Something of this name is used there, on an object or from a module that was not resolved.
    Unresolved { name: String, at: Location },
    /// The language, a framework or a base class may call this function without naming it.
    Implicit { name: String },
    /// This function is put away there, for whoever takes it out.
    Stored { name: String, at: Location },
    /// The agent tools of this file could not all be read.
    Tools { path: String },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Capped {
    Functions,
    Callers,
    Names,
    FilesRead,
    FilesParsed,
}
