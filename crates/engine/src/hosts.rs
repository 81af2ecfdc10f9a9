//! The host configuration on disk that an agent would load, whether or not git sees it.

use std::path::{Path, PathBuf};

use proofrun_check::HOST_FILES;
use proofrun_process::head;
use proofrun_receipt::digest;
use proofrun_run::{Hosts, Site};

/// Far more than any configuration file holds.
const MOST_READ: u64 = 16 << 20;

/// Where host files could be, in `cwd` and above it up to `root`.
pub(crate) fn candidates(cwd: &Path, root: &Path) -> impl Iterator<Item = PathBuf> {
    let folders = cwd.ancestors().take_while(move |folder| folder.starts_with(root));
    folders.flat_map(|folder| HOST_FILES.iter().map(|name| folder.join(name)))
}

pub(crate) fn host_files(site: &Site, cwd: &Path, root: &Path) -> Hosts {
    let files = candidates(cwd, root).filter(|file| file.is_file());
    files
        .map(|file| (site.place(&file), head(&file, MOST_READ).map_or("unreadable".into(), digest)))
        .collect()
}
