//! Which of some files the rest of a tree imports or names. The tree is read once.

use std::collections::{BTreeSet, HashMap, HashSet};

use proofrun_lang::imports::Files;
use proofrun_lang::paths::{file_name, folder_of};
use proofrun_lang::{Language, Role, is_code, pattern};

use super::tree::Tree;

#[derive(Default)]
pub struct Uses<'a> {
    pub by_source: BTreeSet<&'a str>,
    pub by_tests: BTreeSet<&'a str>,
}

/// Who uses each of `targets`: code by importing it, and a data file by naming it in a string. A
/// folder ends in `/`. Anything may import from it, and a test may also name it.
pub fn uses<'a>(tree: &Tree, targets: &[&'a str]) -> Uses<'a> {
    let (mut by_word, mut by_string) = (HashMap::<_, Vec<_>>::new(), HashMap::<_, Vec<_>>::new());
    for &target in targets {
        let name = file_name(target.trim_end_matches('/'));
        let word = Language::of(target).map(|language| (language.syntax.import_word)(target));
        if let Some(word) = word.or(target.ends_with('/').then_some(name)) {
            by_word.entry(word).or_default().push(target);
        }
        if word.is_none() {
            by_string.entry(name).or_default().push(target);
        }
    }
    let name = |path: &str| Language::of(path).map(|language| language.name);
    let languages: HashSet<_> = targets.iter().map(|target| name(target)).collect();
    let is_asked = |path: &&str| languages.contains(&None) || languages.contains(&name(path));
    let mut uses = Uses::default();
    for from in tree.below("").take_while(|_| !targets.is_empty()).filter(|it| is_code(it)).filter(is_asked) {
        let role = Role::of(from);
        let found = match role {
            Role::Source => &mut uses.by_source,
            role if role.is_test() || role.is_setup() => &mut uses.by_tests,
            _ => continue,
        };
        let Some(text) = tree.read(from) else { continue };
        let words: HashSet<_> = text.split(|c: char| !c.is_alphanumeric() && !"_-".contains(c)).collect();
        // A path from here must name each folder that the two do not share.
        let is_near = |target: &&&str| {
            let mut own = folder_of(from).split('/');
            let parts = folder_of(target).split('/').filter(|part| !part.is_empty());
            parts.skip_while(|part| own.next() == Some(part)).all(|part| text.contains(part))
        };
        for target in words.iter().filter_map(|word| by_word.get(word)).flatten().filter(is_near) {
            let imports = || tree.source(from).is_some_and(|source| source.imports(tree, from, target));
            found.extend((*target != from && !found.contains(target) && imports()).then_some(target));
        }
        let strings = pattern!(r#"["'`]([\w./*@-]+)["'`]"#).captures_iter(&text);
        let parts = strings.take_while(|_| !by_string.is_empty()).filter_map(|it| it.get(1));
        let named = parts.flat_map(|path| path.as_str().split('/')).filter_map(|part| by_string.get(part));
        found.extend(named.flatten().filter(is_near).filter(|it| role != Role::Source || !it.ends_with('/')));
    }
    uses
}
