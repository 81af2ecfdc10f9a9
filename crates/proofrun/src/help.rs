//! The command line as `--help`, completions and the man page show it: in groups, with examples.

use clap::Command;

/// Each group, with an example of each of its commands.
pub const GROUPS: &[(&str, &[&str])] = &[
    (
        "Get work done",
        &[
            "setup --verify-cmd 'npm test' --prepare-cmd 'npm install'",
            "auto 'fix the failing test'",
            "start 'add a --json flag' --ship pr",
            "run graphs/fix-until-green.yaml --input task='handle empty input'",
            "chat --verify-cmd 'make test'",
        ],
    ),
    (
        "Work through a backlog",
        &[
            "batch backlog.md --land",
            "inbox --review",
            "land --all",
            "amend last 'handle empty input too'",
            "worker --fleet localhost:7233",
        ],
    ),
    (
        "Judge a change",
        &["check --base main --verify-cmd 'make test'", "hook stop", "impact --base main", "tools ."],
    ),
    ("Steer a run", &["resume last --approve ship", "stop last", "undo last"]),
    ("Read runs", &["runs stats", "show last --diff", "watch last", "serve last"]),
    (
        "Try and debug",
        &[
            "demo",
            "doctor",
            "init",
            "lint graphs/pipeline.yaml",
            "outcome capture.txt --runtime command",
            "completions zsh",
        ],
    ),
];

const EXITS: &str = "Exit codes: 0 passed, 1 failed, 2 waiting (review, unproven or paused), 3 refused,\n\
                     64 bad usage or input, 70 proofrun could not go on.";

/// The command that an example is of.
pub fn name(example: &str) -> &str {
    example.split(' ').next().unwrap_or(example)
}

pub fn with_examples(mut command: Command) -> Command {
    let mut listing = String::new();
    for (group, examples) in GROUPS {
        listing += &format!("{group}:\n");
        for example in *examples {
            let about = command
                .find_subcommand(name(example))
                .and_then(Command::get_about)
                .cloned()
                .unwrap_or_default();
            listing += &format!("  {:12} {about}\n  {:12}   $ proofrun {example}\n", name(example), "");
            command = command.mut_subcommand(name(example), |sub| {
                sub.after_help(format!("Example:\n  proofrun {example}"))
            });
        }
        listing.push('\n');
    }
    command.help_template(format!(
        "{{about}}\n\n{{usage-heading}} {{usage}}\n\n{listing}Options:\n{{options}}\n\n{EXITS}\n"
    ))
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    use super::*;
    use crate::commands::Cli;

    #[test]
    fn every_command_has_an_example_that_parses() {
        let examples: Vec<_> = GROUPS.iter().flat_map(|(_, examples)| *examples).collect();
        for example in &examples {
            let words = shlex::split(&format!("proofrun {example}")).unwrap();
            assert!(with_examples(Cli::command()).try_get_matches_from(words).is_ok(), "{example}");
        }
        let shown = Cli::command().get_subcommands().filter(|sub| !sub.is_hide_set()).count();
        assert_eq!(examples.len(), shown);
    }
}
