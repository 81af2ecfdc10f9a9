//! `proofrun completions`: shell completions and the man page, from the one definition of the flags.

use clap::{Args, ValueEnum};
use clap_complete::{Shell, generate};
use clap_mangen::Man;

use crate::exit::{Code, Result};
use crate::{help, terminal};

#[derive(Args)]
pub struct CompletionsArgs {
    /// A shell, or `man`
    shell: Target,
}

#[derive(Clone, Copy, ValueEnum)]
enum Target {
    Bash,
    Zsh,
    Fish,
    Man,
}

pub fn run(args: &CompletionsArgs, mut command: clap::Command) -> Result {
    let mut out = Vec::new();
    match args.shell {
        Target::Bash => generate(Shell::Bash, &mut command, "proofrun", &mut out),
        Target::Zsh => generate(Shell::Zsh, &mut command, "proofrun", &mut out),
        Target::Fish => generate(Shell::Fish, &mut command, "proofrun", &mut out),
        Target::Man => man(command, &mut out)?,
    }
    terminal::rendered(&String::from_utf8_lossy(&out));
    Ok(Code::Passed)
}

/// One page, with a section for each command.
fn man(command: clap::Command, out: &mut Vec<u8>) -> std::io::Result<()> {
    let page = Man::new(command.clone());
    page.render_title(out)?;
    page.render_name_section(out)?;
    page.render_synopsis_section(out)?;
    page.render_options_section(out)?;
    let examples = help::GROUPS.iter().flat_map(|(_, examples)| *examples);
    for sub in examples.filter_map(|example| command.find_subcommand(help::name(example))) {
        let (page, mut section) =
            (Man::new(sub.clone().bin_name(format!("proofrun {}", sub.get_name()))), Vec::new());
        page.render_synopsis_section(&mut section)?;
        page.render_description_section(&mut section)?;
        page.render_options_section(&mut section)?;
        page.render_extra_section(&mut section)?;
        out.extend(format!(".SH \"PROOFRUN {}\"\n", sub.get_name().to_uppercase()).bytes());
        for line in String::from_utf8_lossy(&section).lines() {
            out.extend(if line.starts_with(".SH") { ".PP" } else { line }.bytes().chain([b'\n']));
        }
    }
    Ok(())
}
