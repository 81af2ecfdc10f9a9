//! The ledger entry of each changed file, from all that the trials showed.

use proofrun_git::Side;
use proofrun_lang::Role;
use proofrun_lang::results::Status;
use proofrun_receipt::trials::{Checked, Doubt, Free};
use proofrun_receipt::{How, JudgedFunction};

use super::canary::{Canaries, name, reported};
use super::clean::Clean;
use super::standing::Standing;
use crate::reading::{File, Reading, free};

pub type Entry = Result<(How, Checked), Doubt>;

fn has_canary(clean: &Clean, path: &str) -> bool {
    clean.is_heard() && clean.canaries().any(|(own, _)| own == path)
}

/// Whether only sabotage can show that the command reads `file`.
pub fn needs_sabotage(reading: &Reading, clean: &Clean, file: &File) -> bool {
    let is_reached = reading.reach.setup.contains(&file.path);
    !file.deleted
        && match file.role {
            Role::Source | Role::Declarations => file.old_source.is_some() || !has_canary(clean, &file.path),
            Role::Test => !has_canary(clean, &file.path) && !is_reached,
            Role::Support => file.imported,
            Role::Recipe => !is_reached,
            Role::Fixture | Role::Setup | Role::Manifest | Role::Dependencies => false,
            Role::Cleared(_) | Role::Housekeeping => false,
        }
}

/// Whether the tests in the file at `path` skip themselves, as opposed to never being found.
fn is_skipped(reading: &Reading, clean: &Clean, canaries: &Canaries, path: &str) -> bool {
    let results = &clean.seen.results;
    let mut own = canaries.unnoticed.iter().filter(|canary| canary.0 == path);
    reading.head.source(path).is_some_and(|source| source.is_gated())
        || own.any(|it| reported(results, path, &name(reading, Side::Head, it)).contains(&Status::Skipped))
        || results
            .with(|status| status == Status::Skipped)
            .any(|(_, case)| case.file.as_deref() == Some(path))
}

/// `old_checks` is why the base checks gave no answer. A finding says so if checks were `silenced`.
pub fn entry(standing: &Standing, file: &File, old_checks: Option<&Doubt>, silenced: bool) -> Entry {
    let entry = judged(standing, file, old_checks, silenced);
    match entry {
        Err(Doubt::Unnoticed | Doubt::TestsUnnoticed | Doubt::Objected(..)) if file.optional => {
            let unparsed = free::broken(standing.saboteur.reading.trees(), &file.path);
            unparsed.map_or(Ok((How::Cleared, Checked::Free(Free::Housekeeping))), Err)
        }
        Ok(_) | Err(_) => entry,
    }
}

fn judged(standing: &Standing, file: &File, old_checks: Option<&Doubt>, silenced: bool) -> Entry {
    let (Standing { canaries, functions, sabotaged, saboteur }, path) = (standing, file.path.as_str());
    let (reading, clean) = (saboteur.reading, saboteur.clean);
    if let Some(doubt) = old_checks.filter(|_| file.old_checks.is_some()) {
        return Err(doubt.clone());
    }
    let noticed = sabotaged.get(path).cloned().transpose()?;
    if let Some(noticed) = noticed.filter(|_| file.old_source.is_some()) {
        let functions = Vec::from_iter(functions.get(path).into_iter().flatten().cloned());
        let how = if functions.iter().any(JudgedFunction::has_run) { How::Executed } else { How::Loaded };
        return Ok((how, Checked::Broken { in_group: noticed.in_group, functions }));
    }
    if file.role == Role::Test && !has_canary(clean, path) {
        // What cannot be parsed gets no canary, and may hide what silences it.
        free::broken(reading.trees(), path).map_or(Ok(()), Err)?;
    }
    if has_canary(clean, path) && !canaries.is_noticed_in(path) && !silenced {
        canaries.doubt.clone().map_or(Ok(()), Err)?;
        // A helper may hold what only looks like a test.
        let is_written = !reading.essences(Side::Head, path).is_subset(&reading.essences(Side::Base, path));
        if (file.role != Role::Support || is_written) && !is_skipped(reading, clean, canaries, path) {
            return Err(Doubt::TestsUnnoticed);
        }
    }
    let by_canary = !canaries.noticed.is_empty();
    if !by_canary && !silenced && reading.is_more_lenient && reading.reach.scripts.contains(path) {
        return Err(Doubt::IgnoresStatus);
    }
    if !silenced {
        standing.can_fail()?;
    }
    let stays_at_head = matches!(file.role, Role::Dependencies | Role::Manifest) && file.old_checks.is_none();
    Ok(match stays_at_head || file.old_source.is_some() {
        true => (How::CommandPassed, Checked::CommandCanFail),
        false => {
            (How::CrossChecked, Checked::CrossChecked { by_old_checks: file.old_checks.is_some(), by_canary })
        }
    })
}
