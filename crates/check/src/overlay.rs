//! The files that make a trial's tree out of head or base.

use std::collections::BTreeMap;

use proofrun_git::Side;
use proofrun_lang::code::Edit;
use proofrun_lang::imports::Files;
use proofrun_lang::planting::{Canary, Loading, Token, Wire};
use proofrun_lang::{Source, failing_script, garbage, is_shell};
use proofrun_receipt::digest;

use crate::reading::{File, Reading, Version};
use crate::trial::{Mark, Plant, Start, Trial};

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
            (Plant::Wires { source, tests }, Some(code)) => {
                let mut wire = |mark| {
                    let name = format!("proofrun{}", digest(format!("{salt}{path}{mark:?}")));
                    overlay.wires.insert(name.clone(), (path.clone(), mark));
                    Wire { path: format!("{folder}/{name}"), name }
                };
                Some(wired(reading, path, &code, *source, tests.iter().copied(), &mut wire))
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

/// Whether valid code can make the file at `path` fail as it is loaded.
pub fn can_raise(reading: &Reading, path: &str) -> bool {
    match reading.head.source(path) {
        Some(source) => source.runs_on_load(),
        None => reading.head.read(path).is_some_and(|text| is_shell(path, &text)),
    }
}

/// The tripwire of each changed function, where one can stand.
pub fn tripwires(
    reading: &Reading,
    path: &str,
    code: &Source,
    wire: &mut dyn FnMut(Mark) -> Wire,
) -> Vec<Option<Vec<Edit>>> {
    let functions = reading.changed_functions(path, code);
    let placed = functions.iter().enumerate().map(|(number, function)| {
        let understood = !function.item.node.has_error();
        (code.language.planting.tripwire)(code, function, &wire(Mark::Ran(number))).filter(|_| understood)
    });
    placed.collect()
}

fn wired(
    reading: &Reading,
    path: &str,
    code: &Source,
    source: bool,
    tests: impl Iterator<Item = usize>,
    wire: &mut dyn FnMut(Mark) -> Wire,
) -> String {
    let (planting, mut edits) = (code.language.planting, Vec::new());
    if let Loading::Run { first, trip, .. } = planting.loading {
        edits.push(first(code, &trip(&wire(Mark::Loaded))));
    }
    if source {
        edits.extend(tripwires(reading, path, code, wire).into_iter().flatten().flatten());
    }
    let all = reading.tests_in(path, code);
    for number in tests {
        let wires = Canary { reached: wire(Mark::Reached(number)), survived: wire(Mark::Survived(number)) };
        edits.extend((planting.canary)(code, &all[number], &wires));
    }
    if edits.is_empty() { code.text.clone() } else { code.planted(edits) }
}
