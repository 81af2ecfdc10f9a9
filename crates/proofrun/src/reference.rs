//! Keeps the generated pages of the manual true. `UPDATE_DOCS=1 cargo test reference` rewrites them.

use std::fs;
use std::path::Path;

use clap::{Arg, Command};
use schemars::JsonSchema;
use schemars::generate::SchemaSettings;

use crate::help;

fn hold(name: &str, wanted: &str) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs").join(name);
    if std::env::var_os("UPDATE_DOCS").is_some() {
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, wanted).unwrap();
    }
    assert!(
        fs::read_to_string(&path).is_ok_and(|found| found == wanted),
        "docs/{name} is out of date; run with UPDATE_DOCS=1"
    );
}

fn row(arg: &Arg) -> String {
    let choices: Vec<_> = arg.get_possible_values().iter().map(|value| value.get_name().to_owned()).collect();
    let placeholder = arg.get_value_names().map_or(String::new(), |names| names[0].to_string());
    let value = if choices.is_empty() { placeholder } else { choices.join("\\|") };
    let (name, default) = match (arg.get_long(), arg.get_default_values()) {
        (Some(long), _) if !arg.get_action().takes_values() => (format!("--{long}"), None),
        (Some(long), defaults) => (format!("--{long} {value}"), defaults.first()),
        (None, defaults) => (value, defaults.first()),
    };
    let default = default.map_or(String::new(), |value| format!(" [default: {}]", value.display()));
    format!("| `{name}` | {}{default} |\n", arg.get_help().cloned().unwrap_or_default())
}

fn table(command: &Command, globals: bool) -> String {
    let shown = |arg: &&Arg| !arg.is_hide_set() && arg.is_global_set() == globals && arg.get_id() != "help";
    let rows: String = command.get_arguments().filter(shown).map(row).collect();
    if rows.is_empty() { rows } else { format!("\n| Argument | Meaning |\n|---|---|\n{rows}") }
}

#[test]
fn the_command_reference_is_true() {
    let mut command = crate::commands::definition();
    command.build();
    let mut page = format!(
        "# Commands\n\nGenerated from the program. These go before or after any command:\n{}",
        table(&command, true)
    );
    for example in help::GROUPS.iter().flat_map(|(_, examples)| *examples) {
        let sub = command.find_subcommand(help::name(example)).unwrap();
        let (name, about) = (sub.get_name(), sub.get_about().unwrap());
        page += &format!("\n## {name}\n\n{about}.\n\n```sh\nproofrun {example}\n```\n{}", table(sub, false));
        for inner in sub.get_subcommands().filter(|inner| inner.get_name() != "help") {
            page += &format!(
                "\n### {name} {}\n\n{}.\n{}",
                inner.get_name(),
                inner.get_about().unwrap(),
                table(inner, false)
            );
        }
    }
    hold("commands.md", &page);
}

fn schema<T: JsonSchema>(settings: SchemaSettings) -> serde_json::Value {
    settings.into_generator().into_root_schema_for::<T>().to_value()
}

#[test]
fn the_schemas_are_true() {
    let written = || SchemaSettings::draft2020_12().for_serialize();
    for (name, schema) in [
        ("graph", proofrun_graph::schema(&proofrun_agents::Runtime::names())),
        ("policy", schema::<proofrun_surface::Policy>(SchemaSettings::draft2020_12())),
        ("receipt", schema::<proofrun_receipt::Receipt>(written())),
        ("event", schema::<proofrun_run::Record>(written())),
    ] {
        hold(&format!("schemas/{name}.schema.json"), &format!("{schema:#}\n"));
    }
}
