//! Which files hold a word. The tree is read once, when the first word is asked for.

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use proofrun_lang::imports::Files;
use proofrun_lang::mentions::words;
use proofrun_lang::{Clearance, Language, Role, is_code, is_vendored};
use proofrun_receipt::trials::Unread;

use super::outline::Outline;
use crate::reading::Reading;

pub const MOST_READ: usize = 20_000;
pub const MOST_PARSED: usize = 1_000;
/// Data that is larger than this names no function.
const LARGEST_DATA: usize = 200_000;

pub struct Index<'a> {
    pub reading: &'a Reading<'a>,
    words: OnceCell<Words>,
    outlines: RefCell<HashMap<String, Option<Rc<Outline>>>>,
    is_full: Cell<bool>,
}

#[derive(Default)]
struct Words {
    paths: Vec<String>,
    /// By their place in `paths`.
    holders: HashMap<Box<str>, Vec<usize>>,
    /// Code that could not be read as text, which may hold any word.
    unread: Vec<String>,
    is_cut: bool,
}

impl<'a> Index<'a> {
    /// Words of no file: they stand for text that takes all of a module's names, and that loads one.
    pub const GLOBS: &'static str = "*";
    pub const LOADS: &'static str = "(";

    pub fn new(reading: &'a Reading<'a>) -> Self {
        Self { reading, words: OnceCell::new(), outlines: RefCell::default(), is_full: Cell::new(false) }
    }

    fn words(&self) -> &Words {
        self.words.get_or_init(|| {
            let (head, mut found) = (&self.reading.head, Words::default());
            let may_name = |path: &&str| match self.reading.role(path) {
                Role::Cleared(rule) => rule == Clearance::Docs,
                Role::Dependencies | Role::Fixture => false,
                _ => !is_vendored(path),
            };
            let mut paths = Vec::from_iter(head.below("").filter(may_name));
            paths.sort_by_cached_key(|path| (!is_code(path), *path));
            found.is_cut = paths.get(MOST_READ).is_some_and(|path| is_code(path));
            found.paths = paths.iter().take(MOST_READ).map(|path| (*path).to_owned()).collect();
            for (at, path) in paths.into_iter().take(MOST_READ).enumerate() {
                let text = match head.text(path) {
                    Ok(text) if is_code(path) || text.len() <= LARGEST_DATA => text,
                    Err(Unread::Size | Unread::Encoding) if Language::of(path).is_some() => {
                        found.unread.push(path.to_owned());
                        continue;
                    }
                    Ok(_) | Err(_) => continue,
                };
                let dynamic = Language::of(path).map(|language| &language.idioms.dynamic);
                let marks = dynamic
                    .into_iter()
                    .flat_map(|it| [(Some(it.globs), Self::GLOBS), (it.loads, Self::LOADS)]);
                let marks = marks.filter(|(pattern, _)| pattern.is_some_and(|it| it().is_match(&text)));
                for word in words(&text).chain(marks.map(|(_, mark)| mark)) {
                    match found.holders.get_mut(word) {
                        Some(holders) if holders.last() == Some(&at) => {}
                        Some(holders) => holders.push(at),
                        None => _ = found.holders.insert(word.into(), vec![at]),
                    }
                }
            }
            found
        })
    }

    /// The files that hold `word`, in code or not. Of a name such as `a-b`, those that hold each part.
    pub fn holding(&self, word: &str) -> Vec<&str> {
        let Words { paths, holders, .. } = self.words();
        let all = |word: &str| {
            Vec::from_iter(holders.get(word).into_iter().flatten().map(|at| paths[*at].as_str()))
        };
        let mut parts = words(word);
        let first = all(parts.next().unwrap_or(word));
        parts.fold(first, |found, part| Self::both(found, &all(part)))
    }

    pub fn both<'p>(mut some: Vec<&'p str>, others: &[&str]) -> Vec<&'p str> {
        let others = HashSet::<&str>::from_iter(others.iter().copied());
        some.retain(|path| others.contains(path));
        some
    }

    /// `None` for a file that cannot be parsed, and for any new one once enough have been.
    pub fn outline(&self, path: &str) -> Option<Rc<Outline>> {
        let mut outlines = self.outlines.borrow_mut();
        if outlines.len() >= MOST_PARSED
            && !outlines.contains_key(path)
            && !self.reading.roles.contains_key(path)
        {
            self.is_full.set(true);
            return None;
        }
        let outline = || Some(Rc::new(Outline::of(path, self.reading.head.source(path)?)));
        outlines.entry(path.to_owned()).or_insert_with(outline).clone()
    }

    pub fn unread(&self) -> &[String] {
        &self.words().unread
    }

    /// Whether some code was left unread for its number.
    pub fn is_cut(&self) -> bool {
        self.words().is_cut
    }

    /// Whether some code was left unparsed for its number.
    pub fn is_full(&self) -> bool {
        self.is_full.get()
    }
}
