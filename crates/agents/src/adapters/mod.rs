//! One file for each agent CLI, with all that is known of it. Each fact was measured on the version
//! that its adapter names, against a scripted model.

use crate::adapter::Adapter;

macro_rules! adapters {
    ($($cli:ident,)*) => {
        $(mod $cli;)*
        /// In the order of preference.
        pub static CLIS: &[&Adapter] = &[$(&$cli::ADAPTER),*];
    };
}

adapters! {
    claude,
    codex,
    gemini,
    opencode,
}
