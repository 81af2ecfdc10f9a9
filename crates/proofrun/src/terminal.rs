//! The only writes to stdout and stderr. A closed pipe is no error: the exit code still speaks.

use std::io::{self, BufWriter, IsTerminal, Write};

use proofrun_process::Env;
use proofrun_receipt::SCHEMA;
use proofrun_report::{Style, plain};
use serde::Serialize;

/// Prints a line of the result, less its control characters.
pub fn say(text: &str) {
    let _ = writeln!(io::stdout().lock(), "{}", plain(text));
}

/// Prints text that a renderer has already made safe, as it is.
pub fn rendered(text: &str) {
    exact(text.as_bytes());
}

/// Prints bytes for a program to read.
pub fn exact(bytes: &[u8]) {
    let _ = io::stdout().lock().write_all(bytes);
}

/// Prints a line of progress or an error on stderr, less its control characters.
pub fn note(text: &str) {
    let _ = io::stderr().lock().write_all((plain(text) + "\n").as_bytes());
}

/// Writes to stderr what this program has composed itself, escapes included.
pub fn draw(text: &str) {
    let _ = io::stderr().lock().write_all(text.as_bytes());
}

pub fn json(value: &impl Serialize) {
    let mut stdout = BufWriter::new(io::stdout().lock());
    let _ = serde_json::to_writer_pretty(&mut stdout, value);
    let _ = writeln!(stdout);
}

/// Prints a JSON object, with the version of its format added.
pub fn object(mut fields: serde_json::Value) {
    fields["schema"] = SCHEMA.into();
    json(&fields);
}

/// What `stream` can show.
pub fn style(stream: &impl IsTerminal, env: &Env) -> Style {
    let screen = stream.is_terminal() && env.get("TERM") != Some("dumb");
    Style {
        color: screen && env.get("NO_COLOR").is_none(),
        width: screen.then(terminal_size::terminal_size).flatten().map(|(width, _)| width.0.into()),
    }
}
