//! Which test files are most likely to load the source that changed.

use proofrun_git::Side;
use proofrun_lang::Language;
use proofrun_lang::imports::Files;
use proofrun_lang::paths::{file_name, folder_of};

use super::Reading;

impl Reading<'_> {
    /// The test files of head in a language that is read, the nearest first.
    pub fn nearest(&self) -> &[String] {
        self.nearest.get_or_init(|| {
            let sources = self.files.iter().filter(|file| file.old_source.is_some()).take(50);
            let sources = Vec::from_iter(sources.map(|file| file.path.as_str()));
            let mut tests = self.test_files(Side::Head).to_vec();
            tests.retain(|path| Language::of(path).is_some());
            tests.sort_by_cached_key(|test| {
                let text = self.head.read(test);
                let each = sources.iter().map(|source| nearness(source, test, text.as_deref().unwrap_or("")));
                std::cmp::Reverse(each.max())
            });
            tests
        })
    }
}

fn nearness(source: &str, test: &str, text: &str) -> usize {
    let language = Language::of(source);
    let word = language.map_or(file_name(source), |language| (language.syntax.import_word)(source));
    let shared = source.split('/').zip(test.split('/')).take_while(|(a, b)| a == b).count();
    let signs = [
        (language == Language::of(test), 16),
        (file_name(test).contains(proofrun_lang::paths::stem(source)), 4),
        (folder_of(source) == folder_of(test), 2),
        (text.contains(word), 1),
    ];
    shared * 2 + signs.iter().filter(|(holds, _)| *holds).map(|(_, weight)| weight).sum::<usize>()
}
