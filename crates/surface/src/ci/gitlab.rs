//! GitLab's pipeline, with the files of the same repository that it includes.

use std::collections::BTreeMap;
use std::rc::Rc;

use proofrun_receipt::surface::{CiEvent, Weakening};
use serde_json::Value;

use super::condition::{MAIN, Odds, Term, odds};
use super::step::{Filter, Run, Setting, Step, document, texts};
use crate::data::items;
use crate::snapshot::Snapshot;

/// These end the search in a job that extends or refers to itself.
const MAX_PARENTS: usize = 50;
const MAX_ITEMS: usize = 2000;

/// Every top-level key, with the file that gives it.
type Pipeline = BTreeMap<String, (String, Value)>;

pub fn steps(snapshot: &Snapshot) -> Vec<Step> {
    let (mut pipeline, mut paths, mut read) = (Pipeline::new(), vec![".gitlab-ci.yml".to_owned()], 0);
    while let Some(path) = paths.get(read).cloned() {
        read += 1;
        let Some(Value::Object(keys)) = document(snapshot, &path) else { continue };
        for include in keys.get("include").into_iter().flat_map(items) {
            let named = Filter::new(
                &include.get("local").unwrap_or(include).as_str().map(relative).into(),
                &Value::Null,
            );
            let found = snapshot.entries().iter().filter(|it| !named.is_open() && named.admits(&it.path));
            let new: Vec<_> =
                found.map(|entry| entry.path.clone()).filter(|it| !paths.contains(it)).collect();
            paths.extend(new);
        }
        for (name, value) in keys {
            // A file's own keys win over those of the files that it includes.
            let (_, known) = pipeline.entry(name).or_insert((path.clone(), value.clone()));
            if let (Value::Object(known), Value::Object(more)) = (known, value) {
                more.into_iter().for_each(|(key, value)| _ = known.entry(key).or_insert(value));
            }
        }
    }
    let mut steps = Vec::new();
    for (name, (path, _)) in pipeline.iter().filter(|(name, _)| !name.starts_with('.')) {
        let key = |key| inherited(&pipeline, name, key);
        // The pipeline of a branch checks its merge request too.
        let sources = [
            (CiEvent::PullRequest, "merge_request_event"),
            (CiEvent::PullRequest, "push"),
            (CiEvent::Main, "push"),
            (CiEvent::Other, "schedule"),
        ];
        let paths = Rc::new(Filter::new(&key("only")["changes"], &key("except")["changes"]));
        let runs = sources.map(|(event, name)| Run::new(event, name, paths.clone())).into();
        let mut setting = Setting { path: path.clone(), job: name.clone(), runs, ..Setting::default() };
        let rules = [inherited(&pipeline, "workflow", "rules"), key("rules")];
        for run in &mut setting.runs {
            rules.iter().filter(|it| !it.is_null()).for_each(|it| follow(run, &expand(&pipeline, it)));
            run.lower(lists(run, key("only")).unwrap_or(Odds::Always), None);
            run.lower(lists(run, key("except")).map_or(Odds::Always, Odds::not), None);
            run.lower(
                if is_automatic(key("when")) { Odds::Always } else { Odds::Never },
                Some("when: manual"),
            );
        }
        if key("allow_failure") == true {
            setting.softened = Some(Weakening::Forgiven("allow_failure"));
        }
        let lines = ["before_script", "script"].map(|it| expand(&pipeline, key(it))).concat();
        let script: Vec<_> = lines.into_iter().filter_map(Value::as_str).collect();
        steps.extend(setting.script(snapshot, &script.join("\n"), true));
    }
    steps
}

fn relative(path: &str) -> &str {
    path.trim_start_matches('/').trim_start_matches("./")
}

/// A key of `job`, or of the last job that it extends and that has one.
fn inherited<'p>(pipeline: &'p Pipeline, job: &str, key: &str) -> &'p Value {
    let mut waiting = vec![job.to_owned()];
    let next = || {
        let keys = pipeline.get(&waiting.pop()?).map_or(&Value::Null, |(_, keys)| keys);
        waiting.extend(texts(&keys["extends"]));
        Some(keys)
    };
    std::iter::from_fn(next).take(MAX_PARENTS).find_map(|keys| keys.get(key)).unwrap_or(&Value::Null)
}

/// The items of nested lists. A `!reference` has lost its tag, and is known by naming a job's key.
fn expand<'p>(pipeline: &'p Pipeline, value: &'p Value) -> Vec<&'p Value> {
    let (mut found, mut waiting) = (Vec::new(), vec![value]);
    for _ in 0..MAX_ITEMS {
        let Some(value) = waiting.pop() else { break };
        match value.as_array().map(Vec::as_slice) {
            None => found.push(value),
            Some([Value::String(job), Value::String(key)]) if !inherited(pipeline, job, key).is_null() => {
                waiting.push(inherited(pipeline, job, key));
            }
            Some(items) => waiting.extend(items.iter().take(MAX_ITEMS).rev()),
        }
    }
    found
}

fn is_automatic(when: &Value) -> bool {
    !matches!(when.as_str(), Some("never" | "manual" | "on_failure"))
}

/// The first rule that holds decides.
fn follow(run: &mut Run, rules: &[&Value]) {
    let (mut runs, mut reached) = (Odds::Never, Odds::Always);
    for rule in rules {
        let holds = rule["if"].as_str().map_or(Odds::Always, |text| odds(text, &|name| lookup(run, name)));
        if is_automatic(&rule["when"]) && rule["allow_failure"] != true {
            if holds.min(reached) > runs {
                let changes = rule["changes"].get("paths").unwrap_or(&rule["changes"]);
                (runs, run.paths) = (holds.min(reached), Rc::new(Filter::new(changes, &Value::Null)));
            }
        } else if rule.get("changes").or(rule.get("exists")).is_none() {
            reached = reached.min(holds.not());
        }
    }
    run.lower(runs, None);
}

fn lookup(run: &Run, name: &str) -> Term {
    let branch = || Term::is(if run.event == CiEvent::PullRequest { "topic" } else { MAIN[0] });
    let is_request = run.name == "merge_request_event";
    match name.trim_start_matches("$CI_") {
        "PIPELINE_SOURCE" => Term::is(&run.name),
        "COMMIT_BRANCH" if is_request => Term::is(""),
        "COMMIT_BRANCH" | "COMMIT_REF_NAME" => branch(),
        "DEFAULT_BRANCH" | "MERGE_REQUEST_TARGET_BRANCH_NAME" => Term::is(MAIN[0]),
        "MERGE_REQUEST_ID" | "MERGE_REQUEST_IID" => Term::is(if is_request { "1" } else { "" }),
        "COMMIT_TAG" if run.event != CiEvent::Other => Term::is(""),
        "COMMIT_TAG" | "PROJECT_PATH" | "PROJECT_NAMESPACE" => Term::Varies,
        _ => Term::Unknown,
    }
}

/// Whether an `only` or an `except` names `run`. `None` when it has no refs.
fn lists(run: &Run, list: &Value) -> Option<Odds> {
    let names = |name: &String| match (name.split('@').next().unwrap_or(name), run.event) {
        ("merge_requests", _) => run.name == "merge_request_event",
        ("branches" | "pushes", _) => run.name == "push",
        (name, CiEvent::Main) => MAIN.iter().any(|main| name.contains(main)),
        (name, CiEvent::Other) => matches!(name, "schedules" | "tags"),
        (_, CiEvent::PullRequest | CiEvent::Branch) => false,
    };
    let refs = texts(list.get("refs").unwrap_or(list));
    (!refs.is_empty()).then(|| if refs.iter().any(names) { Odds::Always } else { Odds::Never })
}
