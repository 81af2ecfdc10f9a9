//! Does the tree that passed hold what the command wrote? If the change makes it rewrite a tracked
//! file, or create a snapshot or a lock file, another tree would ship.

use proofrun_git::Delta;
use proofrun_lang::is_meant_to_ship;

use crate::error::Result;
use crate::trial::Start;

/// What one run in a copy did.
#[derive(Clone)]
pub struct Rehearsal {
    pub exit: Option<i32>,
    pub edits: Vec<Delta>,
}

/// Those of `edits`, between the head and the disk, that belong in the change. `rehearse` runs the
/// command in a copy, and is called only if there is a question.
pub fn belonging(
    mut edits: Vec<Delta>,
    mut rehearse: impl FnMut(Start, &[Delta]) -> Result<Rehearsal>,
) -> Result<Vec<Delta>> {
    edits.retain(|edit| edit.base.is_some() || is_meant_to_ship(&edit.path));
    if edits.is_empty() {
        return Ok(edits);
    }
    let head = rehearse(Start::Head, &edits)?;
    let twin = |edit: &Delta| head.edits.iter().find(|it| it.name == edit.name);
    edits.retain(|edit| twin(edit).is_some());
    if edits.is_empty() {
        return Ok(edits);
    }
    let base = rehearse(Start::Base, &edits)?;
    edits.retain(|edit| {
        // A base that fails may not have come as far, and no tree can hold what differs each time.
        let is_stamp =
            base.exit != Some(0) && edit.base.is_some() && twin(edit).is_some_and(|it| it.head != edit.head);
        !is_stamp && !base.edits.iter().any(|it| it.name == edit.name)
    });
    Ok(edits)
}

#[cfg(test)]
pub(crate) mod tests {
    use proofrun_git::{Entry, Mode};

    use super::*;

    /// Each word is `name:old:new`, and an empty side is no file.
    pub fn edits(words: &str) -> Vec<Delta> {
        let entry = |id: &str| (!id.is_empty()).then(|| Entry { mode: Mode::File, id: id.into() });
        let parts = words.split_whitespace().map(|word| Vec::from_iter(word.split(':')));
        parts
            .map(|it| Delta {
                path: it[0].into(),
                name: it[0].into(),
                base: entry(it[1]),
                head: entry(it[2]),
            })
            .collect()
    }

    #[test]
    fn only_what_the_change_makes_the_command_write_belongs_to_it() {
        let all = "a.py:1:2 a.snap::1 Cargo.lock::1 report.xml::1 a.snap.new::1";
        for (here, head, base, exit, wanted) in [
            (all, all, "", 0, "a.py a.snap Cargo.lock"),
            (all, all, "a.py:0:3 Cargo.lock::2", 0, "a.snap"),
            (all, "a.snap::1", "", 0, "a.snap"),
            ("time.txt:1:2 list.txt:1:2", "time.txt:1:3 list.txt:1:2", "", 1, "list.txt"),
            ("time.txt:1:2", "time.txt:1:3", "", 0, "time.txt"),
        ] {
            let run = |words, exit| Ok(Rehearsal { exit: Some(exit), edits: edits(words) });
            let found =
                belonging(
                    edits(here),
                    |start, _| if start == Start::Head { run(head, 0) } else { run(base, exit) },
                )
                .unwrap();
            assert_eq!(Vec::from_iter(found.iter().map(|it| &*it.path)).join(" "), wanted, "{here} {base}");
        }
        assert!(belonging(edits("report.xml::1"), |_, _| unreachable!()).unwrap().is_empty());
    }
}
