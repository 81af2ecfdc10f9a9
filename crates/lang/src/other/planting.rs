//! How a file is broken when its syntax is not known.

use crate::code::pattern;
use crate::paths::Patterns;
use crate::planting::Token;

/// Whether the file at `path`, which holds `text`, is a shell script.
pub fn is_shell(path: &str, text: &str) -> bool {
    static SHELL: Patterns = Patterns::new("*.sh *.bash *.zsh *.ksh");
    SHELL.matches(path) || pattern!(r"^#!.*\b(ba|da|k|z)?sh\b").is_match(text)
}

/// A script that no linter minds, and that fails when it is run.
pub fn failing_script(token: &Token) -> String {
    let (first, second) = token.halves();
    format!("#!/bin/sh\nprintf '%s%s\\n' {first} {second} >&2\nexit 3\n")
}

/// Text that no language or data format reads. A shell leaves it with a status of its own.
pub fn garbage(Token(token): &Token) -> String {
    format!("exit 3 # {token}\n) {token} (\n")
}
