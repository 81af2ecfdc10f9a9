//! The host configuration on disk that an agent would load, whether or not git sees it.

use std::path::Path;

use proofrun_check::HOST_FILES;
use proofrun_process::head;
use proofrun_receipt::digest;

use super::{Place, Task};
use crate::event::Hosts;

/// Far more than any configuration file holds.
const MOST_READ: u64 = 16 << 20;

/// The host files in `cwd` and above it, up to `root`.
pub(crate) fn host_files(cwd: &Path, root: &Path) -> Hosts {
    let folders = cwd.ancestors().take_while(|folder| folder.starts_with(root));
    let files = folders
        .flat_map(|folder| HOST_FILES.iter().map(|name| folder.join(name)))
        .filter(|file| file.is_file());
    files.map(|file| (file.clone(), head(&file, MOST_READ).map_or("unreadable".into(), digest))).collect()
}

impl Task<'_> {
    /// The host files that are not as they were at the start, or as a person last approved them.
    pub(super) fn changed_hosts(&self, place: &Place<'_>) -> Hosts {
        let mut known = place.lane.as_ref().map_or(&self.order.launch.hosts, |lane| &lane.hosts).clone();
        known.extend((*self.order.hosts).clone());
        let loaded = |file: &Path| {
            let mut folders = place.cwd.ancestors().take_while(|folder| folder.starts_with(&place.root));
            folders.any(|folder| HOST_FILES.iter().any(|name| folder.join(name) == file))
        };
        let mut now: Hosts =
            known.keys().filter(|file| loaded(file)).map(|file| (file.clone(), String::new())).collect();
        now.extend(host_files(&place.cwd, &place.root));
        now.retain(|file, digest| known.get(file) != Some(digest));
        now
    }
}
