//! Small pieces of building an argv and reading an event, which every adapter uses.

use proofrun_process::Job;
use proofrun_receipt::Tokens;
use serde_json::Value;

pub(crate) fn args(job: &mut Job, args: &[&str]) {
    job.argv.extend(args.iter().map(|arg| (*arg).to_owned()));
}

pub(crate) fn option(job: &mut Job, flag: &str, value: Option<&str>) {
    if let Some(value) = value {
        args(job, &[flag, value]);
    }
}

pub(crate) fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

pub(crate) fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// The sums of the counts at the given JSON pointers.
pub(crate) fn tokens(usage: &Value, input: &[&str], output: &[&str]) -> Tokens {
    let sum =
        |at: &[&str]| at.iter().filter_map(|at| usage.pointer(at)?.as_u64()).fold(0, u64::saturating_add);
    Tokens { input: sum(input), output: sum(output) }
}
