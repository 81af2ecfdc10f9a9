//! Loading the project's files as modules, and finding the file that an import means.

use std::collections::BTreeSet;
use std::rc::Rc;
use std::sync::Arc;

use proofrun_syntax::Language;
use proofrun_syntax::form::{Module, Name};
use serde_json::Value as Json;

use super::Resolver;
use super::calls::Usage;
use super::value::*;
use crate::paths::{ancestors, file_name, folder_of, join};
use crate::{classify, data};

/// A loaded source file.
pub struct File {
    pub path: String,
    pub language: Language,
    pub module: Arc<Module>,
    pub scope: Rc<Scope>,
    /// By function id.
    pub usage: Vec<Usage>,
    /// The paths that its imports led to.
    pub imports: BTreeSet<String>,
}

impl Resolver<'_> {
    /// The module at `path`, which runs the first time that it is asked for.
    pub(super) fn load(&mut self, path: &str) -> Value {
        let language = Language::of(path);
        let key =
            if language == Some(Language::Go) { format!("{}/", folder_of(path)) } else { path.to_owned() };
        if !self.modules.contains_key(&key) {
            self.modules.insert(key.clone(), Value::Unknown);
            let around = (std::mem::take(&mut self.call_depth), self.forced.take());
            self.apart(|this| match language {
                Some(Language::Go) => this.run_package(&key, path),
                Some(language) => this.run_file(path, language),
                None => {
                    let json = this.snapshot.text(path).ok().and_then(|text| data::json(&text).ok());
                    let value = json.map_or(Value::Unknown, |json| this.json_value(&json));
                    this.modules.insert(key.clone(), value);
                }
            });
            (self.call_depth, self.forced) = around;
        }
        let module = self.modules[&key].clone();
        match language {
            Some(Language::JavaScript | Language::TypeScript) => {
                self.find(&module, "exports").unwrap_or_default()
            }
            _ => module,
        }
    }

    fn json_value(&mut self, json: &Json) -> Value {
        match json {
            Json::Null => Value::Null,
            Json::Bool(truth) => Value::Bool(*truth),
            Json::Number(number) => number.as_f64().map_or(Value::Unknown, Value::Number),
            Json::String(text) => Value::text(text),
            Json::Array(items) => Value::list(items.iter().map(|item| self.json_value(item))),
            Json::Object(fields) => {
                let fields: Vec<_> = fields.iter().map(|(k, v)| (k.as_str(), self.json_value(v))).collect();
                Value::Object(self.record(fields, Place::default()))
            }
        }
    }

    fn open(
        &mut self,
        path: &str,
        language: Language,
        parent: Option<&Rc<Scope>>,
        kind: Kind,
    ) -> Option<(Arc<Module>, Rc<Scope>)> {
        let module = self.snapshot.module(path)?;
        let file = self.files.len();
        let vars = self.object(kind, Vec::new(), Place { file, line: 1 });
        let scope = Rc::new(Scope { vars, parent: parent.cloned(), is_block: parent.is_some(), file });
        self.fuel += super::FUEL_PER_BYTE * self.snapshot.text(path).map_or(0, |text| text.len());
        self.files.push(File {
            path: path.to_owned(),
            language,
            usage: module.outlines.iter().map(|_| Usage::default()).collect(),
            module: module.clone(),
            scope: scope.clone(),
            imports: BTreeSet::new(),
        });
        Some((module, scope))
    }

    fn run_file(&mut self, path: &str, language: Language) {
        let folder = match language {
            Language::Rust => Some(rust_folder(path)),
            _ => (file_name(path) == "__init__.py").then(|| folder_of(path).to_owned()),
        };
        let Some((module, scope)) = self.open(path, language, None, Kind::Module(folder)) else { return };
        let mut value = Value::Object(scope.vars.clone());
        if matches!(language, Language::JavaScript | Language::TypeScript) {
            let exports = Value::Object(self.object(Kind::Record, Vec::new(), scope.vars.at));
            value = Value::Object(self.record([("exports", exports.clone())], scope.vars.at));
            scope.vars.put("module", value.clone());
            scope.vars.put("exports", exports.clone());
            scope.vars.put("%exports", exports);
        }
        self.modules.insert(path.to_owned(), value);
        self.sequence(&module.declarations, &scope);
        self.sequence(&module.body, &scope);
    }

    /// The files of a Go package share its names, and each has its own imports.
    fn run_package(&mut self, key: &str, path: &str) {
        let vars = self.object(Kind::Module(None), Vec::new(), Place { file: self.files.len(), line: 1 });
        self.modules.insert(key.to_owned(), Value::Object(vars.clone()));
        let package = Rc::new(Scope { vars, parent: None, is_block: false, file: self.files.len() });
        let paths = self.go_files(folder_of(path));
        self.snapshot.lower_all(&paths);
        let files: Vec<_> = paths
            .iter()
            .filter_map(|path| self.open(path, Language::Go, Some(&package), Kind::Record))
            .collect();
        for (module, scope) in &files {
            self.files[scope.file].imports.extend(paths.iter().cloned());
            self.sequence(&module.declarations, scope);
        }
        // A type may embed one from an import, so every import is bound before any type is read.
        for (module, scope) in &files {
            let imports = module.body.iter().take_while(|part| is_definition(part));
            imports.for_each(|import| _ = self.eval(import, scope));
        }
        files.iter().for_each(|(module, scope)| _ = self.sequence(&module.body, scope));
        files.iter().for_each(|(_, scope)| _ = self.lookup("%init", scope));
    }

    fn go_files(&self, folder: &str) -> Vec<String> {
        let is_member =
            |path: &&str| folder_of(path) == folder && path.ends_with(".go") && !path.ends_with("_test.go");
        self.snapshot
            .under(folder)
            .iter()
            .map(|entry| entry.path.as_str())
            .filter(is_member)
            .map(str::to_owned)
            .collect()
    }

    pub(super) fn import(&mut self, specifier: &str, file: usize) -> Value {
        let (from, language) = (self.files[file].path.clone(), self.files[file].language);
        let key = (file, Name::from(specifier));
        if !self.located.contains_key(&key) {
            let found = match language {
                Language::Python => self.locate_python(specifier, &from),
                Language::JavaScript | Language::TypeScript => self.locate_script(specifier, &from),
                Language::Go => self.locate_go(specifier, &from),
                Language::Rust => self.locate_rust(specifier, &from),
            };
            let is_own = |path: &String| !classify::is_vendored(path) || classify::is_vendored(&from);
            self.located.insert(key.clone(), found.filter(is_own));
        }
        match self.located[&key].clone() {
            Some(path) => self.enter(&path, file),
            None if language == Language::Python => outside(specifier.split('.')),
            None if language == Language::Rust => outside(specifier.split("::")),
            None => outside(specifier.split('/')),
        }
    }

    /// Loads a file, or a Python folder that has no `__init__.py`, written with a final slash.
    fn enter(&mut self, path: &str, importer: usize) -> Value {
        if let Some(folder) = path.strip_suffix('/') {
            let at = Place { file: importer, line: 1 };
            return Value::Object(self.object(Kind::Module(Some(folder.to_owned())), Vec::new(), at));
        }
        if let Some(file) = self.files.get_mut(importer) {
            file.imports.insert(path.to_owned());
        }
        self.load(path)
    }

    pub(super) fn submodule(&mut self, folder: Option<&str>, name: &Name, file: usize) -> Value {
        let found = folder.and_then(|folder| {
            let stem = join(folder, name)?;
            self.first_of(&stem, &[".rs", "/mod.rs"]).or_else(|| self.python_at(&stem))
        });
        match found {
            Some(path) => self.enter(&path, file),
            // It may have come from `import *` of something outside.
            None => external(&imported("".into()), name.clone(), None),
        }
    }

    fn first_of(&self, stem: &str, endings: &[&str]) -> Option<String> {
        let paths = endings.iter().map(|ending| format!("{stem}{ending}").trim_start_matches('/').to_owned());
        paths.into_iter().find(|path| self.snapshot.entry(path).is_some())
    }

    fn python_at(&self, stem: &str) -> Option<String> {
        let has_code =
            || self.snapshot.under(stem).iter().take(1000).any(|entry| entry.path.ends_with(".py"));
        self.first_of(stem, &["/__init__.py", ".py"]).or_else(|| has_code().then(|| format!("{stem}/")))
    }

    fn locate_python(&self, specifier: &str, from: &str) -> Option<String> {
        let name = specifier.trim_start_matches('.');
        let (dots, relative) = (specifier.len() - name.len(), name.replace('.', "/"));
        if dots > 0 {
            return self.python_at(&join(ancestors(from).nth(dots - 1)?, &relative)?);
        }
        // A package's own folder is not on the search path, so `mcp.py` there does not hide `mcp`.
        let is_package = |folder: &&str| self.first_of(folder, &["/__init__.py"]).is_some();
        let roots = ancestors(from).filter(|folder| !is_package(folder));
        let mut stems =
            roots.flat_map(|root| [join(root, &relative), join(root, &format!("src/{relative}"))]).flatten();
        let is_other = |path: &String| path != from || path.ends_with("__init__.py");
        stems.find_map(|stem| self.python_at(&stem).filter(is_other)).or_else(|| {
            // The folder being read may be the package itself, or a script may sit inside it.
            let inside = relative.split_once('/').map_or(relative.as_str(), |(_, inside)| inside);
            let is_known = specifier.split('.').next().is_some_and(classify::is_framework);
            let beside = join(folder_of(from), &relative)?;
            let at_root = || self.first_of(inside, &["/__init__.py", ".py"]).filter(|_| is_package(&""));
            self.first_of(&beside, &["/__init__.py", ".py"])
                .or_else(at_root)
                .filter(|path| !is_known && path != from)
        })
    }

    fn locate_script(&self, specifier: &str, from: &str) -> Option<String> {
        const ENDINGS: &[&str] = &[
            ".ts",
            ".tsx",
            ".mts",
            ".cts",
            ".js",
            ".jsx",
            ".mjs",
            ".cjs",
            ".json",
            "/index.ts",
            "/index.tsx",
            "/index.js",
            "/index.mjs",
            "/index.cjs",
        ];
        let at = |path: String| {
            let written = self.snapshot.entry(&path).map(|_| path.clone());
            let source =
                path.rsplit_once('.').filter(|(_, ending)| ending.ends_with("js") || *ending == "jsx");
            let found = written.or_else(|| self.first_of(source.map_or(&path, |(stem, _)| stem), ENDINGS));
            found.filter(|path| Language::of(path).is_some() || path.ends_with(".json"))
        };
        if specifier.starts_with('.') {
            return at(join(folder_of(from), specifier)?);
        }
        // The aliases that projects commonly give to their own root.
        let aliased = ["@/", "~/", "#", "src/"].iter().find_map(|alias| specifier.strip_prefix(alias))?;
        ancestors(from)
            .find_map(|root| at(join(root, aliased)?).or_else(|| at(join(root, &format!("src/{aliased}"))?)))
    }

    fn locate_go(&self, specifier: &str, from: &str) -> Option<String> {
        let declared = ancestors(from).find_map(|root| {
            let manifest = self.snapshot.text(&join(root, "go.mod")?).ok()?;
            let module = manifest.lines().find_map(|line| line.strip_prefix("module"))?;
            Some((root, module.split_whitespace().next()?.trim_matches('"').to_owned()))
        });
        let in_folder = |folder: &str| self.go_files(folder).into_iter().next();
        match declared {
            Some((root, module)) => {
                let inside = specifier
                    .strip_prefix(&module)
                    .filter(|rest| rest.is_empty() || rest.starts_with('/'))?;
                in_folder(&join(root, inside)?)
            }
            None if classify::is_framework(specifier) => None,
            None => specifier.match_indices('/').find_map(|(at, _)| in_folder(&specifier[at + 1..])),
        }
    }

    fn locate_rust(&self, specifier: &str, from: &str) -> Option<String> {
        const OWN: &[&str] = &[".rs", "/mod.rs", "/lib.rs", "/main.rs"];
        let mut folder = rust_folder(from);
        for segment in specifier.split("::").map(str::trim) {
            folder = match segment {
                "self" => folder,
                "super" => folder_of(&folder).to_owned(),
                "crate" => ancestors(from).find(|root| self.first_of(root, &OWN[2..]).is_some())?.to_owned(),
                name => join(&folder, name)?,
            };
        }
        if specifier == "self" { Some(from.to_owned()) } else { self.first_of(&folder, OWN) }
    }
}

fn is_definition(part: &proofrun_syntax::form::Expr) -> bool {
    use proofrun_syntax::form::{Binding, Expr};
    matches!(part, Expr::Bind(Binding::Block, ..))
}

/// Where the submodules of a Rust file are.
fn rust_folder(path: &str) -> String {
    match file_name(path) {
        "lib.rs" | "main.rs" | "mod.rs" => folder_of(path),
        _ => path.rsplit_once('.').map_or(path, |(stem, _)| stem),
    }
    .to_owned()
}

fn outside<'s>(mut segments: impl Iterator<Item = &'s str>) -> Value {
    let root = imported(segments.next().unwrap_or_default().trim_start_matches("node:").into());
    segments.fold(root, |owner, name| external(&owner, name.into(), None))
}
