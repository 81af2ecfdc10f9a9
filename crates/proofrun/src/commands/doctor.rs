//! `proofrun doctor`: what is installed, beside what was tested. It calls no model.

use proofrun_agents::CLIS;
use serde::Serialize;

use crate::context::Context;
use crate::exit::{Code, Result};
use crate::launch::runtimes::version;
use crate::{answers, launch, terminal};

/// The first git with `merge-tree --write-tree`.
const OLDEST_GIT: [u32; 2] = [2, 38];

#[derive(Serialize)]
struct Program {
    name: &'static str,
    installed: Option<String>,
    tested: Option<&'static str>,
    /// The names of the key variables that are set, and that it would bill.
    keys: Vec<&'static str>,
    note: String,
}

pub fn run(context: &Context) -> Result {
    let found = |name| -> Result<Option<String>> {
        let line = version(context, name)?;
        let number = |line: String| {
            line.split(' ')
                .find(|word| word.starts_with(|c: char| c.is_ascii_digit()))
                .unwrap_or("unknown")
                .to_owned()
        };
        Ok(line.map(number))
    };
    let mut programs = Vec::new();
    for (name, note) in [
        ("git", "2.38 or later is needed"),
        ("bash", "without it, a pipe can hide a failure"),
        ("gh", "only for --ship pr"),
    ] {
        programs.push(Program {
            name,
            installed: found(name)?,
            tested: None,
            keys: Vec::new(),
            note: note.into(),
        });
    }
    for cli in CLIS {
        let installed = found(cli.name)?;
        let keys: Vec<_> = cli.keys.iter().copied().filter(|key| context.env.get(key).is_some()).collect();
        let note = match (&installed, &keys[..]) {
            (None, _) => cli.install.into(),
            (_, []) => "uses its saved login".into(),
            _ => format!("bills {}", keys.join(", ")),
        };
        programs.push(Program { name: cli.name, installed, tested: Some(cli.tested_version), keys, note });
    }
    let git = programs[0]
        .installed
        .iter()
        .flat_map(|version| version.split('.').map_while(|n| n.parse::<u32>().ok()));
    let mut problems: Vec<_> =
        context.writable_home().err().map(|failure| failure.message).into_iter().collect();
    problems.extend(git.lt(OLDEST_GIT).then(|| "git is missing or too old".to_owned()));
    let sandbox = launch::probe(context, &Default::default()).err().map(|failure| failure.message);
    let setup = answers::at(&context.home, &context.cwd).unwrap_or_else(|failure| {
        problems.push(failure.message);
        None
    });
    problems.extend(sandbox.clone().filter(|_| setup.as_ref().is_some_and(|saved| saved.sandbox)));
    if context.shared.json {
        terminal::object(
            serde_json::json!({"programs": programs, "state_folder": context.home, "problems": problems,
                "sandbox": {"works": sandbox.is_none(), "reason": sandbox}, "setup": setup}),
        );
    } else {
        terminal::say(&format!("{:10}{:20}{:10}", "", "INSTALLED", "TESTED"));
        for Program { name, installed, tested, note, .. } in &programs {
            terminal::say(&format!(
                "{name:10}{:20}{:10}{note}",
                installed.as_deref().unwrap_or("not found"),
                tested.unwrap_or("")
            ));
        }
        terminal::say(&format!("\nState folder: {}", context.home.display()));
        terminal::say(&format!("Sandbox: {}", sandbox.as_deref().unwrap_or("works")));
        terminal::say(&setup.map_or("Setup: none here; make one with `proofrun setup`".into(), |it| {
            format!("Setup:\n{}", it.lines())
        }));
        problems.iter().for_each(|problem| terminal::say(&format!("Problem: {problem}")));
    }
    Ok(if problems.is_empty() { Code::Passed } else { Code::Failed })
}
