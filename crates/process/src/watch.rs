//! Which of some files were opened while a job ran. Only Linux tells.

use std::path::PathBuf;

#[cfg(target_os = "linux")]
use rustix::fs::inotify::{self, CreateFlags, WatchFlags};

/// Runs `work`, and says for each of `files` whether any process opened it meanwhile; `None` where
/// the system does not tell.
#[cfg(target_os = "linux")]
pub fn opened_during<T>(files: &[PathBuf], work: impl FnOnce() -> T) -> (T, Option<Vec<bool>>) {
    let watch = || -> rustix::io::Result<_> {
        let queue = inotify::init(CreateFlags::CLOEXEC | CreateFlags::NONBLOCK)?;
        // One event a file keeps the queue from overflowing.
        let add = |file: &PathBuf| inotify::add_watch(&queue, file, WatchFlags::OPEN | WatchFlags::ONESHOT);
        let watches = files.iter().map(add).collect::<Result<Vec<_>, _>>()?;
        Ok((queue, watches))
    };
    let Ok((queue, watches)) = watch() else { return (work(), None) };
    let result = work();
    let mut buffer = [std::mem::MaybeUninit::uninit(); 4096];
    let (mut events, mut opened) = (inotify::Reader::new(&queue, &mut buffer), Vec::new());
    while let Ok(event) = events.next() {
        opened.extend(event.events().contains(inotify::ReadFlags::OPEN).then(|| event.wd()));
    }
    opened.sort_unstable();
    (result, Some(watches.iter().map(|watch| opened.binary_search(watch).is_ok()).collect()))
}

#[cfg(not(target_os = "linux"))]
pub fn opened_during<T>(_: &[PathBuf], work: impl FnOnce() -> T) -> (T, Option<Vec<bool>>) {
    (work(), None)
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    #[test]
    fn reading_opens_a_file_and_asking_its_size_does_not() {
        let folder = tempfile::tempdir().unwrap();
        let files = ["a", "b"].map(|name| folder.path().join(name));
        files.iter().for_each(|file| std::fs::write(file, "").unwrap());
        let work = || (files[0].metadata().unwrap(), std::fs::read(&files[1]).unwrap());
        assert_eq!(super::opened_during(&files, work).1, Some(vec![false, true]));
    }
}
