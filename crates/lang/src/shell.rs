//! The commands of a shell script, read without running it.

use tree_sitter::{Node, Parser};

/// One simple command.
#[derive(Debug, PartialEq)]
pub struct Command {
    /// Without quotes, assignments and redirections. Expansions stay as they were written.
    pub words: Vec<String>,
    /// Its output goes to a variable, a file or another command.
    pub captured: bool,
    /// Its failure does not fail the script: it stands before `||` and no `exit`, after `set +e`,
    /// or in the background.
    pub ignored: bool,
}

/// Every simple command of `script` in order, those in functions and substitutions included. The
/// grammar recovers from errors, so a recipe in a dialect of shell still gives most of its own.
pub fn commands(script: &str) -> Vec<Command> {
    let script = script.replace("\r\n", "\n");
    let mut parser = Parser::new();
    parser.set_language(&tree_sitter_bash::LANGUAGE.into()).expect("the grammar fits the library");
    let tree = parser.parse(&script, None).expect("a parser with a language and no time limit gives a tree");
    let text = |node: Node| &script[node.byte_range()];
    let (mut found, mut lenient) = (Vec::new(), false);
    let mut waiting = vec![(tree.root_node(), false, false)];
    while let Some((node, captured, ignored)) = waiting.pop() {
        let children: Vec<_> = node.children(&mut node.walk()).collect();
        if node.kind() == "command" {
            let parts = children
                .iter()
                .filter(|part| part.kind() != "variable_assignment" && !part.kind().ends_with("redirect"));
            let word = |part: &Node| match shlex::split(text(*part)).as_deref() {
                Some([word]) => word.clone(),
                Some(_) | None => text(*part).to_owned(),
            };
            let words: Vec<_> = parts.map(word).collect();
            if let [set, flags, ..] = &words[..]
                && set == "set"
                && flags.contains('e')
            {
                lenient = flags.starts_with('+');
            }
            found.push(Command { words, captured, ignored: ignored || lenient });
        }
        for (index, child) in children.iter().enumerate().rev() {
            let after = &children[index + 1..];
            let captures = match node.kind() {
                "command_substitution" | "process_substitution" => true,
                "pipeline" => !after.is_empty(),
                "redirected_statement" => after.iter().any(|to| text(*to).starts_with(['>', '1'])),
                _ => false,
            };
            let ignores = match after {
                [or, instead, ..] if or.kind() == "||" => !fails(text(*instead)),
                [next, ..] => next.kind() == "&",
                [] => false,
            };
            waiting.push((*child, captured || captures, ignored || ignores));
        }
    }
    found
}

/// Whether what follows `||` passes the failure on, or keeps it for later.
fn fails(instead: &str) -> bool {
    ["exit", "return", "false", "die", "fail", "$?", "=1"].iter().any(|sign| instead.contains(sign))
        && !instead.contains("exit 0")
        && !instead.starts_with("echo ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_lose_their_quotes_and_commands_keep_their_order() {
        let words: Vec<_> = commands("A=1 pytest -k 'a && b' \\\r\n -q # c\r\nif x; then y \"$(z)\"; fi")
            .into_iter()
            .map(|command| command.words.join(","))
            .collect();
        assert_eq!(words, ["pytest,-k,a && b,-q", "x", "y,$(z)", "z"]);
    }

    #[test]
    fn it_tells_whose_output_is_captured_and_whose_status_is_ignored() {
        let marked = |script, mark: fn(&Command) -> bool| -> String {
            commands(script).iter().filter(|it| mark(it)).map(|it| it.words[0].as_str()).collect()
        };
        assert_eq!(marked("a | b; c > f; d 2> f; e $(g)", |it| it.captured), "acg");
        assert_eq!(marked("a && b || true; c || exit 1; d & e; set +e; f", |it| it.ignored), "abdsetf");
    }
}
