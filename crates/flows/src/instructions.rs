//! A repository's instructions for agents. A confined agent loads nothing from the project, so
//! they reach it as prompt text.

use std::fs::File;
use std::io::Read;
use std::path::Path;

const NAMES: [&str; 2] = ["AGENTS.md", "CLAUDE.md"];
const MOST_BYTES: u64 = 64_000;

/// The instructions in `folder` and above it up to `root`, outermost first.
pub fn instructions(folder: &Path, root: &Path) -> String {
    let mut files: Vec<_> = folder.ancestors().take_while(|above| above.starts_with(root)).collect();
    files.reverse();
    // A link may lead to the other file, or out of the repository to something private.
    let files = files.iter().flat_map(|folder| NAMES.map(|name| folder.join(name).canonicalize())).flatten();
    let mut files: Vec<_> = files.filter(|file| file.starts_with(root) && file.is_file()).collect();
    files.dedup();
    let section = |file: &Path| {
        let mut bytes = Vec::new();
        File::open(file).and_then(|file| file.take(MOST_BYTES).read_to_end(&mut bytes)).ok()?;
        let name = file.strip_prefix(root).ok()?.display();
        Some(format!(
            "\nThe repository's own instructions, from {name}:\n\n{}\n",
            encoding_rs::UTF_8.decode(&bytes).0.trim()
        ))
    };
    files.iter().filter_map(|file| section(file)).collect()
}
