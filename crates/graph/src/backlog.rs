//! A backlog file, in Markdown or YAML, to its goals.

use std::collections::HashMap;
use std::path::Path;

use pulldown_cmark::{Event, Options, Parser, Tag};

use crate::diagnostic::Place;
use crate::source::{Source, read_bytes};
use crate::yaml::{self, Data, Value};
use crate::{Diagnostic, Edges, Kind, Node, suggest};

pub const MOST_GOALS: usize = 1000;
const KEYS: [&str; 3] = ["goal", "id", "after"];

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Goal {
    pub text: String,
    pub id: Option<String>,
    /// The positions of the goals that it builds on.
    pub after: Vec<usize>,
    /// The number of the issue that it is.
    pub issue: Option<u64>,
}

impl Goal {
    /// Its text, however that is wrapped or indented.
    pub fn words(&self) -> String {
        Vec::from_iter(self.text.split_whitespace()).join(" ")
    }
}

/// A goal as it is written.
struct Item {
    at: Place,
    goal: Goal,
    after: Vec<(Place, String)>,
}

/// The goals that are still to do. A file is YAML if its name says so.
pub fn read(path: &Path, source: Source<'_>) -> Result<Vec<Goal>, Diagnostic> {
    let name = path.to_string_lossy();
    let bytes = read_bytes(path, source, &Place::start_of(&name))?;
    let is = |kind: &&str| path.extension().is_some_and(|it| it.eq_ignore_ascii_case(kind));
    link(match ["yaml", "yml", "json"].iter().any(is) {
        true => from_yaml(&yaml::parse(&name, &bytes)?)?,
        false => {
            from_markdown(&name, &yaml::decode(&name, &bytes)?.replace("\r\n", "\n").replace('\r', "\n"))?
        }
    })
}

/// The positions of the goals, each after those that it builds on. One that leads into a circle is left out.
pub fn in_order(goals: &[Goal]) -> Vec<usize> {
    let node = |(number, goal): (usize, &Goal)| Node {
        depends_on: goal.after.iter().map(usize::to_string).collect(),
        ..Node::new(&number.to_string(), Kind::Check, &[])
    };
    Edges::of(&Vec::from_iter(goals.iter().enumerate().map(node))).waves().concat()
}

fn from_markdown(name: &str, text: &str) -> Result<Vec<Item>, Diagnostic> {
    let (mut items, mut depth, mut has_list) = (Vec::new(), 0, false);
    let (mut at, mut counted) = (Place::start_of(name), 0);
    let options = Options::ENABLE_YAML_STYLE_METADATA_BLOCKS;
    for (event, span) in Parser::new_ext(text, options).into_offset_iter() {
        match event {
            Event::Start(Tag::Item) if depth == 1 => {
                let start = span.end - text[span.clone()].trim_start().len();
                at.line += text[counted..start].matches('\n').count() as u32;
                (counted, has_list) = (start, true);
                let goal = content(&text[start..span.end]).map(|text| Goal { text, ..Goal::default() });
                items.extend(goal.map(|goal| Item { at: at.clone(), goal, after: Vec::new() }));
                depth += 1;
            }
            Event::Start(_) => depth += 1,
            Event::End(_) => depth -= 1,
            _ => {}
        }
    }
    if has_list {
        Ok(items)
    } else {
        Err(at.error("there is no list here; write each goal as an item, as in `- add a --json flag`"))
    }
}

/// A list item less its bullet, its box and its indent. `None` if it is ticked or empty.
fn content(item: &str) -> Option<String> {
    let (_bullet, rest) = item.split_once(char::is_whitespace)?;
    let rest = rest.trim_start();
    let boxed = |sign: &str| {
        rest.strip_prefix(sign).filter(|after| after.chars().next().is_none_or(char::is_whitespace))
    };
    if boxed("[x]").or(boxed("[X]")).is_some() {
        return None;
    }
    let mut lines = boxed("[ ]").unwrap_or(rest).trim().lines();
    let indent = |line: &str| line.len() - line.trim_start_matches([' ', '\t']).len();
    let first = lines.next()?;
    let shared = lines.clone().filter(|line| !line.trim().is_empty()).map(indent).min().unwrap_or(0);
    Some(lines.fold(first.to_owned(), |text, line| text + "\n" + &line[shared.min(indent(line))..]))
}

fn from_yaml(file: &Value) -> Result<Vec<Item>, Diagnostic> {
    let Data::List(values) = &file.data else {
        return Err(file.at.error("a backlog is a list, as in `- goal: add a --json flag`"));
    };
    let text = |value: &Value, what: &str| {
        let text = value.text().map(str::trim).filter(|text| !text.is_empty());
        text.map(String::from)
            .ok_or_else(|| value.at.error(format!("{what} must be text; quote it if it holds `: `")))
    };
    let item = |value: &Value| {
        if let Some(field) = value.fields().iter().find(|field| !KEYS.contains(&&*field.key)) {
            let hint = suggest(&field.key, KEYS);
            return Err(field
                .at
                .error(format!("a goal has `goal`, `id` and `after`, and no `{}`{hint}", field.key)));
        }
        let goal = value.get("goal").or(value.text().map(|_| value));
        let goal = text(goal.ok_or_else(|| value.at.error("this item has no `goal`"))?, "`goal`")?;
        let after = value.get("after").into_iter().flat_map(|it| match &it.data {
            Data::List(ids) => ids,
            Data::Null | Data::Text(_) | Data::Map(_) => std::slice::from_ref(it),
        });
        Ok(Item {
            at: value.at.clone(),
            goal: Goal {
                text: goal,
                id: value.get("id").map(|id| text(id, "`id`")).transpose()?,
                ..Goal::default()
            },
            after: after
                .map(|id| Ok((id.at.clone(), text(id, "an id in `after`")?)))
                .collect::<Result<_, _>>()?,
        })
    };
    values.iter().map(item).collect()
}

/// Finds each goal's parents. A goal that is written twice is one goal.
fn link(mut items: Vec<Item>) -> Result<Vec<Goal>, Diagnostic> {
    let mut seen = std::collections::HashSet::new();
    items.retain(|item| item.goal.id.is_some() || !item.after.is_empty() || seen.insert(item.goal.words()));
    if let Some(item) = items.get(MOST_GOALS) {
        return Err(item.at.error(format!("a backlog holds at most {MOST_GOALS} goals; split it")));
    }
    let mut ids = HashMap::new();
    for (number, item) in items.iter().enumerate() {
        if let Some((id, first)) = item.goal.id.as_deref().and_then(|id| Some((id, ids.insert(id, number)?)))
        {
            return Err(item
                .at
                .error(format!("the id `{id}` is already used on line {}", items[first].at.line)));
        }
    }
    let parent = |(at, id): &(Place, String)| {
        let unknown = || at.error(format!("no goal has the id `{id}`{}", suggest(id, ids.keys().copied())));
        ids.get(&**id).copied().ok_or_else(unknown)
    };
    let goal = |item: &Item| {
        Ok(Goal { after: item.after.iter().map(parent).collect::<Result<_, _>>()?, ..item.goal.clone() })
    };
    let goals = items.iter().map(goal).collect::<Result<Vec<_>, _>>()?;
    let mut can_start = vec![false; goals.len()];
    in_order(&goals).into_iter().for_each(|at| can_start[at] = true);
    match can_start.iter().position(|can| !can) {
        Some(stuck) => {
            Err(items[stuck].at.error("this goal could never start, since its `after` leads into a circle"))
        }
        None => Ok(goals),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn goals(name: &str, text: &str) -> Result<Vec<Goal>, String> {
        read(name.as_ref(), &|_, _| Ok(text.into())).map_err(|fault| fault.to_string())
    }

    #[test]
    fn only_the_open_items_of_top_level_lists_are_goals() {
        let text = "---\ntags:\n  - no\n---\n# Tonight\n\n1. [ ] café\n   - keep\n\n         code\n\n   more\n2) [x] done\n   - no\n\n\
                    ```\n- no\n```\n<!--\n- no\n-->\n> - no\n\n  * [x](link) stays\nlazily\n  *\n  * [ ]\n+\tcafé - keep code more\n- last";
        let wanted = ["café\n- keep\n\n      code\n\nmore", "[x](link) stays\nlazily", "last"];
        for text in [text.into(), format!("\u{feff}{}", text.replace('\n', "\r\n")), text.replace('\n', "\r")]
        {
            assert_eq!(Vec::from_iter(goals("b.md", &text).unwrap().into_iter().map(|it| it.text)), wanted);
        }
        assert_eq!(goals("TODO", "- [X] all done\n"), Ok(Vec::new()));
    }

    #[test]
    fn parents_are_found_wherever_they_stand() {
        let read = goals("B.YML", "- {goal: b, after: 1}\n- plain\n- {id: 1, goal: a, after: []}\n").unwrap();
        assert_eq!(
            Vec::from_iter(read.iter().map(|it| (&*it.text, &it.after[..]))),
            [("b", &[2][..]), ("plain", &[]), ("a", &[])]
        );
    }

    #[test]
    fn a_bad_file_is_an_error_with_its_line() {
        let many = String::from_iter((0..=MOST_GOALS).map(|n| format!("- goal {n}\n")));
        for (name, text, wanted) in [
            ("b.md", "just prose", "b.md:1:1: error: there is no list"),
            ("b.md", &many, "b.md:1001:1: error: a backlog holds at most 1000"),
            ("b.yaml", "goals: []", "b.yaml:1:1: error: a backlog is a list"),
            (
                "b.yaml",
                "- goal: a\n- gaol: b",
                "b.yaml:2:3: error: a goal has `goal`, `id` and `after`, and no `gaol`; did you",
            ),
            ("b.yaml", "- id: a", "b.yaml:1:3: error: this item has no `goal`"),
            ("b.yaml", "- goal: [a]", "b.yaml:1:9: error: `goal` must be text"),
            (
                "b.yaml",
                "- {id: a, goal: x}\n- {id: a, goal: y}",
                "b.yaml:2:3: error: the id `a` is already used on line 1",
            ),
            ("b.yaml", "- {goal: x, after: [b]}", "b.yaml:1:21: error: no goal has the id `b`"),
            ("b.yaml", "- x\n- {id: a, goal: y, after: a}", "b.yaml:2:3: error: this goal could never start"),
        ] {
            let fault = goals(name, text).unwrap_err();
            assert!(fault.starts_with(wanted), "{fault}");
        }
    }
}
