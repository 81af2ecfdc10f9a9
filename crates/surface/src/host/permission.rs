//! Whether one permission rule contains another. When in doubt the answer is no, which asks for review.

use proofrun_lang::code::among;
use proofrun_lang::toolings;

use crate::grant::Host;

/// Longer patterns are only compared for equality.
const MAX_PATTERN: usize = 512;

/// Tools whose argument is a path pattern, in which `*` stays within one folder.
const PATH_TOOLS: &[&str] = &["Read", "Edit", "Write", "edits"];

/// Tools whose argument is the start of a command.
const PREFIX_TOOLS: &[&str] = &["Shell", "run_shell_command", "ShellTool", "terminal"];

/// Programs that run whatever they are given, besides those that a language lists.
const LAUNCHERS: &str = "pwsh eval xargs sudo git bunx uvx docker pipx";

/// The tool and its argument; a bare tool has the argument `*`.
fn split(rule: &str) -> (&str, String) {
    let (tool, argument) =
        rule.trim().strip_suffix(')').and_then(|rest| rest.split_once('(')).unwrap_or((rule.trim(), "*"));
    let is_prefix = PREFIX_TOOLS.contains(&tool) && !argument.ends_with('*') && !argument.starts_with('/');
    match argument.strip_suffix(":*").or(is_prefix.then_some(argument)) {
        Some(start) if !matches!(tool, "WebFetch") => (tool, format!("{start} *")),
        _ if PATH_TOOLS.contains(&tool) => (tool, argument.trim_start_matches("./").to_owned()),
        _ => (tool, argument.to_owned()),
    }
}

pub fn covers(host: Host, wide: &str, narrow: &str) -> bool {
    let ((wide_tool, wide), (tool, narrow)) = (split(wide), split(narrow));
    let is_server = wide_tool.starts_with("mcp__") && wide_tool.matches("__").count() == 1;
    let names_tool =
        contains(wide_tool, tool, false) || (is_server && tool.starts_with(&format!("{wide_tool}__")));
    if !names_tool || wide == "*" || wide == narrow {
        return names_tool;
    }
    let is_path = host != Host::Opencode && PATH_TOOLS.contains(&tool);
    // These reach outside the folder that a relative pattern is about.
    let escapes = |path: &str| path == "*" || path.contains("..") || path.starts_with(['/', '~']);
    if is_path && (narrow.contains("..") || (escapes(&narrow) && wide.starts_with('*'))) {
        return false;
    }
    // `git *` also allows `git` alone.
    contains(&wide, &narrow, is_path)
        || wide.strip_suffix(" *").is_some_and(|bare| contains(bare, &narrow, is_path))
}

/// Whether some call could match both rules, judging by their literal starts.
pub fn may_overlap(one: &str, other: &str) -> bool {
    let start = |rule: &'_ str| rule.split(['*', '?']).next().unwrap_or_default().to_owned();
    let (one, other) = (start(one), start(other));
    one.starts_with(&other) || other.starts_with(&one)
}

/// Claude Code consults path rules only under `Read` and `Edit`.
pub fn is_ignored(host: Host, rule: &str) -> bool {
    let (tool, argument) = split(rule);
    host == Host::ClaudeCode
        && argument != "*"
        && matches!(tool, "Write" | "MultiEdit" | "NotebookEdit" | "Glob")
}

/// Whether a shell rule amounts to running any command.
pub fn runs_anything(rule: &str) -> bool {
    let (tool, argument) = split(rule);
    let program = argument
        .strip_suffix('*')
        .map(|start| start.trim_end().trim_end_matches(" -c").trim_end_matches(" -e"));
    let is_shell = tool.eq_ignore_ascii_case("bash") || PREFIX_TOOLS.contains(&tool);
    let launches = |word: &str| {
        among(LAUNCHERS, word) || (!word.contains('/') && toolings().any(|it| it.launchers.matches(word)))
    };
    let is_open = |program: &str| {
        program.ends_with(" dlx") || program.ends_with(" exec") || program.split_whitespace().all(launches)
    };
    is_shell && program.is_some_and(is_open)
}

/// Whether everything that the pattern `narrow` matches, `wide` matches too.
fn contains(wide: &str, narrow: &str, is_path: bool) -> bool {
    if !wide.contains('*') || wide.len().max(narrow.len()) > MAX_PATTERN {
        return wide == narrow;
    }
    // One character for `**`, so that a single star cannot match it by halves.
    const DEEP: char = '\0';
    let tokens = |pattern: &str| pattern.replace("**", "\0").chars().collect::<Vec<_>>();
    let (wide, narrow) = (tokens(wide), tokens(narrow));
    let mut reached: Vec<_> = (0..=narrow.len()).map(|length| length == 0).collect();
    for token in wide {
        let before = reached.clone();
        let is_star = token == '*' || token == DEEP;
        reached[0] = before[0] && is_star;
        for (at, &next) in narrow.iter().enumerate() {
            let may_take = token == DEEP || !is_path || (next != '/' && next != DEEP);
            reached[at + 1] = if is_star {
                before[at + 1] || (reached[at] && may_take)
            } else {
                before[at] && token == next
            };
        }
    }
    reached[narrow.len()]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_wildcard_after_a_launcher_runs_anything() {
        for rule in ["Bash", "Bash(python3 -c *)", "Bash(uv run:*)", "Bash(pnpm dlx *)", "Bash(git *)"] {
            assert!(runs_anything(rule), "{rule}");
        }
        for rule in ["Bash(git log *)", "Bash(npm run *)", "Bash(./bin/run *)", "Bash(node)", "Read(*)"] {
            assert!(!runs_anything(rule), "{rule}");
        }
    }

    #[test]
    fn containment() {
        for (wide, narrow, expected) in [
            ("Bash", "Bash(rm -rf /)", true),
            ("Bash(*)", "Bash", true),
            ("Bash(git *)", "Bash(git status)", true),
            ("Bash(git:*)", "Bash(git log *)", true),
            ("Bash(git *)", "Bash(git)", true),
            ("Bash(git *)", "Bash(git*)", false),
            ("Bash(git log *)", "Bash(git *)", false),
            ("Bash(git * main)", "Bash(git push *)", false),
            ("Edit(src/**)", "Edit(./src/a/*.rs)", true),
            ("Edit(src/*)", "Edit(src/**)", false),
            ("Edit(src/**)", "Edit(src/../.env)", false),
            ("Read(**)", "Read(~/.ssh/id)", false),
            ("Edit(secret/**)", "Write(secret/**)", false),
            ("mcp__db", "mcp__db__drop", true),
            ("mcp__db", "mcp__db2__drop", false),
            ("mcp__db__*", "mcp__db__drop", true),
            ("run_shell_command(git)", "run_shell_command(git status)", true),
        ] {
            assert_eq!(covers(Host::ClaudeCode, wide, narrow), expected, "{wide} over {narrow}");
        }
    }
}
