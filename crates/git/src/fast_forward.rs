//! Moving a branch forward together with its checkout.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use crate::repo::{at, path_of, records};
use crate::rewrite::Advance;
use crate::{Error, Mode, Repo, Result, Rewrite, Version};

impl Repo {
    /// Moves `branch`, which is checked out here, between two commits. It fails with nothing
    /// touched if a file that differs has uncommitted work. The caller holds the repository's lock.
    ///
    /// A file may hold what its filter keeps out of every commit. Then the files that it replaces are
    /// copied to `kept`, and this says so.
    pub fn fast_forward(&self, branch: &str, [from, to]: [&str; 2], kept: &Path) -> Result<bool> {
        let rewrite = self.plan_fast_forward(branch, [from, to], kept)?;
        let has_kept = rewrite.keeps();
        rewrite.run()?;
        // git takes a submodule without a folder as deleted.
        let mut deltas = self.diff(from, to)?;
        deltas.retain(|delta| delta.head.as_ref().is_some_and(|entry| entry.mode == Mode::Submodule));
        deltas
            .iter()
            .try_for_each(|it| fs::create_dir_all(self.root().join(&it.name)).map_err(at(&it.name)))?;
        Ok(has_kept)
    }

    pub(crate) fn plan_fast_forward(
        &self,
        branch: &str,
        [from, to]: [&str; 2],
        kept: &Path,
    ) -> Result<Rewrite<'_>> {
        // This fails for staged work that the merge would replace, and while the index is locked.
        self.git(["read-tree", "-m", "-i", "--dry-run", from, to]).text()?;
        let tagged = self.git(["ls-files", "-t", "-z"]).bytes()?;
        let sparse =
            BTreeSet::from_iter(records(&tagged).filter_map(|it| it.strip_prefix(b"S ")).map(path_of));
        let deltas = self.diff(from, to)?;
        let (mut edits, mut uncommitted, mut converted) = (Vec::new(), Vec::new(), Vec::new());
        for (delta, found) in deltas.iter().zip(self.find(deltas.iter().map(|it| &it.name), false)?) {
            let [old, new] = [&delta.base, &delta.head].map(|entry| entry.as_ref().and_then(Version::of));
            if self.holds(&found, new.as_ref())? || !found.exists() && sparse.contains(&found.path) {
                continue;
            } else if !found.exists() || self.holds(&found, old.as_ref())? {
                converted.extend(
                    found.version.iter().zip(old).filter(|(now, old)| now.id != old.id).map(|_| &delta.name),
                );
                edits.push((found, new));
            } else {
                uncommitted.push(found.path);
            }
        }
        if !uncommitted.is_empty() {
            return Err(Error::InTheWay(uncommitted));
        }
        let advance = Advance { branch: branch.into(), from: from.into(), to: to.into() };
        let may_strip = self.filters(converted.into_iter())?.values().any(|filter| filter != b"lfs");
        Ok(Rewrite::advancing(self, edits, may_strip.then_some(kept), Some(advance)))
    }
}
