//! A Makefile or a justfile, read loosely: which lines do its goals run?

use std::collections::{BTreeMap, BTreeSet};

use crate::code::pattern;

#[derive(Default)]
pub struct Recipes<'a> {
    /// What each target needs, and its lines.
    rules: BTreeMap<&'a str, (Vec<&'a str>, Vec<&'a str>)>,
    first: Option<&'a str>,
    variables: BTreeMap<&'a str, &'a str>,
    pub includes: Vec<&'a str>,
}

impl<'a> Recipes<'a> {
    pub fn read(text: &'a str) -> Self {
        let (mut file, mut targets) = (Self::default(), Vec::new());
        for line in text.trim_start_matches('\u{feff}').lines().filter(|line| !line.starts_with('#')) {
            let assignment = line
                .split_once('=')
                .map(|(name, value)| (name.trim_end_matches([' ', ':', '?', '+']), value));
            let mut add = |targets: &[&'a str], needs: &'a str, recipe: &'a str| {
                for target in targets.iter().take(16) {
                    let rule = file.rules.entry(target).or_default();
                    rule.0.extend(needs.split_whitespace());
                    rule.1.push(recipe.trim_start());
                }
            };
            if line.starts_with([' ', '\t']) {
                add(&targets, "", line);
            } else if let Some((name, value)) = assignment.filter(|(name, _)| !name.contains(':')) {
                file.variables.insert(name, value.trim());
            } else if let Some((names, rest)) = line.split_once(':') {
                targets = names.split_whitespace().filter(|name| !name.starts_with('.')).collect();
                let (needs, recipe) = rest.split_once(';').unwrap_or((rest, ""));
                add(&targets, needs, recipe);
                file.first = file.first.or(targets.first().copied());
            } else if let Some(files) = line.trim_start_matches('-').strip_prefix("include ") {
                file.includes.extend(files.split_whitespace());
            }
        }
        file
    }

    /// As one shell script, all that runs for those of `words` that are goals, or for the first goal.
    pub fn script(&self, words: &[&str]) -> String {
        let mut goals: Vec<_> = words.iter().copied().filter(|word| self.rules.contains_key(word)).collect();
        goals.extend(self.first.filter(|_| goals.is_empty()));
        let (mut done, mut script) = (BTreeSet::new(), String::new());
        while let Some(goal) = goals.pop() {
            let Some((needs, lines)) = self.rules.get(goal).filter(|_| done.insert(goal)) else { continue };
            goals.extend(needs);
            for line in lines {
                let bare = line.trim_start_matches(['@', '+']);
                script += &match bare.strip_prefix('-').filter(|_| !script.ends_with("\\\n")) {
                    Some(lenient) => format!("{} || true\n", lenient.trim_start_matches('@')),
                    None => format!("{bare}\n"),
                };
            }
        }
        let value = |found: &regex::Captures| match found.get(1).map(|name| name.as_str()) {
            None => "$".to_owned(),
            Some("MAKE") => "make".to_owned(),
            Some(name) => {
                self.variables.get(name).map_or(".", |it| &it[..it.floor_char_boundary(300)]).to_owned()
            }
        };
        pattern!(r"\$\$|\$[({](\w+)[)}]").replace_all(&script, value).into_owned()
    }
}
