//! The token permissions that each job of a GitHub workflow ends up with.

use serde_json::Value;

use super::GrantKind;
use super::settings::{Reader, plain};

/// A job with no `permissions` gets what the repository's settings give, which may be everything.
pub const DEFAULT: &str = "the repository's default";
pub const ALL: &str = "all";

/// Each grant's `parts` hold its job and its scope.
pub fn read(reader: &mut Reader, workflow: &Value) {
    let mut grant = |job: &str, scope: &str, access: &str, near: &[&str]| {
        let grant = reader.grant(GrantKind::WorkflowPermission, &format!("{job}: {scope}"), access, near);
        grant.name = format!("{scope} in {job}");
        grant.parts.extend([("job".into(), job.into()), ("scope".into(), scope.into())]);
        grant.looseness = match access {
            "none" => 0,
            "read" | "read-all" => 1,
            _ => 2,
        };
    };
    let events = &workflow["on"];
    let event = "pull_request_target";
    if events == event
        || events.get(event).is_some()
        || events.as_array().is_some_and(|all| all.contains(&event.into()))
    {
        grant("its triggers", event, "secrets for runs that a fork starts", &[event]);
    }
    let no_jobs = serde_json::Map::from_iter([("the workflow".to_owned(), Value::Null)]);
    for (name, job) in workflow["jobs"].as_object().filter(|jobs| !jobs.is_empty()).unwrap_or(&no_jobs) {
        let holder = if job.is_null() { name.clone() } else { format!("job {name}") };
        match job.get("permissions").or(workflow.get("permissions")) {
            None | Some(Value::Null) => grant(&holder, ALL, DEFAULT, &[name]),
            Some(Value::Object(scopes)) if scopes.is_empty() => grant(&holder, ALL, "none", &["permissions"]),
            Some(Value::Object(scopes)) => {
                scopes.iter().for_each(|(scope, access)| grant(&holder, scope, &plain(access), &[scope]));
            }
            Some(access) => grant(&holder, ALL, &plain(access), &["permissions"]),
        }
    }
}
