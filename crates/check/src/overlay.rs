//! The files that make a trial's tree out of head or base.

use std::collections::{BTreeMap, BTreeSet};

use proofrun_git::Side;
use proofrun_lang::imports::Files;
use proofrun_lang::paths::ends_with;
use proofrun_lang::planting::{Canary, Loading, Token, Wire};
use proofrun_lang::{Language, Source, failing_script, garbage, is_shell};
use proofrun_receipt::digest;

use crate::reading::{File, Reading, Version};
use crate::trial::{Mark, Plant, Site, Start, Trial};

pub struct Overlay {
    pub side: Side,
    /// `None` adds a blank line to whatever bytes the file holds.
    pub files: BTreeMap<String, Option<Version>>,
    /// What each wire stands for, by its name.
    pub wires: BTreeMap<String, (String, Mark)>,
    /// The token of each broken file.
    pub tokens: BTreeMap<String, String>,
}

/// `folder` is where wires are tripped. `salt` keeps any project from knowing a token.
pub fn overlay(reading: &Reading, trial: &Trial, folder: &str, salt: &str) -> Overlay {
    let side = if trial.start == Start::Base { Side::Base } else { Side::Head };
    let mut overlay =
        Overlay { side, files: BTreeMap::new(), wires: BTreeMap::new(), tokens: BTreeMap::new() };
    let older = |file: &File| match trial.start {
        Start::Head | Start::Base => None,
        // A new project's manifest would not load without its source.
        Start::OldSource => file.old_source.clone().filter(|_| !file.in_new_project),
        Start::OldChecks => file.old_checks.clone().filter(|_| !trial.keep.contains(&file.path)),
    };
    overlay
        .files
        .extend(reading.files.iter().filter_map(|file| Some((file.path.clone(), Some(older(file)?)))));
    for (path, plant) in &trial.plants {
        let token = Token(format!("proofrun{}", digest(format!("{salt}{path}"))));
        let text = match (plant, reading.tree(side).source(path)) {
            (Plant::Blank, _) | (Plant::Inert | Plant::Wires { .. }, None) => None,
            (Plant::Wires { probes, tests }, Some(code)) => {
                // Wires of other names make another text, which a compiler builds again.
                let edition = trial.mutant.as_ref().filter(|site| trial.rebuilt && site.0 == *path);
                let mut wire = |mark| {
                    let name = format!("proofrun{}", digest(format!("{salt}{path}{mark:?}{edition:?}")));
                    overlay.wires.insert(name.clone(), (path.clone(), mark));
                    Wire { path: format!("{folder}/{name}"), name }
                };
                Some(wired(reading, path, &code, probes, tests.iter().copied(), &mut wire))
            }
            (Plant::Inert, Some(code)) => Some(code.failing(&token, false)),
            (Plant::Raise, Some(code)) => Some(code.failing(&token, true)),
            (Plant::Break, Some(code)) if !code.runs_on_load() => Some(code.failing(&token, true)),
            (Plant::Raise, None) => Some(failing_script(&token)),
            (Plant::Break, _) => Some(garbage(&token)),
        };
        overlay.files.insert(path.clone(), text.map(Version::Text));
        if matches!(plant, Plant::Raise | Plant::Break) {
            overlay.tokens.insert(path.clone(), token.0);
        }
    }
    overlay
}

impl Overlay {
    /// The probes that stand where the compilers in `output` found an error: on its line, or else just above.
    pub fn refused(&self, output: &str) -> BTreeSet<Site> {
        let mut refused = BTreeSet::new();
        for (name, (path, _)) in self.wires.iter().filter(|(_, (_, mark))| *mark == Mark::Probed) {
            let (Some(Some(Version::Text(text))), Some(language)) =
                (self.files.get(path), Language::of(path))
            else {
                continue;
            };
            let (lines, call) = (Vec::from_iter(text.lines()), format!("{name}("));
            let numbers = |line: &&str| {
                let calls = line.split(&call).skip(1).filter_map(|rest| rest.split_once(')')?.0.parse().ok());
                Some(Vec::from_iter(calls.map(|number| (path.clone(), number)))).filter(|all| !all.is_empty())
            };
            for (_, line) in language.errors(output).into_iter().filter(|(file, _)| ends_with(path, file)) {
                refused.extend(lines.iter().take(line).rev().take(2).find_map(numbers).into_iter().flatten());
            }
        }
        refused
    }
}

/// Whether valid code can make the file at `path` fail as it is loaded.
pub fn can_raise(reading: &Reading, path: &str) -> bool {
    match reading.head.source(path) {
        Some(source) => source.runs_on_load(),
        None => reading.head.read(path).is_some_and(|text| is_shell(path, &text)),
    }
}

fn wired(
    reading: &Reading,
    path: &str,
    code: &Source,
    probes: &BTreeSet<usize>,
    tests: impl Iterator<Item = usize>,
    wire: &mut dyn FnMut(Mark) -> Wire,
) -> String {
    let (planting, mut edits) = (code.language.planting, Vec::new());
    if let Loading::Run { first, trip, .. } = planting.loading {
        edits.push(first(code, &trip(&wire(Mark::Loaded))));
    }
    if !probes.is_empty() {
        let (functions, chosen) =
            (reading.changed_functions(path, code), Vec::from_iter(probes.iter().copied()));
        edits.extend(code.probed(&wire(Mark::Probed), &functions, &reading.probed(path).probes, &chosen));
    }
    let all = reading.tests_in(path, code);
    for number in tests {
        let wires = Canary { reached: wire(Mark::Reached(number)), survived: wire(Mark::Survived(number)) };
        edits.extend((planting.canary)(code, &all[number], &wires));
    }
    if edits.is_empty() { code.text.clone() } else { code.planted(edits) }
}
