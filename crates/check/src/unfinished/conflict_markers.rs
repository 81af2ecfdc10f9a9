//! `conflict-markers`: a new line, in a file of any kind, opens or closes a merge conflict.

use std::collections::BTreeMap;

use proofrun_git::{Change, Entry, Mode};
use proofrun_receipt::unfinished::Unfinished;
use proofrun_receipt::{Fact, Finding, Rule};

use super::added::finding;
use crate::error::Result;

/// The most that any stage reads of a file. A larger one is not searched.
const LARGEST: u64 = 64 << 20;

/// Each marker with its line. The row of `=` between two is also how a heading is underlined.
fn markers(bytes: &[u8]) -> Vec<(u32, Vec<u8>)> {
    let is_marker = |line: &[u8]| {
        let sign = line.first().filter(|sign| b"<>".contains(sign));
        let width = line.iter().take_while(|byte| Some(*byte) == sign).count();
        // git labels each side. A row that also ends in its sign is a banner.
        width >= 7 && line.get(width) == Some(&b' ') && !line.ends_with(b"<<") && !line.ends_with(b">>")
    };
    let lines = bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(bytes).split(|byte| *byte == b'\n');
    let numbered = (1..).zip(lines.map(<[u8]>::trim_ascii_end));
    numbered.filter(|(_, line)| is_marker(line)).map(|(number, line)| (number, line.to_vec())).collect()
}

pub fn check(change: &Change) -> Result<Vec<Finding<Fact>>> {
    let file = |entry: &Option<Entry>| entry.clone().filter(|it| it.mode != Mode::Submodule).map(|it| it.id);
    let read = |id: Option<String>| -> Result<_> {
        let bytes = id.map(|id| change.blobs().read_up_to(&id, LARGEST)).transpose()?.flatten();
        Ok(Vec::from_iter(bytes.iter().flat_map(|bytes| markers(bytes))))
    };
    change.blobs().announce(change.deltas().filter_map(|delta| file(&delta.head)).collect());
    let mut marked = Vec::new();
    for delta in change.deltas() {
        marked.extend(read(file(&delta.head))?.into_iter().map(|marker| (&delta.path, marker)));
    }
    // Markers that were there already, as in a test's data, may stay or move.
    let mut old = BTreeMap::<_, usize>::new();
    for delta in change.deltas().filter(|_| !marked.is_empty()) {
        read(file(&delta.base))?.into_iter().for_each(|(_, line)| *old.entry(line).or_default() += 1);
    }
    marked.retain(|(_, (_, line))| {
        old.get_mut(line).filter(|left| **left > 0).map(|left| *left -= 1).is_none()
    });
    marked.dedup_by_key(|(path, _)| *path);
    let found = marked
        .into_iter()
        .map(|(path, (line, _))| finding(Rule::ConflictMarkers, path, line, Unfinished::ConflictMarker));
    Ok(found.collect())
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_marker_is_found_however_the_file_is_saved() {
        let lines = |text: &[u8]| Vec::from_iter(super::markers(text).into_iter().map(|(line, _)| line));
        assert_eq!(
            lines(b"\xef\xbb\xbf<<<<<<< HEAD\r\ncaf\xe9\r\n=======\r\nb\r\n>>>>>>> other\r\n"),
            [1, 5]
        );
        assert_eq!(
            lines(b"Title\n=======\n>>> 1\n>>>>>>>\n <<<<<<< quoted\n>>>>>>> banner <<<<<<<\n"),
            [0; 0]
        );
    }
}
