//! Which test files are most likely to run the source that changed.

use std::collections::BTreeSet;

use proofrun_git::Side;
use proofrun_lang::Language;
use proofrun_lang::imports::Files;
use proofrun_lang::likeness::words;
use proofrun_lang::paths::{file_name, folder_of, stem};

use super::Reading;

/// A test file, and how near it is.
pub struct Near {
    pub path: String,
    /// It names a changed function, or is named after a changed file.
    pub is_about: bool,
}

impl Reading<'_> {
    /// The test files of head in a language that is read, the nearest first.
    pub fn nearest(&self) -> &[Near] {
        self.nearest.get_or_init(|| {
            let sources = self.files.iter().filter(|file| file.old_source.is_some()).take(50);
            let sources = Vec::from_iter(sources.map(|file| (file.path.as_str(), self.probed(&file.path))));
            let names =
                sources.iter().flat_map(|(_, probed)| &probed.functions).flat_map(|it| words(&it.name));
            let names = BTreeSet::from_iter(names.filter(|name| !name.starts_with("__")));
            let tests = self.test_files(Side::Head).iter().filter(|path| Language::of(path).is_some());
            let mut tests = Vec::from_iter(tests.map(|test| {
                let text = self.head.read(test);
                let text = text.as_deref().unwrap_or("");
                let named = BTreeSet::from_iter(words(text).filter(|word| names.contains(word))).len();
                let (own, is_namesake) =
                    sources.iter().map(|(it, _)| nearness(it, test, text)).max().unwrap_or((0, false));
                (own + named.min(3) * 3, Near { path: test.clone(), is_about: named > 0 || is_namesake })
            }));
            tests.sort_by_key(|(nearness, _)| std::cmp::Reverse(*nearness));
            tests.into_iter().map(|(_, near)| near).collect()
        })
    }
}

fn nearness(source: &str, test: &str, text: &str) -> (usize, bool) {
    let language = Language::of(source);
    let word = language.map_or(file_name(source), |language| (language.syntax.import_word)(source));
    let shared = source.split('/').zip(test.split('/')).take_while(|(a, b)| a == b).count();
    let is_namesake = file_name(test).contains(stem(source).trim_start_matches('_'));
    let signs = [
        (language == Language::of(test), 32),
        (is_namesake, 5),
        (folder_of(source) == folder_of(test), 2),
        (text.contains(word), 1),
    ];
    (
        shared * 2 + signs.iter().filter(|(holds, _)| *holds).map(|(_, weight)| weight).sum::<usize>(),
        is_namesake,
    )
}
