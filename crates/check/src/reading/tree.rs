//! One side of a change, as files that can be read and parsed.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;
use std::sync::Arc;

use proofrun_git::{Mode, Side};
use proofrun_lang::imports::Files;
use proofrun_lang::{Language, Source};
use proofrun_receipt::trials::Unread;

/// All that a reading asks of a change.
pub trait Sides {
    fn changed(&self) -> Vec<String>;
    fn mode(&self, side: Side, path: &str) -> Option<Mode>;
    fn below(&self, side: Side, folder: &str) -> Box<dyn Iterator<Item = &str> + '_>;
    fn text(&self, side: Side, path: &str) -> Result<Arc<str>, Unread>;
    fn is_ignored(&self, path: &str) -> bool;
}

pub struct Tree<'a> {
    pub sides: &'a dyn Sides,
    side: Side,
    parsed: RefCell<HashMap<String, Result<Rc<Source>, Unread>>>,
}

impl<'a> Tree<'a> {
    pub fn new(sides: &'a dyn Sides, side: Side) -> Self {
        Self { sides, side, parsed: RefCell::default() }
    }

    pub fn mode(&self, path: &str) -> Option<Mode> {
        self.sides.mode(self.side, path)
    }

    pub fn text(&self, path: &str) -> Result<Arc<str>, Unread> {
        self.sides.text(self.side, path)
    }

    /// `None` if there is no plain file at `path`, or its language is not read.
    pub fn parse(&self, path: &str) -> Option<Result<Rc<Source>, Unread>> {
        Language::of(path)?;
        self.mode(path).filter(|mode| matches!(mode, Mode::File | Mode::Executable))?;
        let parse = || Source::parse(path, self.text(path)?.to_string()).map(Rc::new).ok_or(Unread::Nesting);
        Some(self.parsed.borrow_mut().entry(path.to_owned()).or_insert_with(parse).clone())
    }

    /// For a changed file, the reading has made a gap of whatever keeps this from being parsed.
    pub fn source(&self, path: &str) -> Option<Rc<Source>> {
        self.parse(path)?.ok()
    }

    pub fn has_folder(&self, folder: &str) -> bool {
        self.below(folder).next().is_some()
    }
}

impl Files for Tree<'_> {
    fn has(&self, path: &str) -> bool {
        self.mode(path).is_some()
    }

    fn below(&self, folder: &str) -> Box<dyn Iterator<Item = &str> + '_> {
        self.sides.below(self.side, folder)
    }

    fn read(&self, path: &str) -> Option<Arc<str>> {
        self.text(path).ok()
    }

    fn is_library(&self, _: &str) -> bool {
        false
    }
}

/// A change that is held in memory: the files of its base, and the edits to them.
#[cfg(test)]
pub struct Written<'a>(pub &'a [(&'a str, &'a str)], pub &'a [(&'a str, &'a str)]);

#[cfg(test)]
impl Written<'_> {
    /// As the text of an edit, deletes the file.
    pub const GONE: &'static str = "<gone>";

    fn get(&self, side: Side, path: &str) -> Option<&str> {
        let edits = self.1.iter().filter(|_| side == Side::Head);
        edits.chain(self.0).find(|file| file.0 == path).map(|file| file.1).filter(|text| *text != Self::GONE)
    }
}

#[cfg(test)]
impl Sides for Written<'_> {
    fn changed(&self) -> Vec<String> {
        self.1.iter().map(|file| file.0.to_owned()).collect()
    }

    fn mode(&self, side: Side, path: &str) -> Option<Mode> {
        self.get(side, path).map(|_| Mode::File)
    }

    fn below(&self, side: Side, folder: &str) -> Box<dyn Iterator<Item = &str> + '_> {
        let inside = |path: &&str| folder.is_empty() || path.starts_with(&format!("{folder}/"));
        let paths = self.0.iter().chain(self.1).map(|file| file.0).filter(inside);
        let paths =
            std::collections::BTreeSet::from_iter(paths.filter(|path| self.get(side, path).is_some()));
        Box::new(paths.into_iter())
    }

    fn text(&self, side: Side, path: &str) -> Result<Arc<str>, Unread> {
        self.get(side, path).map(Arc::from).ok_or(Unread::NoText)
    }

    fn is_ignored(&self, path: &str) -> bool {
        path.starts_with("ignored/")
    }
}
