//! Signs that a change is not finished.

#[derive(Clone, Debug, PartialEq)]
pub enum Unfinished {
    /// These new tests cannot fail through the project's code, of so many new ones.
    Hollow {
        tests: Vec<(String, Hollow)>,
        of: usize,
    },
    Stub {
        function: String,
        form: Stub,
    },
    Suppression {
        directive: String,
        extent: Silenced,
    },
    Undeclared {
        package: String,
        manifest: String,
    },
    /// An import means this file, which git ignores.
    NotCommitted {
        file: String,
    },
    /// The kind of credential. Its value is in no fact.
    Secret {
        kind: &'static str,
    },
    NeverCalled {
        function: String,
    },
    /// The function is gone from the file `from`.
    StillUsed {
        function: String,
        from: String,
    },
    ConflictMarker,
}

/// Why a test cannot fail through the project's code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Hollow {
    NoAssertion,
    Constant,
    Swallowed,
    OwnMock,
    OwnCopy,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stub {
    /// It only says that it is not implemented.
    Refuses,
    /// It does nothing or returns a plain value, under a to-do.
    Placeholder,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Silenced {
    WholeFile,
    /// The command runs the checker, and the code that it complained of is as it was.
    Complaint,
    Line,
}
