//! The questions of `setup` on a terminal.

use proofrun_check::Suggestion;

use crate::exit::{Result, usage};
use crate::saved::Saved;
use crate::terminal;

/// `saved`, with the person's replies.
pub fn ask(mut saved: Saved, suggestion: Option<Suggestion>) -> Result<Saved> {
    let (verify, prepare) = suggestion.map(|it| (it.verify, it.prepare)).unzip();
    terminal::note("Enter takes what is in brackets, and `-` means none.");
    saved.verify_cmd =
        reply("The command that builds and tests this project", saved.verify_cmd.take().or(verify))?;
    saved.prepare_cmd = reply(
        "The command that installs new dependencies and generates files, before each check",
        saved.prepare_cmd.take().or(prepare.flatten()),
    )?;
    Ok(saved)
}

fn reply(question: &str, offered: Option<String>) -> Result<Option<String>> {
    terminal::draw(&proofrun_report::plain(&format!("{question} [{}]: ", offered.as_deref().unwrap_or("-"))));
    let mut line = String::new();
    if std::io::stdin().read_line(&mut line)? == 0 {
        return Err(usage("no answer was given, and nothing was saved"));
    }
    Ok(match line.trim() {
        "" => offered,
        "-" => None,
        typed => Some(typed.to_owned()),
    })
}
