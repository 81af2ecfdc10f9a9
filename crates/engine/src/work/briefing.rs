//! What an agent under a ceiling is told of its situation: what it can do, and how it will be judged.

use proofrun_receipt::{Baseline, list};

pub(super) struct Briefing<'a> {
    /// Whether it only plans for the agents that this is about.
    pub plans: bool,
    pub commands: Commands,
    /// The rules that the person typed with `--allow-tool`.
    pub extra_tools: Vec<&'a str>,
    pub verify: Option<&'a str>,
    pub prepare: Option<&'a str>,
    pub baseline: Option<&'a Baseline>,
}

/// How the agents that edit can run a command.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Commands {
    NotAtAll,
    Server {
        network: bool,
    },
    OwnShell {
        network: bool,
    },
    /// The person's own program does the work.
    Unknown,
}

impl Briefing<'_> {
    pub fn text(&self) -> String {
        let (you, lines) =
            (if self.plans { "The steps" } else { "You" }, |all: Vec<String>| all.join("\n- "));
        let (can, judged) = (lines(self.abilities(you)), lines(self.judgement()));
        format!("\n\nWhat {} can do:\n\n- {can}\n\nHow the work is judged:\n\n- {judged}", you.to_lowercase())
    }

    fn abilities(&self, you: &str) -> Vec<String> {
        let shell = |tool: &str, network| {
            let network = if network { "has the network" } else { "has no network" };
            format!(
                "{you} can run commands with {tool}, so run the tests before finishing. It is a sandbox that writes \
                 only this repository, cannot commit, and {network}. Remove any scratch files afterwards, since all \
                 that git does not ignore becomes part of the change."
            )
        };
        let mut lines = vec![format!("{you} can read and edit the files of this repository.")];
        lines.extend(match self.commands {
            Commands::Server { network } => Some(shell("the `shell` tool of the proofrun server", network)),
            Commands::OwnShell { network } => Some(shell("the shell", network)),
            Commands::NotAtAll if self.extra_tools.is_empty() => Some(format!(
                "{you} cannot run any command, not even the tests, so check the work by reading it."
            )),
            Commands::NotAtAll | Commands::Unknown => None,
        });
        if !self.extra_tools.is_empty() {
            lines.push(format!(
                "The person has also allowed {}, and no other tool.",
                list(&self.extra_tools, 20)
            ));
        }
        lines.push(match self.prepare {
            Some(command) => format!(
                "After the edits `{command}` is run, with the network, and what it writes joins the change. So name \
                 a new dependency in the manifest, and do not write lock files or generated files by hand."
            ),
            None => "Nothing installs a new dependency, so work with those that are installed.".into(),
        });
        lines
    }

    fn judgement(&self) -> Vec<String> {
        let Some(command) = self.verify else {
            return vec!["No command will check the work, so read it over with care.".into()];
        };
        let red = self.baseline.filter(|it| !it.passed).map(|it| match &it.failing[..] {
            [] => "It was already failing before any work began. Say so if the cause is outside the goal.".into(),
            tests => format!(
                "These tests were already failing before any work began: {}. Say so if they are outside the goal.",
                list(tests, 20)
            ),
        });
        let unprepared = self.prepare.map_or(String::new(), |it| format!(" `{it}` had not been run then."));
        let red = red.map(|text| text + &unprepared);
        let rest = [
            "Wrong versions of the changed code are then tried. New behaviour needs a test that asserts its results, \
             and so fails without it.",
            "A person has to review the change if it weakens, skips or deletes a test, changes what one expects, \
             special-cases a test's values, changes how tests or CI run, or gives an agent a new tool or permission. \
             Do those only where the goal calls for it, and say why.",
            "Leave no stub, no helper that nothing uses and no silenced warning, and edit nothing that git ignores.",
        ];
        [format!("`{command}` is run afterwards, and must pass.")]
            .into_iter()
            .chain(red)
            .chain(rest.map(String::from))
            .collect()
    }
}
