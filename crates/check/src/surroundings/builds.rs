//! Keeping the build of a tree apart from that of every other.

use std::path::Path;

use proofrun_lang::tooling::Variables;
use proofrun_lang::toolings;
use proofrun_process::{Env, head};

/// Where the person's settings send every tree's build to one folder, sends that of `root` to `own`.
/// Says whether they do.
pub fn keep_build_apart(variables: &mut Variables, env: &Env, root: &Path, own: &Path) -> bool {
    let mut is_shared = false;
    for sharing in toolings().filter_map(|tooling| tooling.sharing.as_ref()) {
        let leads_out = |folder: &str| folder.starts_with('/') || folder.contains("..");
        let above = root.ancestors().skip(1).chain(env.get("HOME").map(Path::new));
        let folders = above.map(|it| it.join(sharing.folder)).chain(env.get(sharing.home).map(Into::into));
        let files = folders.flat_map(|folder| sharing.files.iter().map(move |name| folder.join(name)));
        let mut settings = files.flat_map(|file| head(&file, 1 << 20));
        if sharing.variables.iter().filter_map(|name| env.get(name)).any(leads_out)
            || settings.any(|text| (sharing.names_a_folder)(&text))
        {
            sharing.variables.iter().for_each(|name| variables.set(name, own));
            is_shared = true;
        }
    }
    is_shared
}
