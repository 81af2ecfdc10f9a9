//! What a path alone says about a file, and the signs of a surface in text that is not parsed.

use std::sync::LazyLock;

use regex::Regex;

use crate::paths::{ends_with, extension, file_name, folder_of};

const DOCS: &[&str] = &["md", "markdown", "mdx", "rst", "adoc", "pdf"];
const MEDIA: &[&str] = &[
    "png", "jpg", "jpeg", "gif", "webp", "avif", "ico", "icns", "svg", "bmp", "tiff", "mp3", "mp4", "mov",
    "wav", "webm", "ogg", "woff", "woff2", "ttf", "otf", "eot",
];
const LICENCES: &[&str] = &["license", "licence", "copying", "notice", "authors", "readme", "changelog"];
const VCS: &[&str] = &[".gitignore", ".gitattributes", ".gitkeep", ".mailmap", ".git-blame-ignore-revs"];
const TEST_FOLDERS: &[&str] = &["test", "tests", "__tests__", "e2e"];
const FIXTURE_FOLDERS: &[&str] =
    &["fixtures", "__fixtures__", "testdata", "test_data", "__mocks__", "cassettes"];
const VENDOR_FOLDERS: &[&str] =
    &["vendor", "_vendor", "third_party", "third-party", "node_modules", "site-packages"];
const MANIFESTS: &[&str] = &["package.json", "pyproject.toml", "setup.py", "go.mod", "Cargo.toml"];
const HOST_FOLDERS: &[&str] =
    &[".claude", ".claude-plugin", ".codex", ".codex-plugin", ".gemini", ".opencode", ".cursor", ".agents"];
const INSTRUCTIONS: &[&str] = &[
    "AGENTS.md",
    "AGENTS.override.md",
    "CLAUDE.md",
    "CLAUDE.local.md",
    "GEMINI.md",
    "SKILL.md",
    ".cursorrules",
    ".github/copilot-instructions.md",
];
const INSTRUCTION_FOLDERS: &[&str] = &[
    ".github/instructions/",
    ".github/prompts/",
    ".github/agents/",
    ".github/skills/",
    ".github/chatmodes/",
];
const OTHER_LANGUAGES: &[&str] = &[
    "java", "kt", "kts", "scala", "groovy", "clj", "cs", "fs", "vb", "rb", "php", "swift", "dart", "ex",
    "exs", "erl", "hs", "ml", "lua", "pl", "r", "jl", "c", "h", "cc", "cpp", "hpp", "m", "zig", "ps1", "vue",
    "svelte", "ipynb",
];

pub fn pattern(source: &str) -> Regex {
    #[expect(clippy::expect_used, reason = "the patterns are constants, and tests use each")]
    Regex::new(&format!("(?m-u){source}")).expect("a valid pattern")
}

/// A tool being defined or registered, in any language.
static REGISTRATION: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"[iI]nputSchema|input_schema|(readOnly|destructive)Hint|[rR]egisterTool\b|register_tool\b|[aA]ddTools?\(|",
        r"add_tool\(|\.tool\(|@\w+\.tool\b|@(Mcp)?Tool\b|\[(Mcp\w*Tool|KernelFunction|tool\b)|McpSchema\.Tool|",
        r"(MCP|Mcp|RubyLLM)::Tool|define_tool|ToolSpecification|ListToolsRequest|function_tool|",
        r#"["']?type["']?\s*:\s*["']function["']"#,
    ))
});

/// The import of an SDK for tools or agents.
static FRAMEWORK: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"[mM]odel[cC]ontext[pP]rotocol|[fF]ast[mM][cC][pP]|\b(from|import) (mcp|MCP|agents)\b|mcp-go|mcp-framework|",
        r"\brmcp\b|rust_mcp_sdk|\brig::|google[-./]adk|openai[-/]agents|langchain|langgraph|crewai|smolagents|",
        r#"pydantic[-_]ai|llama[-_]index|claude[-_]agent[-_]sdk|@mastra/|from ["']ai["']|tools/list|mcp-handler|"#,
        r#"from ["'][@\w/-]*mcp"#,
    ))
});

static SCHEMA: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r#"\b(inputSchema|input_schema|readOnlyHint|destructiveHint)["']?\s*[:=]|\btype["']?\s*:\s*["']?function\b|"#,
        r#""(tools|functions)"\s*:\s*\[\s*\{|"parameters"\s*:\s*\{\s*"(type|properties)""#,
    ))
});

static OPENAPI: LazyLock<Regex> = LazyLock::new(|| pattern(r#"\b(openapi|swagger)["']?\s*:\s*["']?[23]\."#));
static TOOL_WORD: LazyLock<Regex> = LazyLock::new(|| pattern("(?i)tool|mcp"));

/// Whether source code that can be parsed is worth evaluating.
pub fn source_shows_signs(text: &str) -> bool {
    REGISTRATION.is_match(text) || FRAMEWORK.is_match(text)
}

/// Whether a file of any other form may define a tool.
pub fn shows_signs(path: &str, text: &str) -> bool {
    REGISTRATION.is_match(text)
        || (is_other_language(path) && FRAMEWORK.is_match(text) && mentions_tools(text))
}

pub fn shows_schema(text: &str) -> bool {
    SCHEMA.is_match(text)
}

pub fn shows_openapi(text: &str) -> bool {
    OPENAPI.is_match(text)
}

pub fn mentions_tools(text: &str) -> bool {
    TOOL_WORD.is_match(text)
}

/// Whether a module's name, or a manifest, names an SDK for tools or agents.
pub fn is_framework(text: &str) -> bool {
    matches!(text, "mcp" | "agents" | "google") || FRAMEWORK.is_match(text)
}

fn in_folder(path: &str, names: &[&str]) -> bool {
    folder_of(path).split('/').any(|folder| names.iter().any(|name| name.eq_ignore_ascii_case(folder)))
}

/// The rule that clears a file by its name. Its content may still turn out to be a tool schema.
pub fn cleared_by_name(path: &str) -> Option<&'static str> {
    let (name, extension) = (file_name(path).to_ascii_lowercase(), extension(path));
    let is_plain = matches!(extension.as_str(), "" | "txt");
    match extension.as_str() {
        extension if DOCS.contains(&extension) => Some("docs"),
        extension if MEDIA.contains(&extension) => Some("media"),
        _ if is_plain && (in_folder(path, &["docs", "doc"]) || name == "metadata") => Some("docs"),
        _ if is_plain && LICENCES.iter().any(|start| name.starts_with(start)) => Some("licence"),
        _ if VCS.contains(&name.as_str()) => Some("vcs-metadata"),
        _ if [".d.ts", ".d.mts", ".d.cts", ".pyi", "js.map", "ts.map"]
            .iter()
            .any(|end| name.ends_with(end)) =>
        {
            Some("declarations")
        }
        _ => None,
    }
}

pub fn is_media(path: &str) -> bool {
    cleared_by_name(path) == Some("media")
}

pub fn is_test(path: &str) -> bool {
    let name = file_name(path);
    let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
    in_folder(path, TEST_FOLDERS)
        || is_fixture(path)
        || (name.ends_with(".py") && (stem.starts_with("test_") || stem == "conftest"))
        || ["_test", ".test", ".spec"].iter().any(|end| stem.ends_with(end))
}

/// Test input. A snapshot is not: it records what the product really offers.
pub fn is_fixture(path: &str) -> bool {
    let lower = path.to_ascii_lowercase();
    in_folder(path, FIXTURE_FOLDERS) && !lower.contains("snap") && !lower.contains("golden")
}

pub fn is_vendored(path: &str) -> bool {
    in_folder(path, VENDOR_FOLDERS)
}

pub fn is_other_language(path: &str) -> bool {
    OTHER_LANGUAGES.contains(&extension(path).as_str())
}

pub fn manifests(folder: &str) -> impl Iterator<Item = String> {
    MANIFESTS
        .iter()
        .map(move |name| if folder.is_empty() { (*name).to_owned() } else { format!("{folder}/{name}") })
}

pub fn is_manifest(path: &str) -> bool {
    MANIFESTS.contains(&file_name(path))
}

/// What makes a file one that steers an agent or the check itself, if it is one.
pub fn trust_root(path: &str) -> Option<&'static str> {
    let is_one_of = |names: &[&str]| names.iter().any(|name| ends_with(path, name));
    if is_one_of(&["proofrun.toml", "shipgate.yaml"]) {
        Some("a policy file")
    } else if is_one_of(&["CODEOWNERS"]) {
        Some("the list of required reviewers")
    } else if is_one_of(INSTRUCTIONS) || INSTRUCTION_FOLDERS.iter().any(|folder| path.contains(folder)) {
        Some("instructions that agents follow")
    } else if in_folder(path, HOST_FOLDERS) || is_one_of(HOST_FOLDERS) {
        Some("loaded by an agent's host")
    } else {
        None
    }
}

pub fn is_workflow(path: &str) -> bool {
    ends_with(folder_of(path), ".github/workflows") && matches!(extension(path).as_str(), "yml" | "yaml")
}
