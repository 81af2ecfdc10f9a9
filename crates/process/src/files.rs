//! Private folders, locks, whole writes and bounded reads.

use std::fs::{self, DirBuilder, File, TryLockError};
use std::io::{self, Read, Seek, SeekFrom};
use std::os::unix::fs::{DirBuilderExt, PermissionsExt};
use std::path::Path;

/// Creates `path` and its parents, readable by this user alone.
pub fn create_private_dir(path: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(path)
}

/// Removes whatever is at `path`, if anything, even folders that a command left read-only. A link is
/// removed and not followed.
pub fn remove(path: &Path) -> io::Result<()> {
    match path.symlink_metadata() {
        Ok(found) if found.is_dir() => fs::remove_dir_all(path).or_else(|_| {
            open_up(path)?;
            fs::remove_dir_all(path)
        }),
        Ok(_) => fs::remove_file(path),
        Err(_) => Ok(()),
    }
}

fn open_up(folder: &Path) -> io::Result<()> {
    fs::set_permissions(folder, fs::Permissions::from_mode(0o700))?;
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        if entry.file_type()?.is_dir() {
            open_up(&entry.path())?;
        }
    }
    Ok(())
}

/// Replaces `path` so that a reader sees the old content or the new, never a part.
pub fn write_atomically(path: &Path, content: &[u8]) -> io::Result<()> {
    let draft = path.with_added_extension(format!("{}.tmp", std::process::id()));
    fs::write(&draft, content).and_then(|()| fs::rename(&draft, path)).inspect_err(|_| {
        let _ = fs::remove_file(&draft);
    })
}

/// The first `most` bytes of a file, as text.
pub fn head(path: &Path, most: u64) -> io::Result<String> {
    Ok(String::from_utf8_lossy(&read_range(path, 0, most)?).into_owned())
}

/// The last `most` bytes of a file, as text.
pub fn tail(path: &Path, most: u64) -> io::Result<String> {
    let start = path.metadata()?.len().saturating_sub(most);
    Ok(String::from_utf8_lossy(&read_range(path, start, most)?).into_owned())
}

/// At most `most` bytes of a file, from `start`. A pipe can be read only from 0.
pub fn read_range(path: &Path, start: u64, most: u64) -> io::Result<Vec<u8>> {
    let (mut file, mut bytes) = (File::open(path)?, Vec::new());
    if start > 0 {
        file.seek(SeekFrom::Start(start))?;
    }
    file.take(most).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// An exclusive lock across processes, which the system frees when its holder dies.
#[derive(Debug)]
pub struct Lock(File);

impl Lock {
    /// Waits for the lock on `path`, creating the file.
    pub fn wait(path: &Path) -> io::Result<Self> {
        let file = open(path)?;
        file.lock()?;
        Ok(Self(file))
    }

    /// Takes the lock on `path` unless another holds it.
    pub fn take(path: &Path) -> io::Result<Option<Self>> {
        Self::try_on(open(path)?)
    }

    /// The same for a folder, in which nothing is written.
    pub fn take_folder(path: &Path) -> io::Result<Option<Self>> {
        Self::try_on(File::open(path)?)
    }

    fn try_on(file: File) -> io::Result<Option<Self>> {
        match file.try_lock() {
            Ok(()) => Ok(Some(Self(file))),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(error),
        }
    }

    pub fn is_held(path: &Path) -> bool {
        File::open(path).is_ok_and(|file| matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock)))
    }
}

impl Drop for Lock {
    /// A child between fork and exec shares the descriptor, so closing alone could free it late.
    fn drop(&mut self) {
        let _ = self.0.unlock();
    }
}

fn open(path: &Path) -> io::Result<File> {
    File::options().create(true).append(true).open(path)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_lock_has_one_holder_at_a_time() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("lock");
        let first = Lock::take(&path).unwrap();
        assert!(first.is_some() && Lock::is_held(&path) && Lock::take(&path).unwrap().is_none());
        drop(first);
        assert!(!Lock::is_held(&path));
    }

    #[test]
    fn reads_are_bounded() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("f");
        write_atomically(&path, b"abcdef").unwrap();
        assert_eq!((head(&path, 2).unwrap(), tail(&path, 2).unwrap()), ("ab".into(), "ef".into()));
        assert_eq!(tail(&path, 99).unwrap(), "abcdef");
    }
}
