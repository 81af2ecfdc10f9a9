//! The calls through which frameworks are given tools. This is the only file that knows their names.

use std::collections::HashMap;
use std::rc::Rc;

use proofrun_syntax::Language;
use proofrun_syntax::form::{Expr, Item, Name};

use super::Resolver;
use super::objects::lineage;
use super::sweep::FunctionKey;
use super::value::*;

/// Names, in lower case and without underscores, whose mention makes a function worth running.
const SITE_WORDS: &[&str] = &[
    "addtool",
    "addtools",
    "bindtools",
    "createreactagent",
    "createagent",
    "createtool",
    "dynamicstructuredtool",
    "dynamictool",
    "fromfastapi",
    "fromfunction",
    "fromopenapi",
    "functiontool",
    "importserver",
    "inputschema",
    "listtools",
    "listtoolsrequest",
    "listtoolsrequestschema",
    "mount",
    "musttool",
    "newtool",
    "newtoolwithrawschema",
    "onlisttools",
    "registerapptool",
    "registertool",
    "registertooltask",
    "setrequesthandler",
    "tool",
    "toolnode",
    "toolplain",
    "tools",
    "tools/list",
    "createmcpserver",
    "parameters",
];

/// Classes whose subclasses are tools.
const TOOL_BASES: &[&str] = &["BaseTool", "MCPTool", "StructuredTool", "Tool"];

pub fn is_site_word(name: &str) -> bool {
    name.len() <= 32 && SITE_WORDS.contains(&name.to_ascii_lowercase().replace('_', "").as_str())
}

/// How sure it is that an agent gets the tool.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    /// Given to a server.
    Served,
    /// Given to an agent.
    Handed,
    /// Built with an SDK's own type, in a language where nothing else can be served.
    Typed,
    /// Shaped like a tool.
    Defined,
    /// Made ready for an agent, as by `@tool`.
    Wrapped,
}

/// A tool as it was registered. It is read only at the end, since code may still add to it.
#[derive(Clone)]
pub struct Draft {
    pub role: Role,
    /// Null when the name is in `config`, or is that of `function`.
    pub name: Value,
    pub config: Value,
    pub function: Value,
    pub server: Value,
    pub at: Place,
    /// Where the name was last written out.
    pub origin: Option<Place>,
    pub unlikely: bool,
    pub forced: Option<FunctionKey>,
    pub call_depth: usize,
    /// Why nothing can be known, where that is clear at once.
    pub why: Option<&'static str>,
}

pub struct Mount {
    pub child: Value,
    pub parent: Value,
    pub prefix: Value,
    pub at: Place,
}

#[derive(Default)]
pub struct Sites {
    pub drafts: Vec<Draft>,
    pub mounts: Vec<Mount>,
    /// Where a server was first made.
    pub server: Option<Place>,
    /// Handlers of `tools/list`, with their servers.
    listings: Vec<(Value, Value, Place)>,
    classes: Vec<(Value, Place)>,
    origins: HashMap<Name, Place>,
}

impl Sites {
    pub fn is_listing(&self, closure: &Closure) -> bool {
        let is_it = |handler: &Value| matches!(handler, Value::Function(it) if it.place() == closure.place() && it.function.id == closure.function.id);
        self.listings.iter().any(|(handler, ..)| is_it(handler))
    }
}

impl Resolver<'_> {
    fn draft(&mut self, role: Role, config: Value, at: Place) -> &mut Draft {
        self.sites.drafts.push_mut(Draft {
            role,
            name: Value::Null,
            config,
            function: Value::Null,
            server: Value::Null,
            at,
            origin: None,
            unlikely: self.branch.unlikely_since > 0,
            forced: self.forced,
            call_depth: self.call_depth,
            why: None,
        })
    }

    fn register(&mut self, role: Role, server: &Value, parts: [Value; 3], at: Place) {
        let [name, config, function] = parts;
        let written = if name.is_null() { self.field(&config, "name") } else { name.clone() };
        let origin = written.as_text().and_then(|name| self.sites.origins.get(name).copied());
        let draft = self.draft(role, config, at);
        (draft.name, draft.function, draft.server, draft.origin) = (name, function, server.clone(), origin);
    }

    fn give_up(&mut self, why: &'static str, at: Place) {
        self.draft(Role::Served, Value::Unknown, at).why = Some(why);
    }

    /// Remembers where a literal that may be a tool's name is written.
    pub(super) fn note_origin(&mut self, items: &[Item], at: Place) {
        for item in items.iter().take(3) {
            match item {
                Item::Plain(Expr::Text(name)) if name.len() <= 64 => {
                    self.sites.origins.insert(name.clone(), at)
                }
                Item::Keyed(Expr::Text(key), Expr::Text(name)) if key.eq_ignore_ascii_case("name") => {
                    self.sites.origins.insert(name.clone(), at)
                }
                _ => None,
            };
        }
    }

    fn language(&self, at: Place) -> Language {
        self.files.get(at.file).map_or(Language::JavaScript, |file| file.language)
    }

    fn options(&mut self, args: &Args, at: Place) -> Rc<Object> {
        let options = self.record(args.named.clone(), at);
        options.open.set(args.open);
        options
    }

    /// Records what a call of something outside the project registers. `None` lets the call go on.
    pub(super) fn registration(&mut self, callee: &External, args: &Args, at: Place) -> Option<Value> {
        let name = callee.name.to_ascii_lowercase();
        if name.ends_with("mcpserver") || name == "fastmcp" || (name == "server" && is_mcp(callee)) {
            self.sites.server.get_or_insert(at);
        }
        match (self.language(at), &callee.args) {
            (_, Some(options)) => self.decorator(callee, options, args.at(0), at),
            (Language::Python, None) => {
                self.hand_over(callee, args, at).or_else(|| self.python(callee, args, at))
            }
            (Language::Go, None) => self.go(callee, args, at),
            (Language::Rust, None) => self.rust(callee, args, at),
            (_, None) => self.hand_over(callee, args, at).or_else(|| self.script(callee, args, at)),
        }
    }

    /// `callee(options)(subject)`, however it was written.
    fn decorator(&mut self, callee: &External, options: &Args, subject: Value, at: Place) -> Option<Value> {
        match &*callee.name {
            "list_tools" if !subject.is_null() => {
                self.sites.listings.push((subject.clone(), callee.owner.clone(), at))
            }
            "tool" | "tool_plain" | "function_tool" | "mcp_tool" | "Tool" if !subject.is_null() => {
                let config = match options.at(0) {
                    Value::Object(config) => config,
                    _ => self.options(options, at),
                };
                if let name @ (Value::Text(_) | Value::Either(_)) = options.at(0) {
                    config.put("name", name);
                    config.fields.borrow_mut().entry("description".into()).or_insert(options.at(1));
                    config.fields.borrow_mut().entry("input_schema".into()).or_insert(options.at(2));
                }
                if let Some(hints) = options.plain.iter().find(|arg| arg.external_name() == "annotations") {
                    config.put("annotations", hints.clone());
                }
                if callee.imported && self.language(at) == Language::Python && !is_mcp(callee) {
                    return Some(self.wrap(config, subject, at));
                }
                self.register(
                    Role::Served,
                    &callee.owner,
                    [Value::Null, Value::Object(config), subject.clone()],
                    at,
                );
            }
            _ => return None,
        }
        Some(subject)
    }

    fn wrap(&mut self, config: Rc<Object>, function: Value, at: Place) -> Value {
        config.put("func", function);
        self.register(
            Role::Wrapped,
            &Value::Null,
            [Value::Null, Value::Object(config.clone()), Value::Null],
            at,
        );
        Value::Object(config)
    }

    fn python(&mut self, callee: &External, args: &Args, at: Place) -> Option<Value> {
        let (server, first) = (&callee.owner, args.at(0));
        let named = |names: &[&str]| names.iter().find_map(|name| args.get(name));
        if let Some(handler) = args.get("on_list_tools") {
            self.sites.listings.push((handler, Value::Null, at));
        }
        match &*callee.name {
            "tool" | "tool_plain" | "function_tool" => {
                let subject = named(&["name_or_fn", "func"]).unwrap_or(first);
                let is_name = subject.present().all(|one| matches!(one, Value::Text(_)));
                let options = Args { plain: Vec::new(), ..args.clone() };
                (!is_name).then(|| self.decorator(callee, &options, subject, at))?
            }
            "add_tool" => {
                let subject = named(&["fn", "tool", "func"]).unwrap_or(first);
                let config = Value::Object(self.options(args, at));
                for one in subject.alternatives() {
                    let parts = match one {
                        Value::Object(_) | Value::External(_) if args.named.len() + args.plain.len() == 1 => {
                            [Value::Null, one.clone(), Value::Null]
                        }
                        _ => [args.pick(1, "name"), config.clone(), one.clone()],
                    };
                    self.register(Role::Served, server, parts, at);
                }
                Some(subject)
            }
            "from_function"
            | "from_defaults"
            | "from_tool"
            | "FunctionTool"
            | "LongRunningFunctionTool"
            | "StructuredTool"
            | "as_tool"
                if callee.name.ends_with("ool") || server.external_name().ends_with("Tool") =>
            {
                let config = self.options(args, at);
                if &*callee.name == "as_tool" && args.get("tool_name").is_none() {
                    config.put("name", args.pick(0, "name"));
                }
                Some(self.wrap(config, named(&["func", "fn", "coroutine", "tool"]).unwrap_or(first), at))
            }
            "Tool" | "MCPTool" | "FunctionDeclaration" if callee.imported && args.get("name").is_some() => {
                let config = self.options(args, at);
                if let Some(function) = named(&["func", "function"]) {
                    return Some(self.wrap(config, function, at));
                }
                self.register(
                    Role::Defined,
                    &Value::Null,
                    [Value::Null, Value::Object(config.clone()), Value::Null],
                    at,
                );
                Some(Value::Object(config))
            }
            "mount" | "import_server" => {
                let (prefix, child) = match first {
                    Value::Text(_) => (first, args.pick(1, "server")),
                    _ => (
                        named(&["namespace", "prefix"]).unwrap_or_else(|| args.at(1)),
                        args.pick(0, "server"),
                    ),
                };
                self.sites.mounts.push(Mount { child, parent: server.clone(), prefix, at });
                None
            }
            "from_openapi" | "from_fastapi" | "as_proxy" | "create_proxy" | "FastApiMCP"
            | "OpenAPIProvider" => {
                self.give_up("this server makes its tools from another API when it starts", at);
                None
            }
            _ => None,
        }
    }

    fn script(&mut self, callee: &External, args: &Args, at: Place) -> Option<Value> {
        let (server, first) = (&callee.owner, args.at(0));
        match &*callee.name {
            "tool"
            | "createTool"
            | "betaTool"
            | "betaZodTool"
            | "DynamicTool"
            | "DynamicStructuredTool"
            | "FunctionTool"
                if callee.imported && first.as_text().is_none() && args.plain.len() <= 2 =>
            {
                let Some(Value::Object(config)) =
                    args.plain.iter().find(|arg| matches!(arg, Value::Object(_)))
                else {
                    return None;
                };
                let function = self.find(&Value::Object(config.clone()), "execute").unwrap_or(first);
                return Some(self.wrap(config.clone(), function, at));
            }
            "tool" if args.plain.len() >= 2 || matches!(first, Value::Unknown) => {
                // Between the name and the handler: a description, a shape and hints, each optional.
                let config = self.record::<Name>([], at);
                let middle = args.plain.get(1..args.plain.len() - 1).unwrap_or_default();
                for (position, part) in middle.iter().enumerate() {
                    let is_text = |one: &Value| one.as_text().is_some() || one.external_name() == "%text";
                    let is_hints = self.entries(part).iter().any(|(key, _)| key.ends_with("Hint"));
                    let key = match position {
                        _ if is_hints => "annotations",
                        0 if part.present().any(is_text) || middle.len() == 3 => "description",
                        _ if config.own("inputSchema").is_some() => "annotations",
                        _ => "inputSchema",
                    };
                    config.put(key, part.clone());
                }
                config.put("name", first.clone());
                self.register(
                    Role::Served,
                    server,
                    [Value::Null, Value::Object(config.clone()), Value::Null],
                    at,
                );
                config.open.set(true);
                return Some(Value::Object(config));
            }
            "registerTool" | "registerToolTask" | "addTool"
                if args.plain.len() >= 2 && !matches!(first, Value::Object(_)) =>
            {
                let name = if first.is_null() { Value::Unknown } else { first };
                self.register(Role::Served, server, [name, args.at(1), Value::Null], at);
            }
            "registerAppTool" => {
                self.register(Role::Served, &first, [args.at(1), args.at(2), Value::Null], at)
            }
            "registerTool" | "addTool" | "addTools" => self.offer(Role::Served, server, &first, at),
            "setRequestHandler"
                if first.as_text() == Some("tools/list")
                    || first.external_name().starts_with("ListTools") =>
            {
                self.sites.listings.push((args.plain.last()?.clone(), server.clone(), at));
            }
            _ => {}
        }
        None
    }

    fn go(&mut self, callee: &External, args: &Args, at: Place) -> Option<Value> {
        match &*callee.name {
            "NewTool" | "NewToolWithRawSchema" | "MustTool" | "NewServerTool" | "RegisterTool"
                if !args.plain.is_empty() =>
            {
                let config = self.record([("name", args.at(0))], at);
                let mut options = Vec::new();
                for part in args.plain.iter().skip(1) {
                    match part {
                        Value::Function(_) => config.put("func", part.clone()),
                        Value::External(_) | Value::Either(_) | Value::Unknown => options.push(part.clone()),
                        Value::Text(_) if config.own("description").is_none() => {
                            config.put("description", part.clone())
                        }
                        _ => config.put("inputSchema", part.clone()),
                    }
                }
                config.put("%options", Value::list(options));
                self.register(
                    Role::Typed,
                    &Value::Null,
                    [Value::Null, Value::Object(config.clone()), Value::Null],
                    at,
                );
                Some(Value::Object(config))
            }
            "AddTool" | "AddTools" => {
                let given =
                    args.plain.iter().skip(usize::from(args.plain.len() == 3 && &*callee.name == "AddTool"));
                for value in given.take(if &*callee.name == "AddTool" { 1 } else { usize::MAX }) {
                    for one in value.present() {
                        let tool = self.find(one, "Tool").unwrap_or_else(|| one.clone());
                        if let (Value::Object(tool), Some(handler @ Value::Function(_))) =
                            (&tool, args.plain.last())
                        {
                            tool.put("func", handler.clone());
                        }
                        self.register(Role::Served, &Value::Null, [Value::Null, tool, Value::Null], at);
                    }
                }
                None
            }
            _ => None,
        }
    }

    fn rust(&mut self, callee: &External, args: &Args, at: Place) -> Option<Value> {
        match (&callee.owner, &*callee.name) {
            (owner, "new" | "new_with_raw") if owner.external_name() == "Tool" => {
                let config = self
                    .record(["name", "description", "inputSchema"].into_iter().zip(args.plain.clone()), at);
                self.register(
                    Role::Typed,
                    &Value::Null,
                    [Value::Null, Value::Object(config.clone()), Value::Null],
                    at,
                );
                Some(Value::Object(config))
            }
            (Value::Object(tool), "annotate" | "with_annotations") => {
                tool.put("annotations", args.at(0));
                Some(callee.owner.clone())
            }
            (_, "%implements") if args.at(1).external_name() == "Tool" => {
                let name = self.find(&args.at(0), "NAME")?;
                self.register(Role::Typed, &Value::Null, [name, Value::Null, Value::Null], at);
                None
            }
            _ => None,
        }
    }

    /// A list of tools given to an agent, a model call or a server's constructor.
    fn hand_over(&mut self, callee: &External, args: &Args, at: Place) -> Option<Value> {
        let name = callee.name.to_ascii_lowercase().replace('_', "");
        let by_position = match name.as_str() {
            "bindtools" | "toolnode" | "initializeagent" => Some(0),
            _ if name.starts_with("create") && name.ends_with("agent") => Some(1),
            _ => None,
        };
        let in_options = |this: &mut Self| match args.at(0) {
            options @ Value::Object(_) if this.language(at) != Language::Python => {
                this.find(&options, "tools")
            }
            _ => None,
        };
        let tools = args
            .get("tools")
            .or_else(|| in_options(self))
            .or_else(|| args.plain.get(by_position?).cloned())?;
        let takes_tools = by_position.is_some()
            || name.ends_with("agent")
            || name.ends_with("mcpserver")
            || matches!(name.as_str(), "agentexecutor" | "task" | "fastmcp" | "generatetext" | "streamtext");
        if takes_tools
            && (callee.imported || by_position.is_some() || matches!(callee.owner, Value::Object(_)))
        {
            let tools = if matches!(tools, Value::Function(_)) {
                self.call(&tools, Args::of([Value::Unknown]), at)
            } else {
                tools
            };
            self.offer(Role::Handed, &Value::Null, &tools, at);
        }
        None
    }

    /// Registers a tool, or every tool of a collection.
    fn offer(&mut self, role: Role, server: &Value, tools: &Value, at: Place) {
        let mut pending: Vec<_> = tools.present().map(|one| (Value::Null, one.clone())).collect();
        if let ([], Role::Served) = (pending.as_slice(), role) {
            pending.push((Value::Null, Value::Unknown));
        }
        while let Some((key, tool)) = pending.pop().filter(|_| self.spend(1)) {
            let filter = self.find(&tool, "tool_filter").filter(Value::has_list);
            match (&tool, filter) {
                (Value::Null | Value::Bool(_) | Value::Fact(_), _) => {}
                (Value::Either(all), _) => pending.extend(all.iter().map(|one| (key.clone(), one.clone()))),
                (Value::List(_), _) => {
                    pending.extend(self.elements(&tool).into_iter().rev().map(|one| (Value::Null, one)))
                }
                (Value::Function(_), _) => self.register(role, server, [key, Value::Null, tool], at),
                (Value::External(_), Some(names)) => {
                    for name in self.elements(&names) {
                        self.register(role, server, [name, Value::Null, Value::Null], at);
                    }
                }
                (Value::External(outside), None)
                    if role == Role::Handed && outside.imported && is_prebuilt(outside) =>
                {
                    let agent = outside
                        .args
                        .as_ref()
                        .map(|args| args.pick(0, "agent"))
                        .filter(|_| &*outside.name == "AgentTool");
                    let name = agent.map_or(Value::Text(outside.name.clone()), |agent| {
                        self.member(&agent, &"name".into())
                    });
                    self.register(role, server, [name, Value::Null, Value::Null], at);
                }
                (Value::Object(object), _) if role == Role::Handed && self.is_table(object) => {
                    pending.extend(self.pairs(&tool));
                }
                (Value::Object(class), _) if class.is_class() && self.field(&tool, "name").is_null() => {
                    self.register(role, server, [key, Value::Null, tool], at);
                }
                _ => {
                    let config =
                        self.find(&tool, "function").filter(|inner| matches!(inner, Value::Object(_)));
                    let hosted =
                        self.find(&tool, "type").filter(|_| role == Role::Handed && config.is_none());
                    let name = hosted.filter(|_| self.field(&tool, "name").is_null()).unwrap_or(key);
                    self.register(role, server, [name, config.unwrap_or(tool), Value::Null], at);
                }
            }
        }
    }

    /// Whether a record maps names to tools, and is not a tool itself.
    fn is_table(&self, object: &Object) -> bool {
        let own = ["name", "id", "func", "function", "type"];
        matches!(object.kind, Kind::Record) && own.iter().all(|key| object.own(key).is_none())
    }

    /// A method of the project that has a registration's name may be a bundled copy of the SDK.
    pub(super) fn call_own_method(
        &mut self,
        owner: &Value,
        name: &Name,
        own: &Value,
        args: Args,
        at: Place,
    ) -> Value {
        let is_sdk = matches!(&**name, "tool" | "registerTool" | "setRequestHandler")
            && ["_createRegisteredTool", "assertCanSetRequestHandler"]
                .iter()
                .any(|mark| self.find(owner, mark).is_some());
        // So may one that was replaced by something from outside, such as a proxy.
        let is_replaced =
            is_site_word(name) && own.present().any(|one| one.is_opaque() && one.external_name() != &**name);
        if !is_sdk && !is_replaced {
            let (before, first, second) = (self.sites.drafts.len(), args.at(0), args.at(1));
            let result = self.call(own, args, at);
            // Whatever the project's own method does with it, a name given to it is a tool's.
            if matches!(&**name, "registerTool" | "addTool" | "register_tool" | "add_tool")
                && self.sites.drafts.len() == before
            {
                let parts = if first.as_text().is_some() {
                    [first, second, Value::Null]
                } else {
                    [Value::Null, first, Value::Null]
                };
                self.register(Role::Wrapped, &Value::Null, parts, at);
            }
            return result;
        }
        // A bundled schema has no name left, only the method that it was built from.
        let mut args = args;
        if &**name == "setRequestHandler" && self.rendered(&args.at(0)).contains("tools/list") {
            args.plain[0] = Value::text("tools/list");
        }
        self.call(&external(owner, name.clone(), None), args, at)
    }

    pub(super) fn notice_literal(&mut self, object: &Rc<Object>) {
        let has = |keys: &[&str]| keys.iter().any(|key| object.fields.borrow().contains_key(*key));
        let class = object.parents.first().and_then(Value::as_external);
        let role = if let Some(class) =
            class.filter(|class| matches!(&*class.name, "Tool" | "FunctionDefinition" | "ToolParam"))
        {
            let is_sdk = self.language(object.at) == Language::Rust
                || has(&["InputSchema", "Parameters"])
                || is_mcp(class);
            if !is_sdk || !has(&["Name", "name"]) {
                return;
            }
            Role::Typed
        } else if has(&["name", "Name"])
            && (has(&["inputSchema", "input_schema", "InputSchema"]) || self.has_parameters(object))
        {
            Role::Defined
        } else {
            return;
        };
        self.register(
            role,
            &Value::Null,
            [Value::Null, Value::Object(object.clone()), Value::Null],
            object.at,
        );
    }

    fn has_parameters(&mut self, object: &Object) -> bool {
        let Some(parameters) = object.own("parameters").filter(|_| object.own("description").is_some())
        else {
            return false;
        };
        object.own("execute").is_some() || self.find(&parameters, "properties").is_some()
    }

    pub(super) fn notice_class(&mut self, class: &Value, at: Place) {
        if lineage(class).iter().any(|base| TOOL_BASES.contains(&base.external_name())) {
            self.sites.classes.push((class.clone(), at));
        }
    }

    pub(super) fn notice_store(&mut self, owner: &Value, key: &Value, handler: &Value) {
        if let (Value::Function(closure), "ListToolsRequest", "request_handlers") =
            (handler, key.external_name(), owner.external_name())
        {
            self.sites.listings.push((handler.clone(), Value::Null, closure.place()));
        }
    }

    /// Asks each `tools/list` handler, now that everything which could fill it has run.
    pub(super) fn list_tools(&mut self) {
        for (class, at) in std::mem::take(&mut self.sites.classes) {
            let instance = self.instance_of(&class, at);
            self.register(Role::Wrapped, &Value::Null, [Value::Null, instance, Value::Null], at);
        }
        for (handler, server, at) in std::mem::take(&mut self.sites.listings) {
            let reply = self.call(&handler, Args::of([Value::Unknown, Value::Unknown]), at);
            let before = self.sites.drafts.len();
            for one in reply.present() {
                let result = one
                    .as_external()
                    .filter(|it| &*it.name == "ServerResult")
                    .and_then(|it| it.args.as_ref());
                let one = result.map_or(one.clone(), |args| args.at(0));
                let tools = self.find(&one, "tools").unwrap_or(one);
                self.offer(Role::Served, &server, &tools, at);
            }
            if self.sites.drafts.len() == before {
                self.give_up("no tool was seen to reach this list", at);
            }
        }
    }
}

fn is_mcp(outside: &External) -> bool {
    let mut owners = std::iter::successors(outside.owner.as_external(), |it| it.owner.as_external());
    owners.any(|owner| owner.name.contains("mcp") || owner.name.contains("modelcontextprotocol"))
}

/// A ready-made tool of a library, such as `google_search` or `WebSearchTool()`. A toolset, or what
/// a function returns, may hold any tools at all.
fn is_prebuilt(outside: &External) -> bool {
    let name = outside.name.to_ascii_lowercase();
    let is_many = ["toolset", "toolkit", "tools", "adapter", "%"].iter().any(|word| name.contains(word));
    let is_one =
        outside.args.is_none() || outside.name.starts_with(char::is_uppercase) || name.ends_with("tool");
    is_one && !is_many && !name.is_empty() && outside.owner.as_external().is_some()
}
