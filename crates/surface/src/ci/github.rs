//! GitHub's workflows, with the workflows and composite actions of the same repository that they call.

use std::collections::BTreeMap;
use std::rc::Rc;

use proofrun_lang::paths::{folder_of, join};
use proofrun_lang::shell;
use proofrun_receipt::surface::{CiEvent, Weakening};
use regex::{Captures, regex};
use serde_json::Value;

use super::condition::{MAIN, Odds, Term, odds};
use super::step::{Filter, Run, Setting, Step, document, texts};
use crate::snapshot::Snapshot;
use crate::trust;

pub const WORKFLOWS: &str = ".github/workflows";

/// Files that call each other are followed this deep, and this often in all.
const MAX_DEPTH: usize = 10;
const MAX_CALLS: usize = 5000;

/// Contexts that tell one ordinary run from another.
const VARYING: &[&str] = &[
    "matrix.",
    "runner.",
    "steps.",
    "needs.",
    "inputs.",
    "hashFiles(",
    "github.repository",
    "github.event.repository.",
    "github.event.pull_request.draft",
];

pub fn steps(snapshot: &Snapshot) -> Vec<Step> {
    let mut reader = Reader { snapshot, steps: Vec::new(), calls_left: MAX_CALLS };
    let paths = snapshot.under(WORKFLOWS).iter().map(|entry| entry.path.as_str());
    for path in paths.filter(|path| folder_of(path) == WORKFLOWS && trust::is_workflow(path)) {
        if let Some(workflow) = document(snapshot, path) {
            let setting =
                Setting { path: path.to_owned(), runs: runs(&workflow["on"]), ..Setting::default() };
            reader.workflow(&workflow, &setting, 0);
        }
    }
    reader.steps
}

fn runs(on: &Value) -> Vec<Run> {
    let names = on.as_object().map_or_else(|| texts(on), |events| events.keys().cloned().collect());
    let mut runs = Vec::new();
    for name in &names {
        let trigger = &on[name];
        let has = |keys: [&str; 2]| keys.iter().any(|key| trigger.get(key).is_some());
        let branches = Filter::new(&trigger["branches"], &trigger["branches-ignore"]);
        let on_main = MAIN.iter().any(|name| branches.admits(name));
        let each_push = trigger.get("types").is_none_or(|types| texts(types).contains(&"synchronize".into()));
        let events = match name.as_str() {
            "workflow_dispatch" | "workflow_call" => vec![],
            "pull_request" | "pull_request_target" if on_main && each_push => vec![CiEvent::PullRequest],
            "push" if has(["branches", "branches-ignore"]) || !has(["tags", "tags-ignore"]) => {
                let events = [(CiEvent::Main, on_main), (CiEvent::Branch, branches.admits("any"))];
                events.into_iter().map(|(event, holds)| if holds { event } else { CiEvent::Other }).collect()
            }
            "merge_group" => vec![CiEvent::Main],
            _ => vec![CiEvent::Other],
        };
        let paths = Rc::new(Filter::new(&trigger["paths"], &trigger["paths-ignore"]));
        runs.extend(events.into_iter().map(|event| Run::new(event, name, paths.clone())));
    }
    runs
}

fn matrix(job: &Value) -> BTreeMap<String, Vec<String>> {
    let (matrix, mut values) = (&job["strategy"]["matrix"], BTreeMap::<_, Vec<_>>::new());
    let rows = matrix["include"].as_array().into_iter().flatten();
    for (name, listed) in rows.chain([matrix]).filter_map(Value::as_object).flatten() {
        values.entry(name.clone()).or_default().extend(texts(listed));
    }
    // A name that only `include` gives is empty in the other runs.
    values
        .iter_mut()
        .filter(|(name, _)| matrix.get(name).is_none())
        .for_each(|(_, all)| all.push(String::new()));
    let is_computed = |all: &[String]| all.iter().any(|value| value.contains("${{"));
    if is_computed(&texts(&matrix["include"])) {
        values.clear();
    }
    values.values_mut().filter(|all| is_computed(all)).for_each(Vec::clear);
    values
}

fn lookup(matrix: &BTreeMap<String, Vec<String>>, run: Option<&Run>, name: &str) -> Term {
    match (name, run.map(|run| (run.event, &run.name))) {
        ("github.event_name", Some((_, name))) => Term::is(name),
        ("github.ref", Some((CiEvent::Main, _))) => Term::is("refs/heads/main"),
        ("github.ref_name", Some((CiEvent::Main, _))) => Term::is(MAIN[0]),
        ("github.ref", Some((CiEvent::PullRequest, _))) => Term::is("refs/pull/1/merge"),
        ("github.ref" | "github.ref_name", Some((CiEvent::Other, _))) => Term::Varies,
        ("github.event.pull_request", Some((CiEvent::PullRequest, _))) => Term::is("true"),
        _ => match name
            .strip_prefix("matrix.")
            .filter(|key| !key.contains(['.', '[']))
            .map(|key| matrix.get(key))
        {
            Some(Some(values)) if !values.is_empty() => Term::OneOf(values.clone()),
            Some(None) if !matrix.is_empty() => Term::is(""),
            Some(_) | None if VARYING.iter().any(|context| name.contains(context)) => Term::Varies,
            Some(_) | None => Term::Unknown,
        },
    }
}

/// The expression of a key that holds one, with or without its braces.
fn expression(value: &Value) -> Option<String> {
    texts(value).pop().map(|text| text.replace("${{", "").replace("}}", ""))
}

/// Makes each expression in a script one word of shell.
fn as_shell(script: &str) -> String {
    let expression = regex!(r"(?-u)\$\{\{\s*(?u:(.*?))\s*\}\}");
    let is_other = |c: char| !c.is_alphanumeric() && !"._-".contains(c);
    expression.replace_all(script, |found: &Captures| format!("${}", found[1].replace(is_other, "_"))).into()
}

/// Applies the keys that a job and a step have in common.
fn enter(setting: &mut Setting, keys: &Value) {
    let matrix = setting.matrix.clone();
    if let Some(condition) = expression(&keys["if"]) {
        setting.when(&condition, |run, name| lookup(&matrix, Some(run), name));
    }
    let forgives = |text: String| odds(&text, &|name| lookup(&matrix, None, name)) == Odds::Always;
    if expression(&keys["continue-on-error"]).is_some_and(forgives) {
        setting.softened = Some(Weakening::Forgiven("continue-on-error"));
    }
}

struct Reader<'s> {
    snapshot: &'s Snapshot<'s>,
    steps: Vec<Step>,

    calls_left: usize,
}

impl Reader<'_> {
    fn workflow(&mut self, workflow: &Value, outer: &Setting, depth: usize) {
        for (name, job) in workflow["jobs"].as_object().into_iter().flatten() {
            let mut setting = Setting { job: name.clone(), matrix: Rc::new(matrix(job)), ..outer.clone() };
            enter(&mut setting, job);
            // A job is skipped with any that it needs, unless its condition asks how they ended.
            let (mut chain, mut seen) = (vec![job], 0);
            while let Some(&job) = chain.get(seen) {
                seen += 1;
                let heeds = |text: String| text.contains("always()") || text.contains("cancelled()");
                let needs =
                    texts(&job["needs"]).into_iter().filter(|_| !expression(&job["if"]).is_some_and(heeds));
                for needed in needs.map(|name| &workflow["jobs"][name]) {
                    if !chain.iter().any(|known| std::ptr::eq(*known, needed)) {
                        let condition = expression(&needed["if"]).unwrap_or("true".into());
                        setting.when(&condition, |run, name| lookup(&BTreeMap::new(), Some(run), name));
                        chain.push(needed);
                    }
                }
            }
            let defaults = [job, workflow].map(|it| &it["defaults"]["run"]);
            self.uses(job, &setting, depth);
            self.sequence(&job["steps"], defaults, &setting, depth);
        }
    }

    fn sequence(&mut self, steps: &Value, defaults: [&Value; 2], outer: &Setting, depth: usize) {
        for step in steps.as_array().into_iter().flatten() {
            let mut setting = outer.clone();
            enter(&mut setting, step);
            self.uses(step, &setting, depth);
            let option = |key| [step, defaults[0], defaults[1]].into_iter().find_map(|it| it[key].as_str());
            setting.folder =
                option("working-directory").and_then(|it| join("", it)).unwrap_or(setting.folder);
            if let Some(script) = step["run"].as_str() {
                let pipefail =
                    option("shell").is_some_and(|shell| shell == "bash" || shell.contains("pipefail"));
                self.steps.extend(setting.script(self.snapshot, &as_shell(script), pipefail));
            }
        }
    }

    fn uses(&mut self, caller: &Value, setting: &Setting, depth: usize) {
        let Some(name) = caller["uses"].as_str().and_then(|name| name.split('@').next()) else { return };
        if let Some(local) = name.strip_prefix("./") {
            for path in ["", "action.yml", "action.yaml"].into_iter().filter_map(|file| join(local, file)) {
                let may_call = depth < MAX_DEPTH && self.calls_left > 0;
                let Some(called) = may_call.then(|| document(self.snapshot, &path)).flatten() else {
                    continue;
                };
                self.calls_left -= 1;
                let setting = Setting { path, ..setting.clone() };
                self.workflow(&called, &setting, depth + 1);
                self.sequence(&called["runs"]["steps"], [&Value::Null; 2], &setting, depth + 1);
            }
            return;
        }
        // An action is read as a command: the parts of its name, and then what it is given to run.
        let inputs = &caller["with"];
        let parts: Vec<_> = name.split('/').map(str::to_owned).collect();
        let given = ["command", "run", "args", "arguments"].map(|key| texts(&inputs[key])).concat().join(" ");
        let commands = shell::commands(&as_shell(&given));
        let mut found = Vec::new();
        for command in commands {
            found.extend(setting.check(self.snapshot, &[&parts[..], &command.words].concat()));
        }
        let prepares = name.split(['/', '-']).any(|word| ["setup", "install", "cache"].contains(&word));
        if found.is_empty() && !prepares {
            let bare: Vec<_> = parts.iter().map(|part| part.trim_end_matches("-action").to_owned()).collect();
            found = [parts, bare, vec![name.to_owned()]]
                .iter()
                .find_map(|words| Some(setting.check(self.snapshot, words)).filter(|it| !it.is_empty()))
                .unwrap_or(found);
        }
        self.steps.extend(found.into_iter().map(|step| Step { command: name.to_owned(), ..step }));
    }
}
