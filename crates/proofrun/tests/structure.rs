//! Rules about the source of every crate: it uses the crates that the architecture lists, its
//! modules depend one way, and an agent CLI is named only in its adapter.

#![allow(clippy::unwrap_used)]

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use syn::punctuated::Punctuated;
use syn::visit::{self, Visit};
use syn::{Expr, Item, Token, UseTree, Visibility};

/// Names from the top of a crate, as in `["work", "lane"]`.
type Names = Vec<String>;

/// What one file says, less its tests.
#[derive(Default)]
struct Module {
    file: PathBuf,
    /// What each `use` brings in, by its name here.
    imports: BTreeMap<String, Names>,
    globs: Vec<Names>,
    defines: BTreeSet<String>,
    /// Every path that it depends on, as written. A `pub use` alone only passes a name on.
    mentions: Vec<Names>,
    /// How many inline modules enclose the place being read.
    depth: usize,
}

impl Module {
    fn import(&mut self, tree: &UseTree, mut path: Names, passes_on: bool) {
        let name = match tree {
            UseTree::Path(step) => {
                path.push(step.ident.to_string());
                return self.import(&step.tree, path, passes_on);
            }
            UseTree::Group(group) => {
                return group.items.iter().for_each(|item| self.import(item, path.clone(), passes_on));
            }
            UseTree::Glob(_) => None,
            UseTree::Name(last) => {
                path.extend((last.ident != "self").then(|| last.ident.to_string()));
                path.last().cloned()
            }
            UseTree::Rename(last) => {
                path.push(last.ident.to_string());
                Some(last.rename.to_string())
            }
        };
        let path = self.seen_from_file(path);
        self.mentions.extend((!passes_on).then(|| path.clone()));
        match name {
            Some(name) => drop(self.imports.insert(name, path)),
            None => self.globs.push(path),
        }
    }

    /// Inside an inline module, `super` is still this file.
    fn seen_from_file(&self, mut path: Names) -> Names {
        path.drain(..path.iter().take(self.depth).take_while(|name| *name == "super").count());
        path
    }
}

impl Visit<'_> for Module {
    fn visit_item(&mut self, item: &Item) {
        let name = match item {
            Item::Use(item) => return self.import(&item.tree, Vec::new(), item.vis != Visibility::Inherited),
            Item::Mod(item) if item.ident == "tests" => return,
            Item::Mod(item) => {
                self.depth += 1;
                visit::visit_item_mod(self, item);
                return self.depth -= 1;
            }
            Item::Const(item) => Some(&item.ident),
            Item::Enum(item) => Some(&item.ident),
            Item::Fn(item) => Some(&item.sig.ident),
            Item::Static(item) => Some(&item.ident),
            Item::Struct(item) => Some(&item.ident),
            Item::Trait(item) => Some(&item.ident),
            Item::Type(item) => Some(&item.ident),
            _ => None,
        };
        self.defines.extend(name.map(ToString::to_string));
        visit::visit_item(self, item);
    }

    fn visit_visibility(&mut self, _: &Visibility) {}

    fn visit_path(&mut self, path: &syn::Path) {
        let names = self.seen_from_file(path.segments.iter().map(|step| step.ident.to_string()).collect());
        // One name may be a variable, which can share its name with a module.
        if names.len() > 1 || names.first().is_some_and(|name| self.imports.contains_key(name)) {
            self.mentions.push(names);
        }
        visit::visit_path(self, path);
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        let arguments = call.parse_body_with(Punctuated::<Expr, Token![,]>::parse_terminated);
        arguments.iter().flatten().for_each(|argument| self.visit_expr(argument));
    }
}

struct Crate(BTreeMap<Names, Module>);

impl Crate {
    /// `files` are paths below `src`, each with its text.
    fn parse(files: impl IntoIterator<Item = (PathBuf, String)>) -> Self {
        let module = |(file, text): (PathBuf, String)| {
            let mut names: Names =
                file.with_extension("").iter().map(|name| name.display().to_string()).collect();
            names.pop_if(|last| ["lib", "main", "mod"].contains(&last.as_str()));
            let mut module = Module { file, ..Module::default() };
            module.visit_file(&syn::parse_file(&text).unwrap());
            (names, module)
        };
        Self(files.into_iter().map(module).collect())
    }

    /// The module that defines `path`, as written in the module `from`. `None` is another crate.
    fn definer(&self, from: &[String], path: &[String], hops: u32) -> Option<Names> {
        let Some((first, rest)) = path.split_first() else { return Some(from.to_vec()) };
        let (module, hops) = (self.0.get(from)?, hops.checked_sub(1)?);
        let child = [from, &path[..1]].concat();
        let imported = module.imports.get(first).filter(|import| import[..] != path[..1]);
        match first.as_str() {
            "crate" => self.definer(&[], rest, hops),
            "self" => self.definer(from, rest, hops),
            "super" => self.definer(from.split_last()?.1, rest, hops),
            // A function may be passed on under the name of its own module.
            _ if self.0.contains_key(&child) && (!rest.is_empty() || imported.is_none()) => {
                self.definer(&child, rest, hops)
            }
            _ if module.defines.contains(first) => Some(from.to_vec()),
            _ => match imported {
                Some(import) => self.definer(from, &[import, rest].concat(), hops),
                None => module.globs.iter().find_map(|glob| {
                    let source = self.definer(from, glob, hops / 2).filter(|source| source != from)?;
                    self.definer(&source, path, hops / 2)
                }),
            },
        }
    }

    /// One cycle, as the files along it.
    fn cycle(&self) -> Option<String> {
        let uses = |(from, module): (&Names, &Module)| {
            let used = module.mentions.iter().filter_map(|path| self.definer(from, path, 32));
            (from.clone(), used.filter(|used| used != from).collect::<BTreeSet<_>>())
        };
        let mut left: BTreeMap<_, _> = self.0.iter().map(uses).collect();
        // Once the modules that use none of the others are gone, any walk must come round.
        while let Some(leaf) = left.iter().find(|(_, used)| used.is_empty()).map(|(leaf, _)| leaf.clone()) {
            left.remove(&leaf);
            left.values_mut().for_each(|used| _ = used.remove(&leaf));
        }
        let mut walk = vec![left.keys().next()?];
        loop {
            let next = left[walk[walk.len() - 1]].first()?;
            let met = walk.iter().position(|seen| *seen == next);
            walk.push(next);
            if let Some(start) = met {
                let files = walk[start..].iter().map(|names| self.0[*names].file.display().to_string());
                return Some(files.collect::<Vec<_>>().join(" -> "));
            }
        }
    }
}

fn sources(src: &Path, below: &Path) -> Vec<(PathBuf, String)> {
    let mut found = Vec::new();
    for entry in fs::read_dir(src.join(below)).unwrap().map(Result::unwrap) {
        let file = below.join(entry.file_name());
        if file.with_extension("").ends_with("tests") {
            continue;
        }
        if entry.path().is_dir() {
            found.extend(sources(src, &file));
        } else if file.extension().is_some_and(|extension| extension == "rs") {
            found.push((file, fs::read_to_string(entry.path()).unwrap()));
        }
    }
    found
}

/// Each crate's name and sources.
fn crates() -> Vec<(String, Vec<(PathBuf, String)>)> {
    let folders = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("..")).unwrap().map(Result::unwrap);
    let folders = folders.filter(|folder| folder.path().join("Cargo.toml").exists());
    folders
        .map(|folder| {
            (folder.file_name().display().to_string(), sources(&folder.path().join("src"), Path::new("")))
        })
        .collect()
}

#[test]
fn each_crate_uses_what_the_architecture_lists() {
    let read = |file: &str| fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join(file)).unwrap();
    let page = read("../../docs/architecture.md");
    let table = page.split_once("| `crates/` |").unwrap().1.split("\n\n").next().unwrap();
    let names: Vec<_> = crates().into_iter().map(|(name, _)| name).collect();
    for name in &names {
        let row = table.lines().find(|row| row.starts_with(&format!("| `{name}` |")));
        let uses = row.unwrap_or_else(|| panic!("{name} has no row")).rsplit('|').nth(1).unwrap().trim();
        let mut listed: BTreeSet<_> = match uses {
            "all" => continue,
            uses => uses.split_terminator(", ").collect(),
        };
        let manifest: toml::Table = read(&format!("../{name}/Cargo.toml")).parse().unwrap();
        let dependencies = manifest["dependencies"].as_table().unwrap().keys();
        let used: BTreeSet<_> = dependencies.filter_map(|key| key.strip_prefix("proofrun-")).collect();
        // Any crate may use `receipt`.
        listed.extend(used.get("receipt"));
        assert_eq!(used, listed, "crates/{name}/Cargo.toml, against docs/architecture.md");
    }
}

#[test]
fn the_default_build_has_every_crate_but_the_fleet() {
    let manifest: toml::Table = include_str!("../../../Cargo.toml").parse().unwrap();
    let listed = manifest["workspace"]["default-members"].as_array().unwrap().iter();
    let wanted =
        crates().into_iter().filter(|(name, _)| name != "fleet").map(|(name, _)| format!("crates/{name}"));
    assert_eq!(BTreeSet::from_iter(listed.map(|it| it.as_str().unwrap().to_owned())), wanted.collect());
    assert!(!include_str!("../Cargo.toml").contains("proofrun-fleet."));
}

#[test]
fn modules_depend_one_way() {
    let cycles: Vec<_> = crates()
        .into_iter()
        .filter_map(|(name, files)| Some(format!("crates/{name}/src: {}", Crate::parse(files).cycle()?)))
        .collect();
    assert!(cycles.is_empty(), "modules import each other:\n{}", cycles.join("\n"));
}

#[test]
fn a_cycle_is_found_through_a_re_export_and_a_re_export_alone_is_none() {
    let cycle = |b: &str| {
        let lib = "mod a; mod b; pub use a::A; pub use b::*;";
        let files = [("lib.rs", lib), ("a.rs", "use crate::B; pub struct A(B);"), ("b/mod.rs", b)];
        Crate::parse(files.map(|(file, text)| (file.into(), text.into()))).cycle()
    };
    assert_eq!(cycle("pub struct B; mod tests { use crate::A; }"), None);
    for b in ["pub struct B(super::A);", "pub struct B; fn f() { dbg!(crate::a::A::new()); }"] {
        assert_eq!(cycle(b).as_deref(), Some("a.rs -> b/mod.rs -> a.rs"), "{b}");
    }
}

#[test]
fn an_agent_cli_is_named_only_in_its_adapter() {
    let mut strays = Vec::new();
    // To these, an agent's settings are files in the change under review, whatever runs the work.
    let readers_of_settings = ["lang", "surface"];
    for (name, files) in
        crates().into_iter().filter(|(name, _)| !readers_of_settings.contains(&name.as_str()))
    {
        for (file, text) in files {
            // `claude-run` is a value in the graph file format, and means an agent of any runtime.
            let text = text.split("#[cfg(test)]\nmod tests {").next().unwrap().replace("\"claude-run\"", "");
            let text = text.to_lowercase();
            for cli in proofrun_agents::CLIS {
                let own = name == "agents"
                    && [cli.name, "mod"]
                        .iter()
                        .any(|stem| file == Path::new("adapters").join(format!("{stem}.rs")));
                // Several CLIs may bill the same key.
                let keys = cli.keys.iter().filter(|_| !file.starts_with("adapters"));
                let words = keys.chain(cli.markers).chain([&cli.name]);
                let named = words.filter(|word| !own && text.contains(&word.to_lowercase()));
                strays.extend(named.map(|word| format!("crates/{name}/src/{}: {word}", file.display())));
            }
        }
    }
    assert!(strays.is_empty(), "this belongs in crates/agents/src/adapters:\n{}", strays.join("\n"));
}
