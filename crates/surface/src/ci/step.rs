//! A check in CI, with all that decides whether its failure stops anything.

use std::collections::BTreeMap;
use std::rc::Rc;

use globset::{GlobBuilder, GlobMatcher};
use proofrun_lang::checks::{Check, Purpose};
use proofrun_lang::paths::join;
use proofrun_lang::{Reach, shell};
use proofrun_receipt::surface::{CiEvent, Weakening};
use proofrun_receipt::{Location, shell_word};
use serde_json::Value;

use super::condition::{Odds, Term, odds};
use crate::data;
use crate::snapshot::Snapshot;

pub struct Step {
    pub check: Check,
    /// As it is written, secrets included.
    pub command: String,
    pub at: Location,
    pub setting: Setting,
}

/// What a workflow, a job and a step each pass on to what is inside them.
#[derive(Clone, Default)]
pub struct Setting {
    pub path: String,
    pub job: String,
    pub folder: String,
    pub runs: Vec<Run>,
    /// Why a failure here fails nothing.
    pub softened: Option<Weakening>,
    /// The values that each name of a matrix takes; none if they are computed.
    pub matrix: Rc<BTreeMap<String, Vec<String>>>,
}

/// One way for a pipeline to start.
#[derive(Clone)]
pub struct Run {
    pub event: CiEvent,
    /// The host's own name for the event.
    pub name: String,
    pub odds: Odds,
    /// The condition that last lowered the odds.
    pub condition: Option<String>,
    pub paths: Rc<Filter>,
}

impl Run {
    pub fn new(event: CiEvent, name: &str, paths: Rc<Filter>) -> Self {
        Self { event, name: name.to_owned(), odds: Odds::Always, condition: None, paths }
    }

    pub fn lower(&mut self, odds: Odds, condition: Option<&str>) {
        if odds < self.odds {
            (self.odds, self.condition) = (odds, condition.map(str::to_owned));
        }
    }
}

/// Patterns of paths or branches, each with whether it admits. The last that matches decides.
#[derive(Default)]
pub struct Filter {
    patterns: Vec<(GlobMatcher, bool)>,
    is_closed: bool,
}

impl Filter {
    pub fn new(only: &Value, ignored: &Value) -> Self {
        let patterns = [(only, true), (ignored, false)].into_iter().flat_map(|(list, admits)| {
            texts(list).into_iter().filter_map(move |pattern| {
                // The hosts let `**` cross folders wherever it stands, and globset only between slashes.
                let glob = pattern.trim_start_matches('!').replace("**.", "**/*.");
                let glob = GlobBuilder::new(&glob).literal_separator(true).build().ok()?;
                Some((glob.compile_matcher(), admits != pattern.starts_with('!')))
            })
        });
        Self { patterns: patterns.collect(), is_closed: !only.is_null() }
    }

    /// Whether it is plain, with no name tried, that this admits all that `other` does.
    pub fn contains(&self, other: &Self) -> bool {
        let written = |it: &Self| {
            Vec::from_iter(it.patterns.iter().map(|(glob, admits)| (glob.glob().clone(), *admits)))
        };
        self.is_open() || (self.is_closed == other.is_closed && written(self) == written(other))
    }

    pub fn is_open(&self) -> bool {
        !self.is_closed && self.patterns.is_empty()
    }

    pub fn admits(&self, name: &str) -> bool {
        self.patterns.iter().rfind(|(glob, _)| glob.is_match(name)).map_or(!self.is_closed, |last| last.1)
    }
}

/// The scalars of a list, or the one scalar.
pub fn texts(value: &Value) -> Vec<String> {
    match value {
        Value::Array(items) => items.iter().flat_map(texts).collect(),
        Value::Null | Value::Object(_) => Vec::new(),
        Value::Bool(_) | Value::Number(_) | Value::String(_) => vec![data::plain(value)],
    }
}

pub fn document(snapshot: &Snapshot, path: &str) -> Option<Value> {
    data::yaml(&snapshot.text(path).ok()?).ok()
}

impl Setting {
    pub fn when(&mut self, condition: &str, lookup: impl Fn(&Run, &str) -> Term) {
        for run in &mut self.runs {
            run.lower(odds(condition, &|name| lookup(run, name)), Some(condition.trim()));
        }
    }

    /// The checks of a shell script. Without `pipefail`, only the end of a pipe can fail it.
    pub fn script(&self, snapshot: &Snapshot, script: &str, pipefail: bool) -> Vec<Step> {
        let (mut here, mut steps) = (self.clone(), Vec::new());
        let reads_status = script.contains("$?") || script.contains("PIPESTATUS");
        let is_piped = |word: &String| {
            script.lines().any(|line| line.split_once(word).is_some_and(|(_, rest)| rest.contains(" | ")))
        };
        for (index, command) in shell::commands(script).into_iter().enumerate() {
            let may_be_lost = command.captured && !pipefail && !script.contains("pipefail");
            let softened = match command.ignored {
                true => Some(Weakening::StatusIgnored),
                false => (may_be_lost && command.words.first().is_some_and(is_piped))
                    .then_some(Weakening::StatusPiped),
            };
            let softened = self.softened.clone().or(softened.filter(|_| !reads_status));
            match &command.words[..] {
                [exit, ..] if exit == "exit" && index == 0 => break,
                [cd, folder] if cd == "cd" => here.folder = join(&here.folder, folder).unwrap_or(here.folder),
                words => steps.extend(Self { softened, ..here.clone() }.check(snapshot, words)),
            }
        }
        steps
    }

    /// The checks behind a command whose own words name none: in a matrix, a script or a recipe.
    fn behind(&self, snapshot: &Snapshot, words: &[String]) -> Vec<Check> {
        let quoted =
            words.iter().map(|word| if word.contains("$matrix.") { word.into() } else { shell_word(word) });
        let command = quoted.collect::<Vec<_>>().join(" ");
        let mut script = command.clone();
        for (name, values) in self.matrix.iter().map(|(name, values)| (format!("$matrix.{name}"), values)) {
            let filled =
                values.iter().filter(|_| command.contains(&name)).map(|it| command.replace(&name, it));
            script.extend(filled.map(|line| format!("\n{line}")));
        }
        let reached = Reach::of(snapshot, &script, &self.folder).commands;
        let checks: Vec<_> =
            reached.iter().filter(|it| !it.ignored).filter_map(|it| Check::of(&it.words)).collect();
        // A build may call a type checker, and is no check for that.
        let is_build = script == command && checks.iter().all(|check| check.purpose == Purpose::Lint);
        if is_build { Vec::new() } else { checks }
    }

    pub fn check(&self, snapshot: &Snapshot, words: &[String]) -> Vec<Step> {
        let command = words.join(" ");
        let checks = Check::of(words).map_or_else(|| self.behind(snapshot, words), |check| vec![check]);
        let step = |check: Check| {
            let line = snapshot.text(&self.path).ok().and_then(|text| {
                let job = text.find(&format!("{}:", self.job)).unwrap_or(0);
                let found = [&command, &check.name].into_iter().find_map(|words| text[job..].find(words))?;
                Some(data::line_at(&text, job + found))
            });
            let at = Location { path: self.path.clone(), line };
            Step { check, command: command.clone(), at, setting: self.clone() }
        };
        checks.into_iter().map(step).collect()
    }
}
