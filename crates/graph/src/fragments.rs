//! Splices `use:` nodes, before anything else is validated.
//!
//! A fragment's inner names are prefixed before its substitutions are made, so a bound value keeps
//! the meaning that it had where it was written.

use std::collections::HashMap;
use std::convert::Infallible;
use std::path::Path;
use std::rc::Rc;

use crate::read::{NAME_RULE, is_name, text, texts};
use crate::source::{Source, read_file};
use crate::template::{rewrite, sole_token};
use crate::yaml::{Data, Field, MOST_WEIGHT, Value};
use crate::{Diagnostic, TokenKind, keys, suggest, tokens};

const MOST_LEVELS: usize = 3;
/// The keys that place a node in its graph, and so belong to the one who uses a fragment.
const WIRING: &[&str] = &["id", "depends_on", "cwd", "worktree"];

pub(crate) struct Splicer<'a> {
    folder: &'a Path,
    source: Source<'a>,
    faults: &'a mut Vec<Diagnostic>,
    loaded: HashMap<String, Option<Rc<Value>>>,
    /// The fragments being spliced, outermost first.
    chain: Vec<String>,
    /// For each user of a multi-node fragment, the inner node that stands for it.
    exits: HashMap<String, String>,
    weight: usize,
    nodes: Vec<Value>,
}

/// The graph's nodes with every fragment spliced in. A node whose fragment is at fault stays as a
/// bare gate, so that its children are not blamed too.
pub(crate) fn splice(
    nodes: Vec<Value>,
    folder: &Path,
    source: Source<'_>,
    faults: &mut Vec<Diagnostic>,
) -> Vec<Value> {
    let (loaded, chain, exits) = Default::default();
    let mut splicer = Splicer { folder, source, faults, loaded, chain, exits, weight: 0, nodes: Vec::new() };
    for mut node in nodes {
        splicer.check_names(&mut node);
        splicer.add(node, "");
    }
    let Splicer { mut nodes, exits, faults, .. } = splicer;
    for node in nodes.iter_mut().filter(|_| !exits.is_empty()) {
        if let Some(id) = text(node, "id").filter(|id| exits.contains_key(id)) {
            faults.push(node.at.error(format!("the id `{id}` is used twice")));
        }
        let exit =
            |name: &str| std::iter::successors(exits.get(name), |name| exits.get(*name)).last().cloned();
        rename_texts(node.get_mut("depends_on"), &exit);
        rename_tokens(node, &[TokenKind::Artifacts], &exit);
    }
    nodes
}

impl Splicer<'_> {
    /// `/` in a name is reserved for splicing.
    fn check_names(&mut self, node: &mut Value) {
        let named =
            node.get("id").into_iter().chain(node.get("depends_on").into_iter().flat_map(Value::items));
        for (value, name) in named.filter_map(|value| Some((value, value.text()?))) {
            if !is_name(name) {
                self.faults.push(value.at.error(format!("`{name}` is not a valid id; {NAME_RULE}")));
            }
        }
        node.each_text(&mut |value| {
            let inner = tokens(value.text().unwrap_or(""))
                .find(|t| t.kind != TokenKind::Inputs && t.name.contains('/'));
            self.faults.extend(inner.map(|token| {
                value
                    .at
                    .error(format!("`{}` reaches inside a fragment; name the node that uses it", token.name))
            }));
        });
    }

    fn add(&mut self, node: Value, prefix: &str) {
        if node.get("use").is_none() {
            if node.get("with").is_some() {
                self.faults.push(node.place_of("with").error("`with` needs a `use`"));
            }
            return self.nodes.push(node);
        }
        let depth = self.chain.len();
        if let Err(fault) = self.add_fragment(&node, prefix) {
            self.faults.extend(fault);
            let mut stand_in = Value::from_json(&serde_json::json!({"type": "gate"}), &node.at);
            copy_fields(&node, &mut stand_in, |key| WIRING.contains(&key));
            self.nodes.push(stand_in);
        }
        self.chain.truncate(depth);
    }

    /// The error is `None` when the fault has been reported already.
    fn add_fragment(&mut self, user: &Value, prefix: &str) -> Result<(), Option<Diagnostic>> {
        let fragment = self.enter(user)?;
        let Some(inner) = fragment.get("nodes") else {
            let node = self.single(user, &fragment, prefix)?;
            self.nodes.push(node);
            return Ok(());
        };
        let allowed = |key: &str| WIRING.contains(&key) || ["use", "with"].contains(&key);
        if let Some(field) = user.fields().iter().find(|field| !allowed(&field.key)) {
            return Err(Some(
                field.at.error(format!("`{}` cannot be set on a fragment of several nodes", field.key)),
            ));
        }
        let id = text(user, "id").ok_or_else(|| user.at.error("a node needs `id`"))?;
        let prefixed = |name: &str| Some(format!("{id}/{name}"));
        let exit = format!("{id}/{}", text(&fragment, "exit").unwrap_or_default());
        if self.exits.insert(id.clone(), exit).is_some() {
            return Err(Some(user.at.error(format!("the id `{id}` is used twice"))));
        }
        for node in inner.items() {
            let mut node = node.clone();
            rename_texts(node.get_mut("id"), &prefixed);
            rename_texts(node.get_mut("depends_on"), &prefixed);
            rename_texts(node.get_mut("feedback").and_then(|feedback| feedback.get_mut("rerun")), &prefixed);
            rename_tokens(&mut node, &[TokenKind::Artifacts, TokenKind::Feedback], &prefixed);
            self.substitute(&mut node, user)?;
            let is_entry = node.get("depends_on").is_none();
            copy_fields(user, &mut node, |key| {
                ["cwd", "worktree"].contains(&key) || (is_entry && key == "depends_on")
            });
            self.add(node, &format!("{id}/"));
        }
        Ok(())
    }

    /// A single-node fragment's body, under the keys of its user.
    fn single(&mut self, user: &Value, fragment: &Value, prefix: &str) -> Result<Value, Option<Diagnostic>> {
        let mut body = fragment.get("node").cloned().ok_or_else(|| {
            user.place_of("use").error("a fragment of one node cannot use a fragment of several")
        })?;
        rename_tokens(&mut body, &[TokenKind::Artifacts, TokenKind::Feedback], &|name| {
            Some(format!("{prefix}{name}"))
        });
        self.substitute(&mut body, user)?;
        if body.get("use").is_some() {
            let nested = self.enter(&body)?;
            body = self.single(&body, &nested, prefix)?;
        }
        copy_fields(user, &mut body, |key| !["use", "with"].contains(&key));
        body.at = user.at.clone();
        Ok(body)
    }

    /// Loads the fragment that `user` names, and checks the use of it.
    fn enter(&mut self, user: &Value) -> Result<Rc<Value>, Option<Diagnostic>> {
        let at = user.place_of("use");
        let name = text(user, "use").filter(|name| is_name(name));
        let name = name.ok_or_else(|| at.error(format!("`use` must be a fragment's name; {NAME_RULE}")))?;
        if user.get("prompt").is_some() {
            return Err(Some(
                user.place_of("prompt").error("`prompt` cannot stand beside `use`; bind text in `with`"),
            ));
        }
        let cycle = self.chain.contains(&name);
        self.chain.push(name.clone());
        if cycle || self.chain.len() > MOST_LEVELS {
            let what =
                if cycle { "form a cycle".into() } else { format!("nest more than {MOST_LEVELS} deep") };
            return Err(Some(at.error(format!("the fragments {what}: {}", self.chain.join(" -> ")))));
        }
        if !self.loaded.contains_key(&name) {
            let path = self.folder.join("fragments").join(format!("{name}.yaml"));
            let fragment = read_file(&path, self.source, at).map_err(|fault| self.faults.push(fault)).ok();
            let sound = fragment
                .and_then(|mut fragment| self.is_sound(&mut fragment, &name).then(|| fragment.into()));
            self.loaded.insert(name.clone(), sound);
        }
        let fragment = self.loaded[&name].clone().ok_or(None)?;
        let declared = texts(&fragment, "substitutions");
        let bound = user.get("with").map_or(&[][..], Value::fields);
        if let Some(extra) = bound.iter().find(|field| !declared.contains(&field.key)) {
            let hint = suggest(&extra.key, declared.iter().map(String::as_str));
            return Err(Some(
                extra.at.error(format!("fragment `{name}` has no substitution `{}`{hint}", extra.key)),
            ));
        }
        match declared.iter().find(|key| !bound.iter().any(|field| field.key == **key)) {
            Some(key) => Err(Some(at.error(format!("fragment `{name}` needs `{key}` under `with`")))),
            None => Ok(fragment),
        }
    }

    /// Checks a fragment file by itself.
    fn is_sound(&mut self, fragment: &mut Value, name: &str) -> bool {
        let known = self.faults.len();
        keys::check(fragment, keys::FRAGMENT, &["fragment", "description"], "a fragment", self.faults);
        let mut inner = fragment.get("nodes").map_or(Vec::new(), |nodes| nodes.items().to_vec());
        inner.iter_mut().for_each(|node| self.check_names(node));
        let mut refuse = |value: &Value, wrong: bool, key: &str, message: &str| {
            self.faults.extend(wrong.then(|| value.place_of(key).error(format!("`{key}` {message}"))));
        };
        let has = |key| fragment.get(key).is_some();
        refuse(
            fragment,
            text(fragment, "fragment").is_some_and(|own| own != name),
            "fragment",
            "must be the file's name",
        );
        refuse(fragment, has("node") == has("nodes"), "node", "or `nodes` is needed, and not both");
        refuse(fragment, has("node") && has("exit"), "exit", "is only for `nodes`");
        let exit = text(fragment, "exit");
        let found = exit.is_some() && inner.iter().any(|node| text(node, "id") == exit);
        refuse(fragment, has("nodes") && !found, "exit", "must name one of the fragment's nodes");
        for (node, key) in fragment
            .get("node")
            .iter()
            .flat_map(|node| WIRING.iter().chain(&["feedback"]).map(move |key| (node, key)))
        {
            refuse(node, node.get(key).is_some(), key, "belongs to the node that uses the fragment");
        }
        for node in &inner {
            for key in ["cwd", "worktree"] {
                refuse(node, node.get(key).is_some(), key, "belongs to the node that uses the fragment");
            }
            let empty = node.get("depends_on").is_some_and(|parents| parents.items().is_empty());
            refuse(node, empty, "depends_on", "is empty; leave it out to inherit the user's");
            let templated = text(node, "use").is_some_and(|name| !is_name(&name));
            refuse(node, templated, "use", "must be a fragment's name");
        }
        let declared = texts(fragment, "substitutions");
        let mut unused = declared.clone();
        fragment.each_text(&mut |value| {
            for token in tokens(value.text().unwrap_or("")).filter(|token| token.kind == TokenKind::With) {
                unused.retain(|key| key != token.name);
                if token.inline || !declared.iter().any(|key| key == token.name) {
                    let fault = format!(
                        "`with.{}` must be listed in `substitutions`, and takes no filter",
                        token.name
                    );
                    self.faults.push(value.at.error(fault));
                }
            }
        });
        let sound = self.faults.len() == known;
        let at = fragment.place_of("substitutions");
        self.faults
            .extend(unused.iter().map(|key| at.warning(format!("substitution `{key}` is never used"))));
        sound
    }

    /// Fills in `with` tokens. A token that is a whole value takes the bound value's type.
    fn substitute(&mut self, body: &mut Value, user: &Value) -> Result<(), Diagnostic> {
        let bound = |name: &str| user.get("with").and_then(|with| with.get(name));
        let mut spend = |weight: usize| {
            self.weight += weight;
            if self.weight > MOST_WEIGHT {
                Err(user.at.error("the fragments expand to more than 128 MiB"))
            } else {
                Ok(())
            }
        };
        let mut outcome = spend(body.weight());
        body.each_text(&mut |value| {
            let (Some(own), Ok(())) = (value.text(), &outcome) else { return };
            let whole = sole_token(own)
                .filter(|token| token.kind == TokenKind::With && token.span.len() == own.len());
            if let Some(bound) = whole.and_then(|token| bound(token.name)) {
                outcome = spend(bound.weight());
                return *value = bound.clone();
            }
            let filled = rewrite(own, |token| match (token.kind, bound(token.name)) {
                (TokenKind::With, None) => Ok(Some(String::new())),
                (TokenKind::With, Some(bound)) => match bound.text() {
                    Some(text) => spend(text.len()).map(|()| Some(text.to_owned())),
                    None => Err(bound
                        .at
                        .error(format!("`{}` goes inside a text, so it must be text", token.name))),
                },
                _ => Ok(None),
            });
            outcome = filled.map(|text| value.data = Data::Text(text));
        });
        outcome
    }
}

fn copy_fields(from: &Value, to: &mut Value, wanted: impl Fn(&str) -> bool) {
    from.fields().iter().filter(|field| wanted(&field.key)).for_each(|field: &Field| to.set(field.clone()));
}

fn rename_texts(value: Option<&mut Value>, rename: &impl Fn(&str) -> Option<String>) {
    if let Some(value) = value {
        value.each_text(&mut |value| {
            if let Some(name) = value.text().and_then(rename) {
                value.data = Data::Text(name);
            }
        });
    }
}

fn rename_tokens(node: &mut Value, kinds: &[TokenKind], rename: &impl Fn(&str) -> Option<String>) {
    rename_texts(Some(node), &|text| {
        let renamed = rewrite(text, |token| {
            let kind = if token.kind == TokenKind::Artifacts { "artifacts" } else { "feedback" };
            let filter = if token.inline { " | inline" } else { "" };
            let name = kinds.contains(&token.kind).then(|| rename(token.name)).flatten();
            Ok::<_, Infallible>(name.map(|name| format!("{{{{ {kind}.{name}{filter} }}}}")))
        });
        renamed.ok()
    });
}
