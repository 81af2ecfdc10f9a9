//! The named rules that clear a changed file: no command is expected to check it.

use crate::paths::{matches, name};

const RULES: &[(&str, &str)] = &[
    ("docs", "*.md *.markdown *.mdx *.rst *.adoc *.asciidoc *.pdf CITATION.cff"),
    ("bytecode", "__pycache__/*.pyc"),
    ("images", "*.png *.jpg *.jpeg *.gif *.svg *.ico *.webp *.avif *.bmp"),
    (
        "vcs-metadata",
        ".gitignore .gitattributes .gitkeep .keep .mailmap .git-blame-ignore-revs .hgignore .editorconfig \
         CODEOWNERS .github/FUNDING.yml .github/ISSUE_TEMPLATE/*",
    ),
];

/// Names that make a file prose only when it is plain text: `license.py` is code.
const PLAIN_TEXT: &[(&str, &str)] = &[
    ("licences", "LICENSE* LICENCE* COPYING* NOTICE* UNLICENSE* PATENTS* LICENSES/"),
    ("docs", "README* CHANGELOG* CHANGES* HISTORY* NEWS* AUTHORS* CONTRIBUTORS* CONTRIBUTING* TODO* NOTES*"),
    ("docs", "docs/*.txt doc/*.txt"),
];

/// The name of the rule that clears `path`, if one does.
pub fn cleared_by(path: &str) -> Option<&'static str> {
    let name = name(path);
    let capitals = !name.contains('.') && !name.contains(|c: char| c.is_lowercase());
    let plain = capitals
        || matches("*.txt *.MIT *.BSD *.APACHE *.LESSER *-2.0", name) && !matches("*requirements*", name);
    let rules = PLAIN_TEXT.iter().filter(|_| plain).chain(RULES);
    rules.into_iter().find(|(_, patterns)| matches(patterns, path)).map(|(rule, _)| *rule)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn prose_is_cleared_and_code_with_a_like_name_is_not() {
        for (path, rule) in [("a/Guide.MD", "docs"), ("LICENSE-MIT", "licences"), ("NEWS.txt", "docs")] {
            assert_eq!(cleared_by(path), Some(rule), "{path}");
        }
        for path in ["license.py", "bin/history", "docs/conf.py", "docs/requirements.txt", "CMakeLists.txt"] {
            assert_eq!(cleared_by(path), None, "{path}");
        }
    }
}
