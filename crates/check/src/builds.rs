//! Keeping the build of a worktree apart from that of every other tree.

use std::path::Path;

use proofrun_lang::toolings;
use proofrun_process::{Env, Job, head};

/// Where the person's settings send every tree's build to one folder, sends that of `job` to `own`.
/// `root` is the top of its worktree.
pub fn keep_build_apart(job: &mut Job, env: &Env, root: &Path, own: &Path) {
    for sharing in toolings().filter_map(|tooling| tooling.sharing.as_ref()) {
        let leads_out = |folder: &str| folder.starts_with('/') || folder.contains("..");
        let above = root.ancestors().skip(1).chain(env.get("HOME").map(Path::new));
        let folders = above.map(|it| it.join(sharing.folder)).chain(env.get(sharing.home).map(Into::into));
        let files = folders.flat_map(|folder| sharing.files.iter().map(move |name| folder.join(name)));
        let mut settings = files.flat_map(|file| head(&file, 1 << 20));
        if sharing.variables.iter().filter_map(|name| env.get(name)).any(leads_out)
            || settings.any(|text| (sharing.names_a_folder)(&text))
        {
            sharing.variables.iter().for_each(|name| job.set(*name, own.to_string_lossy()));
        }
    }
}
