//! From what was registered to tools, and to gaps where a name stayed unknown.

use std::collections::BTreeSet;

use foldhash::{HashMap, HashSet};
use proofrun_receipt::surface::Obstacle;
use serde_json::{Value as Json, json};

use super::drafts::{Draft, Role};
use super::state::Resolver;
use super::value::*;
use crate::account::Unread;
use crate::params;
use crate::tool::{Hints, Origin, Tool, is_tool_name};

const NAME_KEYS: &[&str] = &["name", "name_override", "tool_name", "toolName"];
const SCHEMA_KEYS: &[&str] = &[
    "inputSchema",
    "input_schema",
    "RawInputSchema",
    "parameters",
    "args_schema",
    "params_json_schema",
    "schema",
];

/// How much of a value that is not plain text is written out, to tell when it changes.
const MAX_RENDERED: usize = 1 << 16;

impl Resolver<'_> {
    /// A field of a configuration, capitalised or not. Null when it has none.
    pub(super) fn field(&mut self, config: &Value, name: &str) -> Value {
        let capital = name[..1].to_ascii_uppercase() + &name[1..];
        let of = |one: &Value| self.find(one, name).or_else(|| self.find(one, &capital));
        Value::any(config.present().filter_map(of).collect::<Vec<_>>())
    }

    fn first_field(&mut self, config: &Value, names: &[&str]) -> Value {
        names
            .iter()
            .map(|name| self.field(config, name))
            .find(|value| !value.is_null())
            .unwrap_or(Value::Null)
    }

    fn function_of(&mut self, draft: &Draft) -> Value {
        let mut function = draft.function.clone();
        for config in [&draft.config, &draft.function] {
            if function.is_null() || matches!(&function, Value::Object(it) if !it.is_class()) {
                function = self.first_field(config, &["func", "_run"]);
            }
        }
        function
    }

    /// The names that a draft may have, and whether it may have others.
    fn names(&mut self, draft: &Draft) -> (Vec<String>, bool) {
        let mut name = draft.name.clone();
        let mut is_open = false;
        for config in [&draft.config, &draft.function] {
            if name.is_null() {
                name = self.first_field(config, NAME_KEYS);
                is_open |= name.is_null()
                    && config.present().any(|one| match one {
                        Value::Object(object) => object.open.get(),
                        other => other.is_opaque(),
                    });
            }
        }
        if name.is_null() && draft.role >= Role::Handed {
            name = self.field(&draft.config, "id");
        }
        if name.alternatives().iter().any(Value::is_null) {
            let function = self.function_of(draft);
            let own = self.member(&function, &"__name__".into());
            name = Value::any([name, own]);
        }
        let texts: Vec<_> = name.present().filter_map(Value::as_text).map(str::to_owned).collect();
        let is_open = is_open || texts.is_empty() || texts.len() < name.present().count();
        (texts, is_open)
    }

    /// The prefixes under which a server's tools are seen from outside.
    fn prefixes(&self, server: &Value, depth: usize, gaps: &mut Vec<(Place, Obstacle)>) -> Vec<String> {
        let mut found = BTreeSet::new();
        let is_child =
            |child: &Value| child.present().any(|one| one.identity().is_some() && one.same(server));
        for mount in self.sites.mounts.iter().filter(|mount| depth < 4 && is_child(&mount.child)) {
            for outer in self.prefixes(&mount.parent, depth + 1, gaps) {
                for prefix in mount.prefix.alternatives() {
                    match prefix {
                        Value::Text(prefix) if !prefix.is_empty() => {
                            found.insert(format!("{outer}{prefix}_"))
                        }
                        Value::Text(_) | Value::Null => found.insert(outer.clone()),
                        _ => {
                            gaps.push((mount.at, Obstacle::UnknownPrefix));
                            false
                        }
                    };
                }
            }
        }
        if found.is_empty() { vec![String::new()] } else { found.into_iter().take(64).collect() }
    }

    pub(super) fn describe(&mut self) -> (Vec<Tool>, Vec<Unread>) {
        let cut_short = self.cut_short.take();
        let drafts = std::mem::take(&mut self.sites.drafts);
        self.fuel += super::state::FUEL + 2000 * drafts.len().min(100_000);
        let named: Vec<_> = drafts.iter().map(|draft| self.names(draft)).collect();
        let mut gaps = self.gaps(&drafts, &named);
        let all_handed = gaps.is_empty() && drafts.iter().any(|draft| draft.role <= Role::Handed);

        let mut order: Vec<_> = drafts.iter().zip(named).collect();
        order.sort_by_key(|(draft, _)| draft.role);
        let (mut tools, mut given, mut seen, mut read) =
            (Vec::new(), HashSet::default(), HashSet::default(), HashSet::default());
        let mut prefixes = HashMap::default();
        for (draft, (names, _)) in order {
            let is_spare = draft.role >= Role::Defined;
            for name in names {
                let unused = draft.role == Role::Wrapped && all_handed;
                if unused || (is_spare && (!is_tool_name(&name) || given.contains(&name))) {
                    continue;
                }
                if !is_spare {
                    // A definition is also accounted for when it is served under a prefix.
                    given
                        .extend(name.match_indices(['_', '-', '.']).map(|(at, _)| name[at + 1..].to_owned()));
                    given.insert(name.clone());
                }
                let identity = [&draft.config, &draft.function, &draft.server].map(Value::identity);
                if !read.insert((name.clone(), identity)) {
                    continue;
                }
                let tool = self.tool(draft, name);
                let server = draft.server.identity();
                for prefix in
                    &*prefixes.entry(server).or_insert_with(|| self.prefixes(&draft.server, 0, &mut gaps))
                {
                    let tool = Tool { name: format!("{prefix}{}", tool.name), ..tool.clone() };
                    if seen.insert(tool.clone()) {
                        tools.push(tool);
                    }
                }
            }
        }

        let relevant = if self.skipped.is_empty() { Default::default() } else { self.direct_sites() };
        let skipped = self.skipped.iter().filter(|(key, _)| relevant.contains(key)).map(|(_, at)| *at);
        let capped = cut_short.or(self.cut_short).into_iter().chain(skipped);
        let all = gaps.into_iter().chain(capped.map(|at| (at, Obstacle::OutOfSteps)));
        let unresolved =
            all.filter_map(|(at, why)| Some(Unread::new(&self.files.get(at.file)?.path, Some(at.line), why)));
        (tools, unresolved.collect::<BTreeSet<_>>().into_iter().collect())
    }

    fn gaps(&self, drafts: &[Draft], named: &[(Vec<String>, bool)]) -> Vec<(Place, Obstacle)> {
        let resolved = || drafts.iter().zip(named).filter(|(_, (names, _))| !names.is_empty());
        let reached: HashSet<_> = resolved().map(|(draft, _)| draft.at).collect();
        let has_typed = resolved().any(|(draft, _)| draft.role == Role::Typed);
        let mut gaps = Vec::new();
        for (draft, _) in
            drafts.iter().zip(named).filter(|(draft, (_, open))| *open && draft.role <= Role::Typed)
        {
            // The sweep's guess at arguments is void once real code has made the same call.
            let superseded = draft.forced.is_some_and(|(file, id)| self.files[file].usage[id].calls > 1);
            if (draft.unlikely || superseded) && reached.contains(&draft.at) {
                continue;
            }
            // A typed tool that is served was built somewhere, and every place that builds one is read.
            let from_outside = draft.config.as_external().is_some_and(|outside| outside.imported);
            if self.builds_tools(draft.at.file) && draft.role == Role::Served && has_typed && !from_outside {
                continue;
            }
            gaps.push((
                draft.at,
                draft.why.clone().unwrap_or(match draft.role {
                    Role::Handed => Obstacle::UnknownTools,
                    _ => Obstacle::UnknownName,
                }),
            ));
        }
        gaps
    }

    fn tool(&mut self, draft: &Draft, name: String) -> Tool {
        let function = self.function_of(draft);
        let function = self.find(&function, "__wrapped__").unwrap_or(function);
        let options = self.find(&draft.config, "%options").unwrap_or(Value::Null);
        let options: Vec<_> = self.elements(&options).iter().flat_map(Value::present).cloned().collect();

        let mut description =
            self.first_field(&draft.config, &["description", "description_override", "tool_description"]);
        if let Some(option) = options.iter().find(|option| option.external_name() == "WithDescription") {
            description =
                option.as_external().and_then(|it| it.args.as_ref()).map_or(Value::Null, |args| args.at(0));
        }
        if description.is_null() && !function.is_null() {
            description = self.member(&function, &"__doc__".into());
        }

        let mut hints = Hints::default();
        let annotations = self.field(&draft.config, "annotations");
        for source in annotations.present().chain(&options).chain([&draft.config]) {
            self.read_hints(source, &mut hints, 0);
        }

        let declared = self.first_field(&draft.config, SCHEMA_KEYS);
        let mut schema = match (&declared, &function) {
            (Value::Null, Value::Function(closure)) => self.signature(closure),
            (Value::Null, Value::Object(_)) => self.shape(&function, 0),
            (Value::Null, _) => json!({}),
            _ => self.shape(&declared, 0),
        };
        self.add_options(&mut schema, &options);
        if let (Json::Object(schema), true) = (&mut schema, declared.is_opaque()) {
            schema.entry("properties").or_insert_with(|| json!({ params::UNREAD: {} }));
        }

        let defined = match &function {
            Value::Function(closure) if draft.role == Role::Handed || draft.config.is_null() => {
                Some(closure.place())
            }
            Value::Function(closure) if closure.scope.file != draft.at.file && draft.origin.is_none() => {
                Some(closure.place())
            }
            _ => None,
        };
        let at = defined.or(draft.origin).unwrap_or(draft.at);
        Tool {
            name,
            description: self.rendered(&description).split_whitespace().collect::<Vec<_>>().join(" "),
            hints,
            params: params::read(&schema, &schema),
            origin: Origin::Source,
            offered: draft.role <= Role::Handed || (draft.role == Role::Typed && !self.is_unprompted(draft)),
            path: self.files.get(at.file).map(|file| file.path.clone()).unwrap_or_default(),
            line: at.line,
        }
    }

    /// Whether a tool was built by a function that nothing in the project calls, or by no function.
    fn is_unprompted(&self, draft: &Draft) -> bool {
        draft.forced.is_none_or(|(file, id)| {
            let Value::Function(closure) = &self.files[file].usage[id].closure else { return false };
            let is_entry = closure.function.name.as_deref() == Some("main");
            !is_entry && self.files[file].usage[id].calls == 1 && draft.call_depth <= 1
        })
    }

    /// Reads hints from fields, named arguments, option calls and builder chains, however spelled.
    fn read_hints(&mut self, source: &Value, hints: &mut Hints, depth: usize) {
        let mut found = self.entries(source);
        if let Value::External(call) = source {
            let first = call.args.as_ref().map_or(Value::Null, |args| args.at(0));
            if depth < 8 {
                self.read_hints(&call.owner, hints, depth + 1);
                self.read_hints(&first, hints, depth + 1);
            }
            found.push((call.name.clone(), first));
        }
        for (key, value) in found {
            let key = key.to_ascii_lowercase().replace('_', "");
            let is_call = matches!(source, Value::External(_));
            let may_be = |truth| value.alternatives().iter().any(|one| one.truth() == Some(truth));
            match key.trim_start_matches("with").trim_end_matches("annotation") {
                _ if value.is_null() => {}
                // Where alternatives disagree, the one that allows more counts.
                hint if hint == "readonlyhint" || (is_call && hint == "readonly") => {
                    let read_only = value.present().all(|one| one.truth() == Some(true));
                    hints.read_only = Some(read_only && hints.read_only != Some(false));
                }
                hint if hint == "destructivehint" || (is_call && hint == "destructive") => {
                    let destructive = may_be(true) || hints.destructive == Some(true);
                    hints.destructive = (destructive || may_be(false)).then_some(destructive);
                }
                _ => {}
            }
        }
    }

    /// Text as it is; anything else as the expression that made it, so that an edit still shows.
    pub(super) fn rendered(&mut self, value: &Value) -> String {
        let (mut text, mut pending) = (String::new(), vec![value.clone()]);
        let mut steps = 0..2000;
        while let Some(value) = pending.pop().filter(|_| steps.next().is_some() && text.len() < MAX_RENDERED)
        {
            let parts = match &value {
                Value::Null | Value::Function(_) => continue,
                Value::Either(all) => {
                    all.iter().flat_map(|one| [Value::text(" | "), one.clone()]).skip(1).collect()
                }
                Value::List(items) => items.borrow().clone(),
                Value::Object(_) => self.values(&value),
                Value::External(call) => match &call.args {
                    Some(args) if &*call.name == "%text" => args.plain.clone(),
                    Some(args) => {
                        let inner =
                            call.owner.as_external().filter(|it| it.args.is_some()).map(|_| &call.owner);
                        let all =
                            inner.into_iter().chain(&args.plain).chain(args.named.iter().map(|(_, v)| v));
                        all.flat_map(|arg| [arg.clone(), Value::text(" ")]).collect()
                    }
                    None => vec![Value::Unknown],
                },
                other => {
                    text.push_str(other.spelled().as_deref().unwrap_or("…"));
                    continue;
                }
            };
            pending.extend(parts.into_iter().rev());
        }
        text
    }
}
