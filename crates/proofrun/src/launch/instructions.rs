//! A repository's instructions for agents. A confined agent loads nothing from the project, so
//! they reach it as prompt text.

use std::path::Path;

use proofrun_agents::CLIS;
use proofrun_git::Repo;
use proofrun_process::read_range;

use crate::exit::Result;

const MOST_BYTES: u64 = 64_000;

/// The instructions in `folder` and above it up to the top of its repository, outermost first.
pub fn instructions(folder: &Path) -> Result<String> {
    let repo = Repo::discover(folder)?;
    let root = repo.as_ref().map_or(folder, Repo::root);
    let names = || ["AGENTS.md"].into_iter().chain(CLIS.iter().filter_map(|cli| cli.instructions));
    let mut files: Vec<_> = folder.ancestors().take_while(|above| above.starts_with(root)).collect();
    files.reverse();
    // A link may lead to the other file, or out of the repository to something private.
    let files =
        files.iter().flat_map(|folder| names().map(|name| folder.join(name).canonicalize())).flatten();
    let mut files: Vec<_> = files.filter(|file| file.starts_with(root) && file.is_file()).collect();
    files.dedup();
    let section = |file: &Path| {
        let bytes = read_range(file, 0, MOST_BYTES).ok()?;
        let name = file.strip_prefix(root).ok()?.display();
        Some(format!(
            "\nThe repository's own instructions, from {name}:\n\n{}\n",
            encoding_rs::UTF_8.decode(&bytes).0.trim()
        ))
    };
    Ok(files.iter().filter_map(|file| section(file)).collect())
}
