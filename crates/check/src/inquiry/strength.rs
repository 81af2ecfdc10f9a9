//! How much the tests say of a change, in one word.

use proofrun_lang::{Language, Role, is_code};
use proofrun_receipt::{Depth, Evidence, JudgedFunction, Strength, TestId};

use crate::reading::Reading;

/// What the controls showed besides the mutants.
pub struct Shown {
    /// Tests ran, and their failure fails the command.
    pub is_sound: bool,
    /// A test ran on the old source, and failed.
    pub fails_without: bool,
    /// The tests could not be built or loaded on the old source.
    pub fails_to_load: bool,
    /// A test failed over a broken source file.
    pub is_loaded: bool,
}

pub fn strength(reading: &Reading, evidence: &Evidence, shown: &Shown) -> Strength {
    let sources = || reading.files.iter().filter(|file| file.old_source.is_some());
    let Evidence { functions, lines, .. } = evidence;
    // A test may fail without the change only because it looks for a new name.
    let failing = &evidence.tests.fail_without;
    let is_depended_on = |it: &JudgedFunction| {
        let is_its = |id: &TestId| it.witnesses.iter().any(|own| id.as_ref().starts_with(own.as_ref()));
        failing.is_empty() || it.witnesses.is_empty() || failing.iter().any(is_its)
    };
    let is_checked = functions.iter().any(|it| it.level == Depth::Checked && is_depended_on(it));
    let has_run = functions.iter().any(JudgedFunction::has_run);
    let is_unread = |path: &str| is_code(path) && Language::of(path).is_none();
    let has_tests = || reading.files.iter().any(|file| file.role.is_test() || file.role == Role::Source);
    // Without a line to mutate, or where only a gutting is noticed, the old source is the mutant.
    let notices = lines.noticed > 0 || shown.fails_without && (is_checked || lines.survived == 0);
    match () {
        () if sources().next().is_none() && !has_tests() => Strength::None,
        () if !shown.is_sound || sources().next().is_some() && sources().all(|it| is_unread(&it.path)) => {
            Strength::Built
        }
        () if sources().next().is_none() => Strength::Guarded,
        () if notices && !shown.fails_without && !shown.fails_to_load => Strength::Guarded,
        () if notices => Strength::Proven,
        () if has_run || functions.is_empty() && shown.is_loaded => Strength::Weak,
        () => Strength::Built,
    }
}
