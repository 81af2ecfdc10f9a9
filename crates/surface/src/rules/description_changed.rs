//! The text that a model reads about a tool, or about one of its parameters, is different.

use proofrun_receipt::Rule;
use proofrun_receipt::surface::ToolFact;

use super::shared::{Finding, on_tool};
use crate::compare::Pair;

pub fn check(pair: &Pair) -> Option<Finding> {
    let (base, head) = (pair.comparable()?, pair.head);
    let of_params = head.params.iter().filter_map(|(name, after)| {
        Some((Some(name), &base.params.get(name)?.description, &after.description))
    });
    let all = [(None, &base.description, &head.description)].into_iter().chain(of_params);
    let mut changed = all.filter(|(_, before, after)| before != after);
    let (param, before, after) = changed.next()?;
    let (param, before, after) = (param.cloned(), before.clone(), after.clone());
    Some(on_tool(
        Rule::DescriptionChanged,
        head,
        ToolFact::Described { param, before, after, others: changed.count() },
    ))
}
