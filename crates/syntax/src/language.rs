//! Which grammar reads a file.

use tree_sitter::{Parser, Tree};

/// A language that proofrun parses.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Language {
    Python,
    /// JavaScript, JSX and TSX, which share one grammar.
    JavaScript,
    TypeScript,
    Go,
    Rust,
}

impl Language {
    /// The language of a path, by its extension in any letter case.
    pub fn of(path: &str) -> Option<Self> {
        let (_, extension) = path.rsplit_once('.')?;
        match extension.to_ascii_lowercase().as_str() {
            "py" | "pyi" | "pyw" => Some(Self::Python),
            "js" | "mjs" | "cjs" | "jsx" | "tsx" => Some(Self::JavaScript),
            "ts" | "mts" | "cts" => Some(Self::TypeScript),
            "go" => Some(Self::Go),
            "rs" => Some(Self::Rust),
            _ => None,
        }
    }

    /// The syntax tree of `text`. It may hold error nodes even for valid code, so an error
    /// condemns only the part of the file that it covers.
    pub fn parse(self, text: &str) -> Option<Tree> {
        let grammar = match self {
            Self::Python => tree_sitter_python::LANGUAGE,
            Self::JavaScript => tree_sitter_typescript::LANGUAGE_TSX,
            Self::TypeScript => tree_sitter_typescript::LANGUAGE_TYPESCRIPT,
            Self::Go => tree_sitter_go::LANGUAGE,
            Self::Rust => tree_sitter_rust::LANGUAGE,
        };
        let mut parser = Parser::new();
        parser.set_language(&grammar.into()).ok()?;
        parser.parse(text, None)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_grammar_loads_and_parses_its_language() {
        for (path, text) in [
            ("a.PY", "def f(): pass\n"),
            ("a.jsx", "const a = <b/>;"),
            ("a.ts", "const a = <number>b;"),
            ("a.go", "package a\n"),
            ("a.rs", "fn f() {}"),
        ] {
            let tree = Language::of(path).unwrap().parse(text).unwrap();
            assert!(!tree.root_node().has_error(), "{path}");
        }
        assert_eq!(Language::of("Makefile"), None);
    }
}
