//! The programs that check a language's code, as a command line names them.

/// Each column holds words separated by spaces. `a:b` is the word `b` in a command that has `a`
/// before it.
pub struct Checkers {
    /// Programs that run a task by its name.
    pub drivers: &'static str,
    /// Programs that run tests and nothing else.
    pub tests: &'static str,
    /// Programs that run tests, and whatever else they are set up for.
    pub suites: &'static str,
    /// Linters, formatters and type checkers.
    pub linters: &'static str,
    /// Flags that keep only what they name. `*` is a word straight after the program's own.
    pub keeping: &'static str,
    /// Flags that leave something out, or forgive it.
    pub skipping: &'static str,
}
