//! Reading trees and blobs. `git archive` is never used, since `export-ignore` hides files.

use std::collections::VecDeque;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdout, Stdio};

use crate::{Error, Repo, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    File,
    Executable,
    Symlink,
    Submodule,
}

/// What a tree holds at one path.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    pub mode: Mode,
    pub id: String,
}

impl Entry {
    fn parse(mode: &str, id: &str) -> Option<Self> {
        let mode = match mode {
            "000000" => return None,
            "100755" => Mode::Executable,
            "120000" => Mode::Symlink,
            "160000" => Mode::Submodule,
            _ => Mode::File,
        };
        Some(Self { mode, id: id.to_owned() })
    }
}

/// One path that differs between two trees. A rename is a deletion and an addition.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Delta {
    /// Relative to the repository. Bytes that are not UTF-8 are replaced; the entries stay exact.
    pub path: String,
    pub base: Option<Entry>,
    pub head: Option<Entry>,
}

impl Repo {
    /// Every path that differs between two trees, in git's order.
    pub fn diff(&self, base: &str, head: &str) -> Result<Vec<Delta>> {
        let args = ["diff-tree", "-r", "-z", "--no-renames", "--ignore-submodules=none", base, head];
        let fields = self.git(args).fields()?;
        let delta = |pair: &[String]| {
            let words: Vec<_> = pair[0].trim_start_matches(':').split(' ').collect();
            let [old_mode, new_mode, old, new, ..] = words[..] else { return None };
            let (base, head) = (Entry::parse(old_mode, old), Entry::parse(new_mode, new));
            Some(Delta { path: pair[1].clone(), base, head })
        };
        fields.chunks_exact(2).map(|pair| delta(pair).ok_or_else(|| unexpected(&pair[0]))).collect()
    }

    /// Every file of a tree, by path.
    pub fn files(&self, tree: &str) -> Result<Vec<(String, Entry)>> {
        let file = |record: &str| {
            let (about, path) = record.split_once('\t')?;
            let mut words = about.split(' ');
            Some((path.to_owned(), Entry::parse(words.next()?, words.nth(1)?)?))
        };
        let records = self.git(["ls-tree", "-r", "-z", "--full-tree", tree]).fields()?;
        records.iter().map(|record| file(record).ok_or_else(|| unexpected(record))).collect()
    }

    /// The change as a patch.
    pub fn patch(&self, base: &str, head: &str) -> Result<Vec<u8>> {
        self.git(["-c", "core.quotePath=false", "diff-tree", "-r", "-M", "--patch", base, head]).bytes()
    }

    pub fn diffstat(&self, base: &str, head: &str) -> Result<String> {
        self.git(["-c", "core.quotePath=false", "diff-tree", "-r", "-M", "--stat=80", base, head]).text()
    }

    /// Stores `bytes` as an object of `kind`, untouched by any filter, and gives its id.
    pub fn store(&self, kind: &str, bytes: Vec<u8>) -> Result<String> {
        self.git(["hash-object", "-w", "--no-filters", "--literally", "--stdin", "-t", kind])
            .input(bytes)
            .text()
    }

    /// Starts a reader for any number of blobs.
    pub fn blobs(&self) -> Result<Blobs> {
        let mut command = self.git(["cat-file", "--batch"]).into_command();
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut child = command.spawn().map_err(Error::Missing)?;
        let answers = BufReader::new(child.stdout.take().ok_or_else(|| unexpected("no output"))?);
        Ok(Blobs { repo: self.clone(), child, answers, asked: VecDeque::new(), announced: VecDeque::new() })
    }
}

/// This many ids of SHA-256 fit in the smallest pipe, of one 4 KiB page, so asking never blocks.
const MAX_ASKED: usize = 60;

/// Reads blobs through one git process.
pub struct Blobs {
    repo: Repo,
    child: Child,
    answers: BufReader<ChildStdout>,
    /// What git was asked for, and has not been read yet.
    asked: VecDeque<String>,
    /// What will be read after that.
    announced: VecDeque<String>,
}

impl Blobs {
    /// Says what will be read next, in order. Waking git for each blob costs as much as reading it.
    pub fn announce(&mut self, ids: Vec<String>) {
        self.announced = ids.into();
    }

    /// A blob, unless it has more than `limit` bytes. A missing blob is an error.
    pub fn read_up_to(&mut self, id: &str, limit: u64) -> Result<Option<Vec<u8>>> {
        let size = self.ask(id)?;
        if size > limit {
            // git has begun to send it, and a new process is cheaper than the rest.
            *self = self.repo.blobs()?;
            return Ok(None);
        }
        self.content(size).map(Some)
    }

    pub fn read(&mut self, id: &str) -> Result<Vec<u8>> {
        let size = self.ask(id)?;
        self.content(size)
    }

    /// Asks for a blob, and reads its size.
    fn ask(&mut self, id: &str) -> Result<u64> {
        if self.asked.front().is_some_and(|next| next != id) {
            *self = self.repo.blobs()?;
        }
        if self.asked.is_empty() {
            self.asked = match self.announced.front().is_some_and(|next| next == id) {
                true => self.announced.drain(..self.announced.len().min(MAX_ASKED)).collect(),
                false => [id.to_owned()].into(),
            };
            let lines: String = self.asked.iter().flat_map(|id| [id, "\n"]).collect();
            self.child.stdin.as_mut().ok_or_else(|| unexpected("no input"))?.write_all(lines.as_bytes())?;
        }
        self.asked.pop_front();
        let mut header = String::new();
        self.answers.read_line(&mut header)?;
        let size = header.trim_end().rsplit(' ').next().and_then(|size| size.parse().ok());
        size.ok_or_else(|| Error::Failed { command: "cat-file".into(), message: format!("{id} is missing") })
    }

    fn content(&mut self, size: u64) -> Result<Vec<u8>> {
        let mut content = Vec::with_capacity(usize::try_from(size).unwrap_or(0) + 1);
        self.answers.by_ref().take(size + 1).read_to_end(&mut content)?;
        if content.pop().is_none() || content.len() as u64 != size {
            return Err(unexpected("a blob that was cut short"));
        }
        Ok(content)
    }
}

impl Drop for Blobs {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

fn unexpected(what: &str) -> Error {
    io::Error::other(format!("unexpected answer from git: {what}")).into()
}
