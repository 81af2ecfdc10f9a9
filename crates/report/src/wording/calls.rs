//! The words for calls that may be missing.

use proofrun_receipt::calls::{Capped, Unseen};

/// One reason of each kind, and how many more there are.
pub fn words(mut reasons: Vec<Unseen>) -> String {
    let all = reasons.len();
    reasons.dedup_by_key(|reason| std::mem::discriminant(reason));
    let more =
        Some(all - reasons.len()).filter(|more| *more > 0).map(|more| format!("and {more} more like these"));
    Vec::from_iter(reasons.into_iter().map(reason).chain(more)).join("; ")
}

fn reason(unseen: Unseen) -> String {
    match unseen {
        Unseen::Unreadable => "the functions of this file cannot be read".into(),
        Unseen::Cap(most, what) => {
            let what = match what {
                Capped::Functions => "changed functions",
                Capped::Callers => "callers",
                Capped::Names => "names followed",
                Capped::FilesRead => "files read",
                Capped::FilesParsed => "files parsed",
            };
            format!("the search stopped at {most} {what}")
        }
        Unseen::Reflection(at) => format!("{at} chooses what to call at run time"),
        Unseen::Elsewhere { name, path } => format!("{path} names {name}, and its calls are not read"),
        Unseen::Skipped { path } => format!("{path} could not be read"),
        Unseen::Unresolved { name, at } => format!("the {name} at {at} may be this one or another"),
        Unseen::Implicit { name } => format!("{name} may be called without being named"),
        Unseen::Stored { name, at } => format!("{name} is put away at {at}, for a caller that is not known"),
        Unseen::Tools { path } => format!("the tools of {path} were not all read"),
    }
}
