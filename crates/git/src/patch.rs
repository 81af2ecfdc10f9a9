//! A change as text, which no attribute of the repository can hide or reword.

use crate::{Git, Repo, Result};

#[derive(Clone, Copy)]
pub enum Shape {
    /// With the contents of binary files, as `git apply` needs.
    Whole,
    /// Binary files are only named.
    Readable,
    /// A line for each file.
    Summary,
}

impl Repo {
    /// The change between two revisions. It is made in an empty repository that sees only the objects.
    pub fn patch(&self, base: &str, head: &str, shape: Shape) -> Result<Vec<u8>> {
        let (base, head) = (self.tree_of(base)?, self.tree_of(head)?);
        let (empty, format) = (tempfile::tempdir()?, self.git(["rev-parse", "--show-object-format"]).text()?);
        let init = ["init", "--quiet", "--bare", "--template=", &format!("--object-format={format}")];
        Git::new(empty.path(), init).text()?;
        let shape = match shape {
            Shape::Whole => "--binary",
            Shape::Readable => "--patch",
            Shape::Summary => "--stat=80",
        };
        Git::new(empty.path(), ["-c", "core.quotePath=false", "-c", "core.attributesFile=/dev/null"])
            .args(["diff-tree", "-r", "-M", "--ignore-submodules=none", shape, &base, &head])
            .env("GIT_DIR", empty.path())
            .env("GIT_OBJECT_DIRECTORY", self.objects())
            .env("GIT_ATTR_NOSYSTEM", "1")
            .bytes()
    }
}
