//! The controls: runs of the command on altered trees, which show whether it could have failed.
//!
//! This module decides which of them a change calls for and gathers what they show; `account`
//! turns that into ledger entries and words.

pub mod account;
mod base_checks;
mod canary;
mod clean;
mod depth;
mod focus;
mod lab;
mod sabotage;

use std::collections::{BTreeMap, BTreeSet};

use proofrun_git::Mode;

use self::base_checks::BaseChecks;
use self::canary::{Canaries, Target};
use self::clean::Clean;
pub use self::lab::{Doubt, Lab};
use self::lab::{End, Run};
use self::sabotage::Sabotaged;
use crate::Result;
use crate::change::{Change, File, Layout};
use crate::paths::matches;
use crate::role::{OTHER_CODE, Role};
use crate::tree::Tree;

/// What the controls showed, once the clean one had passed.
pub struct Observed<'a> {
    change: &'a Change,
    clean: Clean<'a>,
    base_checks: BaseChecks,
    base_run: Option<Run>,
    before: Option<Run>,
    canaries: Canaries,
    /// Tests whose failure the command noticed at base and does not at head.
    silenced: Result<Vec<Target>, Doubt>,
    sabotaged: BTreeMap<&'a str, Sabotaged>,
    /// How the command ended with every test broken, where no canary could be built.
    blunt: Option<End>,
}

/// Runs the controls that `change` calls for. The inner error is why none of them can be believed.
pub fn observe<'a>(lab: &mut Lab, change: &'a Change) -> Result<Result<Observed<'a>, Doubt>> {
    let clean = match clean::run(lab, change)? {
        Ok(clean) => clean,
        Err(doubt) => return Ok(Err(doubt)),
    };
    let mut observed = Observed {
        change,
        clean,
        base_checks: BaseChecks::NothingToHold,
        base_run: None,
        before: None,
        canaries: Canaries::default(),
        silenced: Ok(Vec::new()),
        sabotaged: BTreeMap::new(),
        blunt: None,
    };
    observed.run_sabotage(lab, |file| file.old_source.is_some())?;
    let unread = |file: &File| observed.sabotaged.get(&*file.path) == Some(&Sabotaged::Unnoticed);
    if change.files.iter().all(unread) {
        return Ok(Ok(observed));
    }
    let mut run = |name, about, layout: Layout| {
        (!layout.files.is_empty()).then(|| lab.run(name, about, &layout)).transpose()
    };
    let source_matters = change.files.iter().any(|file| file.old_source.is_some() && !unread(file));
    observed.base_run =
        run("base checks", "the new source under the old tests and set-up", change.under_old_checks())?;
    if let Some(run) = &observed.base_run {
        observed.base_checks = base_checks::judge(change, run);
    }
    if source_matters {
        observed.before = run("before", "the old source under the new tests", change.with_old_source())?;
    }
    observed.run_canaries(lab)?;
    observed.run_base(lab)?;
    observed.run_sabotage(lab, |file| file.old_source.is_none())?;
    observed.run_blunt(lab)?;
    Ok(Ok(observed))
}

impl<'a> Observed<'a> {
    /// The tests that fail without the change.
    fn witnesses(&self) -> BTreeSet<String> {
        let failed = self.before.iter().filter(|before| before.end == End::Failed);
        failed.flat_map(|before| before.report.failed.clone()).collect()
    }

    fn run_canaries(&mut self, lab: &mut Lab) -> Result<()> {
        let targets = focus::targets(self.change, &self.witnesses());
        self.canaries.run(lab, self.change, targets)?;
        if !self.canaries.noticed && self.canaries.unclear.is_none() {
            self.canaries.run(lab, self.change, focus::rest(self.change, &self.canaries.files))?;
        }
        // A test that failed without the change was noticed there, so the base need not be asked.
        let (witnesses, others): (Vec<_>, Vec<_>) =
            self.canaries.unnoticed.iter().cloned().partition(|t| t.path.is_none());
        self.silenced = match witnesses.is_empty() && !others.is_empty() {
            true => canary::noticed_at_base(lab, self.change, &others)?,
            false => Ok(witnesses),
        };
        Ok(())
    }

    /// A defect that the change repairs is a canary too, in any language and inside any assertion:
    /// if base's checks fail over it, head's must.
    fn run_base(&mut self, lab: &mut Lab) -> Result<()> {
        let repairs = self.change.files.iter().any(|file| file.old_source.is_some());
        let blind = repairs && self.before.as_ref().is_none_or(|before| before.end == End::Passed);
        let edited = self.change.files.iter().filter(|file| file.old_checks.is_some() && !file.added);
        let edited: Vec<_> = edited.map(|file| Target::file(&file.path, true)).collect();
        let only_gained =
            !self.canaries.files.is_empty() && self.change.old_tests.is_subset(&self.change.new_tests);
        if blind
            && !edited.is_empty()
            && !only_gained
            && self.silenced.as_ref().is_ok_and(Vec::is_empty)
            && matches!(self.base_checks, BaseChecks::Held)
        {
            let base = Layout { from_base: true, ..Layout::default() };
            self.silenced = match lab.run("canary", "the base itself, to see whether it fails", &base)?.end {
                End::Passed => Ok(Vec::new()),
                End::Failed => Ok(edited),
                End::Unclear(doubt) => Err(doubt),
            };
        }
        Ok(())
    }

    fn is_silenced(&self) -> bool {
        self.silenced.as_ref().is_ok_and(|silenced| !silenced.is_empty())
    }

    /// Whether the command passes with every canary of the file at `path`.
    fn canary_unnoticed(&self, path: &str) -> bool {
        self.canaries
            .unnoticed
            .iter()
            .any(|target| target.test.is_none() && target.path.as_deref() == Some(path))
    }

    /// Whether only sabotage can show that the command reads `file`.
    fn needs_sabotage(&self, file: &File) -> bool {
        let only_builds = !self.canaries.noticed && !self.is_silenced() && self.canary_unnoticed(&file.path);
        match file.role {
            _ if file.deleted => false,
            Role::Source => {
                file.old_source.is_some() || !self.canaries.files.contains(&file.path) || only_builds
            }
            Role::Recipe => true,
            Role::Test => !self.canaries.files.contains(&file.path) || only_builds,
            Role::Support => only_builds,
            _ => false,
        }
    }

    fn run_sabotage(&mut self, lab: &mut Lab, among: fn(&File) -> bool) -> Result<()> {
        let loaded = self.clean.traced.iter().filter(|traced| traced.seen());
        let loaded: BTreeSet<_> = loaded.map(|traced| traced.file.path.as_str()).collect();
        let files = self.change.files.iter().filter(|file| among(file) && self.needs_sabotage(file));
        let (seen, unseen) = files.map(|file| file.path.as_str()).partition(|path| loaded.contains(path));
        self.sabotaged.extend(sabotage::run(lab, &self.change.head, seen, unseen)?);
        Ok(())
    }

    /// Whether a control has shown that the command fails over something besides its own recipe.
    fn can_fail(&self) -> bool {
        let noticed = |file: &File| self.sabotaged.get(&*file.path).is_some_and(Sabotaged::is_noticed);
        self.canaries.noticed
            || self.blunt == Some(End::Failed)
            || self.change.files.iter().any(|file| file.role != Role::Recipe && noticed(file))
    }

    /// The last resort for a change with nothing of its own to break: everything else is broken.
    fn run_blunt(&mut self, lab: &mut Lab) -> Result<()> {
        let relies = |file: &File| file.role != Role::Source || !self.needs_sabotage(file);
        if self.can_fail() || self.is_silenced() || !self.change.files.iter().any(relies) {
            return Ok(());
        }
        let layout = sabotage::broken(&self.change.head, &self.all_code(&self.change.head));
        if !layout.files.is_empty() {
            self.blunt = Some(lab.run("sabotage", "every source and test file broken", &layout)?.end);
        }
        Ok(())
    }

    fn all_code<'t>(&self, tree: &'t Tree) -> Vec<&'t str> {
        let files = tree
            .files
            .iter()
            .filter(|(_, entry)| entry.mode != Mode::Submodule)
            .map(|(path, _)| path.as_str());
        let code =
            files.filter(|path| proofrun_syntax::Language::of(path).is_some() || matches(OTHER_CODE, path));
        let checked = code.filter(|path| matches!(Role::of(path), Role::Source | Role::Test | Role::Support));
        checked.filter(|path| !self.change.reach.setup.contains(*path)).collect()
    }
}
