//! Rust, with `cargo test` or nextest.

mod checkers;
mod form;
mod imports;
pub mod layout;
mod libtest;
mod nextest;
mod planting;
mod syntax;
mod tooling;

use crate::language::Language;

pub static LANGUAGE: Language = Language {
    name: "rust",
    layout: &layout::LAYOUT,
    grammar: |_| tree_sitter_rust::LANGUAGE.into(),
    imports: &imports::IMPORTS,
    syntax: &syntax::SYNTAX,
    planting: &planting::PLANTING,
    tooling: &tooling::TOOLING,
    checkers: &checkers::CHECKERS,
    dialect: Some(&form::DIALECT),
};
