//! What a run has to say of its own, beside its checks.

#[derive(Clone, Debug, PartialEq)]
pub enum RunFact {
    /// An agent tried these tools and was refused.
    Denied {
        tools: Vec<String>,
    },
    /// A node was held back, because it would load host configuration that changed during the run.
    WouldLoad {
        node: String,
        file: String,
    },
    /// Host configuration changed during the run, and is in no tree.
    HostUnseen {
        file: String,
    },
    VerifyChanged {
        first: String,
        now: String,
    },
}
