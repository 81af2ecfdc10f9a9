//! Naming a run's folders and files without saying where on a machine they are.

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

const CHECKOUT: &str = "checkout";
const WORKTREES: &str = "worktrees";

/// A path from the top of the run's checkout, or from the folder of its worktrees.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(transparent)]
#[schemars(inline, description = "An absolute path on the machine where the run began.")]
pub struct Place(pub(crate) PathBuf);

impl Place {
    pub(crate) fn of_worktree(name: &str) -> Self {
        Self(Path::new(WORKTREES).join(name))
    }
}

/// Shows the path inside its own checkout or worktree.
impl fmt::Display for Place {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let above = if self.0.starts_with(WORKTREES) { 2 } else { 1 };
        self.0.iter().skip(above).collect::<PathBuf>().display().fmt(formatter)
    }
}

pub(crate) fn rename_keys<V>(map: &mut BTreeMap<Place, V>, rename: impl Fn(&Place) -> Place) {
    *map = std::mem::take(map).into_iter().map(|(place, value)| (rename(&place), value)).collect();
}

/// Where a run's places are. All its paths are free of links.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Site {
    /// Where every leg works, wherever it is typed.
    pub folder: PathBuf,
    /// The top of the repository that holds `folder`.
    pub repository: Option<PathBuf>,
    /// Holds the run's worktrees, and is named after the run.
    #[serde(skip)]
    pub worktrees: PathBuf,
    /// The address of the fleet through which the run is being read.
    #[serde(skip)]
    pub fleet: Option<String>,
}

impl Site {
    pub fn top(&self) -> &Path {
        self.repository.as_ref().unwrap_or(&self.folder)
    }

    /// A worktree is known by the run's id in its path, since the state folder may have moved.
    pub fn place(&self, path: &Path) -> Place {
        if let Some(at) = path.iter().position(|name| Some(name) == self.worktrees.file_name()) {
            return Place(Path::new(WORKTREES).iter().chain(path.iter().skip(at + 1)).collect());
        }
        let shared = self.top().iter().zip(path).take_while(|(ours, theirs)| ours == theirs).count();
        let mut place = PathBuf::from(CHECKOUT);
        place.extend(self.top().iter().skip(shared).map(|_| ".."));
        place.extend(path.iter().skip(shared));
        Place(place)
    }

    pub fn path(&self, place: &Place) -> PathBuf {
        let mut path = if place.0.starts_with(WORKTREES) { &self.worktrees } else { self.top() }.to_owned();
        for name in place.0.iter().skip(1) {
            if name == ".." { _ = path.pop() } else { path.push(name) }
        }
        path
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_place_is_the_same_on_another_machine() {
        let site = |top: &str, home: &str| Site {
            folder: Path::new(top).join("app"),
            repository: Some(top.into()),
            worktrees: Path::new(home).join("worktrees/ID"),
            fleet: None,
        };
        let (here, there) = (site("/a/repo", "/a/repo/.state"), site("/x/y/clone", "/var/state"));
        for (path, moved, shown) in [
            ("/a/repo", "/x/y/clone", ""),
            ("/a/repo/worktrees/f", "/x/y/clone/worktrees/f", "worktrees/f"),
            ("/a/other/f", "/x/y/other/f", "../other/f"),
            ("/a/repo/.state/worktrees/ID/w/app/f", "/var/state/worktrees/ID/w/app/f", "app/f"),
        ] {
            let place = here.place(Path::new(path));
            assert_eq!([here.path(&place), there.path(&place)].map(PathBuf::into_os_string), [path, moved]);
            assert_eq!((there.place(Path::new(moved)), place.to_string()), (place, shown.to_owned()));
        }
    }
}
