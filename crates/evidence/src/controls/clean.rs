//! The clean control, which also measures depth: head must pass in the scratch copy, and does so
//! with a tripwire in every changed function.

use std::collections::BTreeSet;

use proofrun_receipt::{Reason, clip, list};

use super::lab::{Doubt, End, Lab, Run};
use crate::Result;
use crate::change::{Change, File, Layout, Version};
use crate::code::line;
use crate::reach::Files;
use crate::role::Role;
use crate::wire::{Wire, Wires};

/// What the clean run saw of one changed source file.
pub struct Traced<'a> {
    pub file: &'a File,
    pub functions: Vec<Changed>,
    on_load: Wire,
}

pub struct Changed {
    pub name: String,
    pub line: usize,
    /// Its tripwire, or why it has none.
    pub wire: Result<Wire, &'static str>,
}

pub struct Clean<'a> {
    pub run: Run,
    pub traced: Vec<Traced<'a>>,
}

impl Changed {
    pub fn ran(&self) -> bool {
        self.wire.as_ref().is_ok_and(Wire::tripped)
    }
}

impl Traced<'_> {
    /// Whether the copy of the file was seen to run.
    pub fn seen(&self) -> bool {
        self.on_load.tripped() || self.functions.iter().any(Changed::ran)
    }
}

pub fn run<'a>(lab: &mut Lab, change: &'a Change) -> Result<Result<Clean<'a>, Doubt>> {
    let escapes = |path: &&String| change.head.text(path).is_some_and(|text| lab.scratch.points_home(&text));
    if let Some(path) = change.reach.setup.iter().find(escapes) {
        let why =
            format!("{path} names this checkout by its absolute path, so a copy would run the original");
        return Ok(Err(Doubt(Reason::NotReproducible, why)));
    }
    let (mut traced, mut layout) = (Vec::new(), Layout::default());
    for file in change.files.iter().filter(|file| file.role == Role::Source && file.old_source.is_some()) {
        traced.extend(trace(file, &lab.scratch.wires, &mut layout));
    }
    let mut run = lab.run("clean", "the change, in a scratch copy", &layout)?;
    if run.end != End::Passed && !layout.files.is_empty() {
        run = lab.run("clean", "the same, without tripwires", &Layout::default())?;
        for function in traced.iter_mut().flat_map(|traced| &mut traced.functions) {
            function.wire = Err("the command fails with tripwires in the source");
        }
    }
    let why = match &run.end {
        End::Passed => return Ok(Ok(Clean { run, traced })),
        End::Unclear(doubt @ Doubt(Reason::OverBudget, _)) => return Ok(Err(doubt.clone())),
        End::Unclear(Doubt(_, why)) => why.clone(),
        End::Failed => "the command fails in a scratch copy of the same tree".to_owned(),
    };
    Ok(Err(Doubt(Reason::NotReproducible, why + &clues(&run, &lab.scratch.left_out))))
}

fn clues(run: &Run, left_out: &[String]) -> String {
    let last: Vec<_> =
        run.output.lines().rev().map(str::trim).filter(|line| !line.is_empty()).take(3).collect();
    let mut clues = match Vec::from_iter(&run.report.failed) {
        _ if last.is_empty() => String::new(),
        failed if failed.is_empty() => {
            format!(" (it ends: {})", clip(&Vec::from_iter(last.into_iter().rev()).join(" | "), 300))
        }
        failed => format!(" ({})", list(&failed, 3)),
    };
    if !left_out.is_empty() {
        clues += &format!("; too large to copy: {}", list(left_out, 3));
    }
    clues
}

/// Puts tripwires in the changed functions of `file`, and the result in `layout`.
fn trace<'a>(file: &'a File, wires: &Wires, layout: &mut Layout) -> Option<Traced<'a>> {
    let head = file.head.as_ref()?;
    let old = file.base.iter().flat_map(|base| base.functions());
    let old: BTreeSet<_> = old.map(|function| (function.name, function.fingerprint)).collect();
    let (on_load, mut edits, mut functions) = (wires.wire(), Vec::new(), Vec::new());
    for function in head.functions().iter().filter(|f| !old.contains(&(f.name.clone(), f.fingerprint))) {
        let wire = wires.wire();
        let placed = match function.item.node.has_error() {
            true => Err("its syntax was not understood"),
            false => (head.ecosystem.tripwire)(head, function, &wire),
        };
        let wire = placed.map(|placed| edits.extend(placed)).map(|()| wire);
        functions.push(Changed { name: function.name.clone(), line: line(function.item.node), wire });
    }
    // A declaration file may hold no statement.
    if !crate::paths::matches("*.d.*ts *.pyi", &file.path) {
        edits.splice(0..0, (head.ecosystem.on_load)(head, &on_load));
    }
    if !edits.is_empty() {
        layout.files.insert(file.path.clone(), Version::Text(head.instrumented(edits)));
    }
    Some(Traced { file, functions, on_load })
}
