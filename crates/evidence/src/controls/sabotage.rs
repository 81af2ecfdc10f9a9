//! Sabotage: with a changed file broken, the command must fail.
//!
//! Files are broken together. A run that passes answers for all of them; one that fails answers for
//! those that its output names, and the rest are tried again.

use std::collections::BTreeMap;

use proofrun_git::Mode;
use proofrun_receipt::{Reason, list};

use super::lab::{Doubt, End, Lab};
use crate::Result;
use crate::change::{Layout, Version};
use crate::ecosystem::Ecosystem;
use crate::reach::Files;
use crate::tree::Tree;

/// Up to this many files that were seen to run are each shown to fail the command. More than that
/// are shown to do so together.
const ONE_BY_ONE: usize = 4;

#[derive(Clone, Debug, PartialEq)]
pub enum Sabotaged {
    Noticed,
    /// It was seen to run, and was broken together with others that were.
    NoticedInGroup,
    Unnoticed,
    Unclear(Doubt),
}

impl Sabotaged {
    pub fn is_noticed(&self) -> bool {
        matches!(self, Self::Noticed | Self::NoticedInGroup)
    }
}

/// Breaks the files of head at `seen`, which the clean run was seen to load, and at `unseen`.
pub fn run<'a>(
    lab: &mut Lab,
    head: &Tree,
    seen: Vec<&'a str>,
    mut unseen: Vec<&'a str>,
) -> Result<BTreeMap<&'a str, Sabotaged>> {
    let mut results = BTreeMap::new();
    for submodule in unseen.extract_if(.., |path| head.files[*path].mode == Mode::Submodule) {
        let why = "no control can be built for a submodule".to_owned();
        results.insert(submodule, Sabotaged::Unclear(Doubt(Reason::NotChecked, why)));
    }
    let size = if seen.len() > ONE_BY_ONE { seen.len() } else { 1 };
    let mut groups = vec![(unseen, false)];
    groups.extend(seen.chunks(size).rev().map(|group| (group.to_vec(), true)));
    while let Some((group, seen)) = groups.pop() {
        if group.is_empty() {
            continue;
        }
        let run = lab.run("sabotage", &format!("{} broken", list(&group, 3)), &broken(head, &group))?;
        let all = match run.end {
            End::Passed => Sabotaged::Unnoticed,
            End::Failed if group.len() == 1 => Sabotaged::Noticed,
            End::Failed if seen => Sabotaged::NoticedInGroup,
            End::Unclear(doubt) if group.len() == 1 || doubt.0 == Reason::OverBudget => {
                Sabotaged::Unclear(doubt)
            }
            ref end => {
                let named = |(index, path): &(usize, &str)| {
                    *end == End::Failed
                        && [mark(*index), format!("{path}(1,")].iter().any(|sign| run.output.contains(sign))
                };
                let (named, rest): (Vec<_>, Vec<_>) = group.into_iter().enumerate().partition(named);
                let mut rest: Vec<_> = rest.into_iter().map(|(_, path)| path).collect();
                if named.is_empty() {
                    groups.push((rest.split_off(rest.len() / 2), seen));
                }
                groups.push((rest, seen));
                results.extend(named.into_iter().map(|(_, path)| (path, Sabotaged::Noticed)));
                continue;
            }
        };
        results.extend(group.into_iter().map(|path| (path, all.clone())));
    }
    Ok(results)
}

fn mark(index: usize) -> String {
    format!("proofrun_broke_{index}_")
}

/// `tree` with every file of `paths` broken, each with a mark that error messages tend to quote.
pub fn broken(tree: &Tree, paths: &[&str]) -> Layout {
    let files = paths.iter().enumerate().map(|(index, path)| {
        let mark = mark(index);
        let breaker =
            proofrun_syntax::Language::of(path).and_then(|language| Ecosystem::of(language).breaker);
        // Appending keeps a build constraint, without which an excluded file would seem to be built.
        let text = match breaker.and_then(|line| Some((tree.text(path)?, line))) {
            Some((text, line)) => format!("{text}\n{}\n", line.replace("MARK", &mark)),
            // No language or data format reads this, and a shell leaves with a status of its own.
            None => format!("exit 3 # {mark}\n) {mark} (\n"),
        };
        ((*path).to_owned(), Version::Text(text))
    });
    files.collect()
}
