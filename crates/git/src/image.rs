//! A working tree as it is on disk: before git's filters, with its permissions, and inside its
//! submodules. A snapshot is what a check judges, and an image is what `undo` puts back.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use crate::disk::Form;
use crate::objects::unexpected;
use crate::repo::{about_path, listing, path_of, records};
use crate::{Mode, Repo, Result, Snapshot, Version};

/// How many ignored files an image holds, and how large each may be.
const MOST_IGNORED: usize = 1000;
const LARGEST_IGNORED: u64 = 1 << 20;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Image {
    pub files: BTreeMap<PathBuf, Version>,
    /// Small ignored files that are in no ignored folder, such as `.env`.
    pub ignored: BTreeMap<PathBuf, Version>,
    /// The files and folders that git ignored or could not add.
    pub unseen: BTreeSet<PathBuf>,
    /// The submodules, and other repositories inside this one, that are checked out.
    pub nested: BTreeSet<PathBuf>,
    /// The permissions of each folder that is closed to other users.
    pub private: BTreeMap<PathBuf, u32>,
}

impl Image {
    /// Each record is its list, a form, permissions, an id, a tab and a path.
    fn encode(&self) -> Vec<u8> {
        let held = |list: &str, it: &Version| {
            let form = match it.form {
                Form::Raw => "raw",
                Form::Filtered => "filtered",
                Form::Link => "link",
            };
            format!("{list} {form} {:o} {}", it.permissions, it.id)
        };
        let files = self.files.iter().map(|(path, it)| (held("file", it), path));
        let ignored = self.ignored.iter().map(|(path, it)| (held("ignored", it), path));
        let unseen = self.unseen.iter().map(|path| ("unseen".to_owned(), path));
        let nested = self.nested.iter().map(|path| ("nested".to_owned(), path));
        let private = self.private.iter().map(|(path, mode)| (format!("private {mode:o}"), path));
        let all = files.chain(ignored).chain(unseen).chain(nested).chain(private);
        all.flat_map(|(about, path)| [about.as_bytes(), b"\t", path.as_os_str().as_bytes(), &[0]].concat())
            .collect()
    }

    fn decode(bytes: &[u8]) -> Option<Self> {
        let mut image = Self::default();
        for record in records(bytes) {
            let (words, path) = about_path(record)?;
            let version = || {
                let forms = [("raw", Form::Raw), ("filtered", Form::Filtered), ("link", Form::Link)];
                let [_, form, permissions, id] = words[..] else { return None };
                let (_, form) = forms.into_iter().find(|(name, _)| *name == form)?;
                Some(Version { form, permissions: u32::from_str_radix(permissions, 8).ok()?, id: id.into() })
            };
            match *words.first()? {
                "file" => _ = image.files.insert(path, version()?),
                "ignored" => _ = image.ignored.insert(path, version()?),
                "unseen" => _ = image.unseen.insert(path),
                "nested" => _ = image.nested.insert(path),
                "private" => _ = image.private.insert(path, u32::from_str_radix(words.get(1)?, 8).ok()?),
                // A list of a later release.
                _ => {}
            }
        }
        Some(image)
    }

    /// Whether `path` could have been there without being in `files`.
    pub fn is_unseen(&self, path: &Path) -> bool {
        path.ancestors().any(|above| self.unseen.contains(above))
    }
}

impl Repo {
    /// Stores the image of the working tree, of which `snapshot` was just taken, and gives its id.
    pub fn store_image(&self, snapshot: &Snapshot) -> Result<String> {
        let mut image = Image::default();
        self.record(snapshot, Path::new(""), &mut image)?;
        self.store("blob", image.encode())
    }

    pub fn image(&self, id: &str) -> Result<Image> {
        Image::decode(&self.blobs()?.read(id)?).ok_or_else(|| unexpected("an image"))
    }

    /// As much of an image as a tree holds.
    pub fn image_of_tree(&self, tree: &str) -> Result<Image> {
        let files = self.entries(tree)?.into_iter().filter_map(|(path, it)| Some((path, Version::of(&it)?)));
        Ok(Image { files: files.collect(), ..Image::default() })
    }

    /// Only a file that git may have converted is read again: one with a filter, or of another size than its blob.
    fn record(&self, snapshot: &Snapshot, prefix: &Path, image: &mut Image) -> Result<()> {
        self.keep(&snapshot.tree)?;
        let (nested, mut files): (Vec<_>, Vec<_>) =
            self.entries(&snapshot.tree)?.into_iter().partition(|(_, entry)| entry.mode == Mode::Submodule);
        // A partial clone would fetch the blob of each file that a sparse checkout leaves out.
        files.retain(|(path, _)| self.root().join(path).symlink_metadata().is_ok());
        files.retain(|(path, _)| !snapshot.unread.iter().any(|unread| path.starts_with(unread)));
        let uncommitted = self.diff(&self.committed()?, &snapshot.tree)?;
        let uncommitted = BTreeSet::from_iter(uncommitted.into_iter().map(|delta| delta.name));
        for folder in BTreeSet::from_iter(files.iter().flat_map(|(path, _)| path.ancestors().skip(1))) {
            let mode = self.root().join(folder).metadata()?.mode() & 0o7777;
            image.private.extend((mode & 0o005 == 0).then(|| (prefix.join(folder), mode)));
        }
        let filters = self.filters(files.iter().map(|(path, _)| path))?;
        let sizes = self.sizes(files.iter().map(|(_, entry)| entry.id.as_str()))?;
        let mut converted = Vec::new();
        for ((path, entry), size) in files.into_iter().zip(sizes) {
            let Ok(found) = self.root().join(&path).symlink_metadata() else { continue };
            let version = match filters.get(&path).map(Vec::as_slice) {
                _ if found.is_symlink() => Version::of(&entry),
                // LFS keeps the bytes of what is committed, and they may be many.
                Some(b"lfs")
                    if prefix.as_os_str().is_empty()
                        && size != Some(found.len())
                        && !uncommitted.contains(&path) =>
                {
                    Version::of(&entry)
                }
                None if size == Some(found.len()) => Some(Version::raw(&found, entry.id)),
                Some(_) | None => {
                    converted.push(path);
                    continue;
                }
            };
            image.files.extend(version.map(|version| (prefix.join(path), version)));
        }
        let list = ["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"];
        let ignored = self.git(list).paths()?;
        let is_small = |path: &&PathBuf| {
            self.root()
                .join(path)
                .symlink_metadata()
                .is_ok_and(|it| !it.is_dir() && it.len() <= LARGEST_IGNORED)
        };
        let small = ignored.iter().filter(is_small).take(MOST_IGNORED).cloned().collect();
        for (paths, list) in [(converted, &mut image.files), (small, &mut image.ignored)] {
            let found = self.find(paths, true)?;
            self.keep_objects(found.iter().flat_map(|it| &it.version).map(|it| it.id.as_str()))?;
            list.extend(found.into_iter().filter_map(|it| Some((prefix.join(it.path), it.version?))));
        }
        // git also lists a folder that is not ignored and only holds ignored files. A new file there is seen.
        let inner = BTreeSet::from_iter(ignored.iter().flat_map(|path| path.ancestors().skip(1)));
        let unseen = ignored.iter().map(PathBuf::as_path).filter(|path| !inner.contains(path));
        image
            .unseen
            .extend(unseen.chain(snapshot.unread.iter().map(Path::new)).map(|path| prefix.join(path)));
        for path in nested.into_iter().map(|(path, _)| path).chain(snapshot.unread.iter().map(PathBuf::from))
        {
            let folder = self.root().join(&path);
            let inner = Repo::discover(&folder).ok().flatten();
            if let Some(inner) = inner.filter(|inner| inner.root() == folder && !self.is_armed(&path)) {
                let inner = inner.with_store(&self.objects())?;
                image.unseen.remove(&prefix.join(&path));
                inner.record(&inner.snapshot()?, &prefix.join(&path), image)?;
                image.nested.insert(prefix.join(path));
            }
        }
        Ok(())
    }

    /// The filter or encoding of each of `paths` that has one.
    pub(crate) fn filters<'a>(
        &self,
        paths: impl Iterator<Item = &'a PathBuf>,
    ) -> Result<BTreeMap<PathBuf, Vec<u8>>> {
        let ask = ["check-attr", "-z", "--stdin", "ident", "working-tree-encoding", "filter"];
        let answers = self.git(ask).input(listing(paths)).bytes()?;
        let answers = Vec::from_iter(records(&answers));
        let set = answers.chunks_exact(3).filter(|it| it[2] != b"unspecified" && it[2] != b"unset");
        Ok(set.map(|it| (path_of(it[0]), it[2].to_vec())).collect())
    }

    /// Those of `paths` that the `.gitignore` files of `image` ignore.
    pub fn ignored_by(&self, image: &Image, paths: &[&Path]) -> Result<BTreeSet<PathBuf>> {
        let (folder, mut blobs) = (tempfile::tempdir()?, self.blobs()?);
        for above in BTreeSet::from_iter(paths.iter().flat_map(|path| path.ancestors().skip(1))) {
            fs::create_dir_all(folder.path().join(above))?;
            let rules = above.join(".gitignore");
            if let Some(version) = image.files.get(&rules).or(image.ignored.get(&rules)) {
                fs::write(folder.path().join(rules), blobs.read(&version.id)?)?;
            }
        }
        // `./` keeps a name that starts with a colon from being read as magic.
        let asked = listing(paths.iter().map(|path| Path::new(".").join(path)));
        let mut git = Repo::private(folder.path(), self.git_dir())?
            .git(["check-ignore", "--no-index", "-z", "--stdin"])
            .input(asked);
        let output = git.output()?;
        match output.status.code() {
            Some(0 | 1) => {
                Ok(records(&output.stdout).map(|path| path_of(path).iter().skip(1).collect()).collect())
            }
            Some(_) | None => Err(git.failure(&output)),
        }
    }
}
