//! Which tests are most likely to run the source that changed.

use std::collections::BTreeSet;

use proofrun_git::Side;
use proofrun_lang::Language;
use proofrun_lang::code::Test;
use proofrun_lang::imports::Files;
use proofrun_lang::likeness::words;
use proofrun_lang::paths::{file_name, folder_of, stem};
use proofrun_receipt::Impact;

use super::Reading;
use super::notes::{Near, Reaching};

/// How far up the calls a test's words still count as naming the change.
const DEPTH: u32 = 2;

impl Reading<'_> {
    /// Lets what `impact` found guide the choice of tests. It must come before that choice.
    pub fn learn<F>(&self, impact: &[Impact<F>]) {
        let callers = impact.iter().flat_map(|it| &it.callers).filter(|it| it.depth <= DEPTH);
        self.reaching.get_or_init(|| Reaching {
            callers: callers.map(|it| it.name.clone()).collect(),
            tests: impact.iter().flat_map(|it| &it.tests).cloned().collect(),
        });
    }

    /// The names of the tests in the file at `path` that name a changed function or a caller of one.
    pub fn tests_about(&self, path: &str) -> Vec<String> {
        let Some(source) = self.head.source(path) else { return Vec::new() };
        let changed = Vec::from_iter(self.sources().map(|file| self.probed(&file.path)));
        let changed = changed.iter().flat_map(|it| &it.functions).map(|it| &it.name);
        let callers = self.reaching.get().into_iter().flat_map(|it| &it.callers);
        let names = BTreeSet::from_iter(changed.chain(callers).flat_map(|name| words(name)));
        let is_about =
            |test: &Test| words(&source.text[test.lead..test.node.end_byte()]).any(|it| names.contains(it));
        self.tests_in(path, &source).into_iter().filter(is_about).map(|test| test.name).collect()
    }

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
                let reaches = self.reaching.get().is_some_and(|it| it.tests.contains(test));
                let near = Near { path: test.clone(), is_about: named > 0 || is_namesake || reaches };
                (own + named.min(3) * 3 + usize::from(reaches) * 4, near)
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
