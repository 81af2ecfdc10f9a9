//! `suppression-added`: a checker was silenced. It is a note, unless a whole file was, or the
//! silence is all that answers a complaint.

use std::collections::HashMap;

use proofrun_lang::code::{among, is_comment, line, statements};
use proofrun_lang::idioms::{Span, Suppression};
use proofrun_lang::paths::{file_name, stem};
use proofrun_lang::{Node, Role, Source, pattern};
use proofrun_receipt::unfinished::{Silenced, Unfinished};
use proofrun_receipt::{Fact, Finding, Level, Rule};

use super::added::{Added, Edited, finding};

const LINTS: &str = "lint typecheck pre-commit prek";

/// One finding for each file, of its widest new suppression.
pub fn check(added: &Added) -> Vec<Finding<Fact>> {
    // One that leaves a file and enters another has moved, and one that was reworded has stayed.
    let mut spare = HashMap::<*const Suppression, isize>::new();
    let mut tally = |source: &Source, step| {
        suppressions(source).iter().for_each(|(_, row)| *spare.entry(*row).or_default() += step);
    };
    added.old.iter().for_each(|(_, source)| tally(source, 1));
    added.files.iter().for_each(|file| tally(&file.head.source, -1));
    let widest = |file: &Edited| {
        let source = &file.head.source;
        let is_old = |node: Node| file.base.as_ref().is_some_and(|base| stood(base, source, node));
        let new = suppressions(source)
            .into_iter()
            .filter(|(node, row)| spare[&std::ptr::from_ref(*row)] < 0 && !is_old(*node));
        let (extent, node) =
            new.map(|(node, row)| (extent(added, file, node, row), node)).min_by_key(|it| it.0)?;
        let directive = source.of(node).lines().next().unwrap_or_default().trim().to_owned();
        let found = finding(
            Rule::SuppressionAdded,
            file.path,
            line(node),
            Unfinished::Suppression { directive, extent },
        );
        Some(Finding { level: if extent == Silenced::Line { Level::Note } else { found.level }, ..found })
    };
    added.files.iter().filter_map(widest).collect()
}

/// Whether base has the line of `node`, and the next one too if it stands alone.
fn stood(base: &Source, head: &Source, node: Node) -> bool {
    let lines = |source: &Source| Vec::from_iter(source.text.lines().map(|it| bare(it).to_owned()));
    let (old, new) = (lines(base), lines(head));
    let row = node.start_position().row;
    let own = &new[row..new.len().min(row + 1 + usize::from(head.indent(node).is_some()))];
    old.windows(own.len()).any(|it| it == own)
}

fn suppressions(source: &Source) -> Vec<(Node<'_>, &'static Suppression)> {
    let (rows, mut found) = (source.language.idioms.suppressions, Vec::new());
    let mut waiting = vec![source.root()];
    while let Some(node) = waiting.pop() {
        if is_comment(node) || node.kind().ends_with("attribute_item") {
            let text = source.of(node).trim_end();
            let fits = |row: &&Suppression| (row.text)().is_match(text) && has_span(source, node, row.span);
            // Prose about an attribute is none.
            let is_prose = is_comment(node) && text.contains("#[");
            found.extend(rows.iter().find(fits).filter(|_| !is_prose).map(|row| (node, row)));
        } else {
            waiting.extend(node.children(&mut node.walk()).collect::<Vec<_>>().into_iter().rev());
        }
    }
    found
}

/// Whether a directive stands where it has this span.
fn has_span(source: &Source, node: Node, span: Span) -> bool {
    let lasts = || {
        source.indent(node) == Some("")
            && !pattern!(r"lint[-:]enable\b").is_match(&source.text[node.end_byte()..])
    };
    match span {
        Span::Nearby => true,
        Span::Everything | Span::File => lasts(),
        Span::EverythingFromTop => {
            statements(source.root()).first().is_none_or(|it| node.end_byte() <= it.start_byte())
        }
    }
}

fn extent(added: &Added, file: &Edited, node: Node, row: &Suppression) -> Silenced {
    let (reading, source) = (added.index.reading, &file.head.source);
    let reached = reading.reach.commands.iter().flat_map(|command| &command.words).map(String::as_str);
    let said = reached
        .chain(reading.command.split([' ', '"', '\'']))
        .map(|it| file_name(it.split('=').next().unwrap_or(it)));
    // A file can itself make the compiler refuse what it would warn of.
    let own = statements(source.root()).into_iter().filter(|it| it.kind().ends_with("attribute_item"));
    let said = Vec::from_iter(said.chain(own.filter_map(|it| source.of(it).split('(').next())));
    let runs = |row: &Suppression| said.iter().any(|word| among(row.checkers, word));
    // A task that lints by means that are not seen may run any checker.
    let is_hidden =
        !source.language.idioms.suppressions.iter().any(runs) && said.iter().any(|it| among(LINTS, stem(it)));
    let is_run = runs(row) || is_hidden && !row.checkers.starts_with('-');
    // A new release or a new setting of a checker complains of code that was fine.
    let is_stricter = reading.files.iter().any(|it| it.role.is_setup() || it.role == Role::Dependencies);
    // So does a real edit nearby, and for a test, one to the source.
    let is_alone = || {
        let mut near = added.files.iter().filter(|it| it.path == file.path || file.role != Role::Source);
        near.all(|it| reading.changed_functions(it.path, &it.head.source).is_empty())
    };
    match (row.span, &file.base) {
        (Span::Everything | Span::EverythingFromTop, _) => Silenced::WholeFile,
        (Span::File, Some(_)) if is_run && !is_stricter => Silenced::WholeFile,
        (Span::Nearby, Some(base))
            if is_run && !is_stricter && is_alone() && is_as_it_was(base, source, node) =>
        {
            Silenced::Complaint
        }
        (Span::File | Span::Nearby, _) => Silenced::Line,
    }
}

/// Whether base has the line of code that `node` is for.
fn is_as_it_was(base: &Source, head: &Source, node: Node) -> bool {
    let before = head.text[..node.start_byte()].rsplit('\n').next().unwrap_or_default();
    let mut lines = [before].into_iter().chain(head.text[node.end_byte()..].lines()).map(bare);
    lines.find(|it| !it.is_empty()).is_some_and(|code| base.text.lines().any(|old| bare(old) == code))
}

fn bare(line: &str) -> &str {
    line.trim_start_matches('\u{feff}').trim()
}
