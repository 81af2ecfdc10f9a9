//! Tokens in shell commands. A value travels in an environment variable, and the command only ever
//! gains a reference to it. So a mistake in following the quotes can garble a value, never run it.

use regex::regex;

use crate::template::{rewrite, sole_token};
use crate::{Token, TokenKind};

/// Linux refuses a longer environment string.
const MOST_VALUE: usize = 128_000;

fn ends_at_command_start(text: &str) -> bool {
    regex!(r"(^|[;|&({`!]|[^\\]\n|(^|[;\n] *)(if|then|else|do|while|until))$").is_match(text)
}

/// Wherever bash does arithmetic it also expands a subscript in a value, as in `x[$(touch f)]`, and a
/// value can reach such a place through any number of variables.
fn may_run_subscript(command: &str, value: &str) -> bool {
    let arithmetic = || {
        regex!(
            r"(?s)\(\(|\$\[|\[\[.*\s-(eq|ne|lt|le|gt|ge)\s|\s-v\s|\w\[|\$\{(!|\w+:[^-=?+])|\b(let|declare|typeset|local|read|unset)\s"
        )
    };
    regex!(r"(?s)\[.*(\$[({]|`)").is_match(value) && arithmetic().is_match(command)
}

#[derive(Debug, Default, PartialEq)]
pub struct Script {
    pub text: String,
    pub env: Vec<(String, String)>,
}

/// The script for `command`. One that is exactly an `inputs` token is the person's own command.
pub fn script(
    command: &str,
    mut value: impl FnMut(&Token<'_>) -> Result<String, String>,
) -> Result<Script, String> {
    if let Some(token) = sole_token(command).filter(|token| token.kind == TokenKind::Inputs) {
        let text = value(&token)?;
        if text.trim().is_empty() {
            return Err(format!("input `{}` is the command, and it is blank", token.name));
        }
        return Ok(Script { text, env: Vec::new() });
    }
    let mut env = Vec::new();
    let mut shell = Shell { text: command, at: 0, open: Vec::new(), heredoc: None };
    let text = rewrite(command, |token| {
        if token.kind == TokenKind::With {
            return Ok(None);
        }
        let name = format!("PROOFRUN_VALUE_{}", env.len() + 1);
        let reference = match shell.context_of(token) {
            Some(Context::Double | Context::Heredoc { expands: true, .. }) => format!("${{{name}}}"),
            Some(Context::Single) => format!("'\"${name}\"'"),
            Some(Context::Heredoc { expands: false, .. }) => {
                return Err(format!("`{}` is in a quoted here-document, where no value can go", token.name));
            }
            _ => format!("\"${name}\""),
        };
        // Bash evaluates a variable's content in arithmetic, command substitutions included.
        if shell.open.contains(&Context::Arithmetic) {
            return Err(format!("`{}` is inside (( )), where the shell would run its value", token.name));
        }
        let value = value(token)?;
        let before = command[..token.span.start].trim_end_matches([' ', '\t', '"', '\'']);
        let in_text = matches!(shell.open.last(), Some(Context::Heredoc { .. } | Context::Comment))
            || (matches!(shell.open.last(), Some(Context::Single | Context::Double))
                && !command[..token.span.start].ends_with(['"', '\'']));
        let names_program = token.kind != TokenKind::Inputs && !in_text && ends_at_command_start(before);
        if (names_program && !value.is_empty()) || may_run_subscript(command, &value) {
            return Err(format!("`{}` stands where the shell would run its value", token.name));
        }
        if value.len() > MOST_VALUE {
            return Err(format!(
                "`{}` is too long for a command; drop `| inline` to pass its path",
                token.name
            ));
        }
        env.push((name, value));
        Ok(Some(reference))
    })?;
    Ok(Script { text, env })
}

#[derive(Clone, Debug, PartialEq)]
enum Context<'a> {
    Single,
    Double,
    Comment,
    Parens,
    Arithmetic,
    Heredoc { end: &'a str, expands: bool },
}

/// Follows a command's quoting from token to token.
struct Shell<'a> {
    text: &'a str,
    at: usize,
    open: Vec<Context<'a>>,
    /// A here-document that begins on the next line.
    heredoc: Option<Context<'a>>,
}

impl<'a> Shell<'a> {
    fn context_of(&mut self, token: &Token<'_>) -> Option<&Context<'a>> {
        while self.at < token.span.start {
            self.at += self.step();
        }
        self.at = token.span.end;
        self.open.last()
    }

    /// Reads what stands at `self.at`, and gives its length.
    fn step(&mut self) -> usize {
        use Context::{Arithmetic, Comment, Double, Heredoc, Parens, Single};
        let (before, rest) = self.text.as_bytes().split_at(self.at);
        let (length, opens) = match (self.open.last(), rest) {
            (Some(Heredoc { end, .. }), [b'\n', next @ ..])
                if next.split(|byte| *byte == b'\n').next().map(<[u8]>::trim_ascii)
                    == Some(end.as_bytes()) =>
            {
                (1, None)
            }
            (Some(Single), [b'\'', ..]) | (Some(Double), [b'"', ..]) | (Some(Parens), [b')', ..]) => {
                (1, None)
            }
            (Some(Comment), [b'\n', ..]) => (0, None),
            (Some(Arithmetic), [b')', b')', ..]) => (2, None),
            (Some(Single | Comment | Heredoc { expands: false, .. }), _) => return 1,
            (_, [b'\\', ..]) => return 2,
            (_, [b'$', b'(', b'(', ..]) => (3, Some(Arithmetic)),
            (_, [b'$', b'(', ..]) => (2, Some(Parens)),
            (Some(Double | Heredoc { .. }), _) => return 1,
            (_, [b'(', b'(', ..]) => (2, Some(Arithmetic)),
            (_, [b'(', ..]) => (1, Some(Parens)),
            (_, [b'\'', ..]) => (1, Some(Single)),
            (_, [b'"', ..]) => (1, Some(Double)),
            (_, [b'#', ..]) if before.last().is_none_or(u8::is_ascii_whitespace) => (1, Some(Comment)),
            (_, [b'<', b'<', b'<', ..]) => return 3,
            (context, [b'<', b'<', ..]) if context != Some(&Arithmetic) => {
                let after = self.text[self.at + 2..].trim_start_matches(['-', ' ']);
                let word =
                    after.split(|c: char| c.is_whitespace() || ";|&<>)".contains(c)).next().unwrap_or("");
                let end = word.trim_matches(['\'', '"', '\\']);
                self.heredoc = Some(Heredoc { end, expands: end == word });
                return 2;
            }
            (_, [b'\n', ..]) if self.heredoc.is_some() => (0, self.heredoc.take()),
            _ => return 1,
        };
        match opens {
            Some(context) => self.open.push(context),
            None => _ = self.open.pop(),
        }
        length
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const HOSTILE: &str = "a  'b' \"c\" $(echo ran) `echo ran`; * \\";

    fn output(command: &str) -> Result<String, String> {
        let script = script(&command.replace('@', "{{ artifacts.a | inline }}"), |_| Ok(HOSTILE.into()))?;
        let mut sh = std::process::Command::new("/bin/sh");
        let output = sh.args(["-c", &script.text]).env_clear().envs(script.env).output().unwrap();
        Ok(String::from_utf8(output.stdout).unwrap().replace(HOSTILE, "@"))
    }

    #[test]
    fn a_value_arrives_whole_in_every_kind_of_quoting() {
        for (command, wanted) in [
            ("printf '[%s]' @ \"<@>\" '<@>' é@", "[@][<@>][<@>][é@]"),
            ("printf '[%s]' \"$(printf '%s' @ '@')\" \\' @", "[@@]['][@]"),
            ("# it's a comment\nprintf '[%s]' @", "[@]"),
            ("/bin/cat <<END\nit's \"@\"\nEND\nprintf '[%s]' @ $((1<<2))", "it's \"@\"\n[@][4]"),
        ] {
            assert_eq!(output(command).unwrap(), wanted, "{command}");
        }
    }

    #[test]
    fn places_that_cannot_hold_a_value_are_refused() {
        assert!(output("echo $((1 + (@)))").unwrap_err().contains("would run"));
        assert!(output("cat <<'END'\n@\nEND").unwrap_err().contains("here-document"));
    }

    #[test]
    fn only_a_sole_input_is_run_as_given() {
        let given = |command| script(command, |_| Ok("make test".into())).unwrap().text;
        assert_eq!(given("{{ inputs.check }}\n"), "make test");
        assert_eq!(given("{{ inputs.tool }} -x"), "\"$PROOFRUN_VALUE_1\" -x");
    }

    #[test]
    fn a_reply_is_never_a_program_or_a_subscript() {
        let refused = |command: &str, value: &str| {
            script(&command.replace('@', "{{ artifacts.a | inline }}"), |_| Ok(value.into())).is_err()
        };
        for command in ["@", "true && \"@\"", "echo $(@)", "if true; then @; fi", "true\n  @"] {
            assert!(refused(command, "reboot"), "{command}");
        }
        for command in ["[[ \"@\" -lt 7 ]]", "n=@; echo $((n))", "let n=@", "echo ${a[@]}"] {
            assert!(refused(command, "x[$(touch f)]") && !refused(command, "5"), "{command}");
        }
        for command in ["echo @", "echo \"a; @\"", "echo what to do @", "echo \\\n  @"] {
            assert!(!refused(command, "x[$(touch f)]"), "{command}");
        }
    }
}
