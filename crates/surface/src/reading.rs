//! One file by itself: what it is, and the tools that it states outright.

use proofrun_receipt::{How, Reason};
use proofrun_syntax::Language;

use crate::snapshot::{EntryKind, Snapshot};
use crate::tool::Tool;
use crate::{classify, data, openapi, schema};

/// Something that shows signs of a surface and could not be read.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Unread {
    pub path: String,
    pub line: Option<u32>,
    pub reason: Reason,
    pub detail: String,
}

impl Unread {
    pub fn new(path: &str, line: Option<u32>, reason: Reason, detail: impl Into<String>) -> Self {
        Self { path: path.to_owned(), line, reason, detail: detail.into() }
    }

    pub fn source_ref(&self) -> String {
        self.line.map_or_else(|| self.path.clone(), |line| format!("{}:{line}", self.path))
    }
}

/// The ledger entry that a file earns.
#[derive(Clone, Debug, PartialEq)]
pub enum Account {
    Analysed(How, Option<&'static str>),
    Gap(Unread),
}

pub struct Reading {
    pub account: Account,
    pub tools: Vec<Tool>,
}

impl From<Account> for Reading {
    fn from(account: Account) -> Self {
        Self { account, tools: Vec::new() }
    }
}

const PARSED: Account = Account::Analysed(How::Parsed, None);
const SCREENED: Account = Account::Analysed(How::Screened, None);

/// Reads a file that is no host configuration. `is_used` says that the policy or production code
/// names it, which makes a test count and an OpenAPI document a surface.
pub fn read(snapshot: &Snapshot, path: &str, is_used: &dyn Fn() -> bool) -> Reading {
    let gap = |reason, detail: &str| Account::Gap(Unread::new(path, None, reason, detail));
    let cleared = |rule| Account::Analysed(How::Cleared, Some(rule));
    let is_code = Language::of(path).is_some() || classify::is_other_language(path);
    let by_name = classify::cleared_by_name(path);
    let kind = snapshot.entry(path).map(|entry| entry.kind);
    if kind == Some(EntryKind::Skipped) {
        return cleared("dependencies-and-caches").into();
    }
    if (classify::is_fixture(path) || (is_code && classify::is_test(path))) && !is_used() {
        return cleared("tests").into();
    }
    let text = match (snapshot.text(path), by_name) {
        (Ok(text), _) => text,
        (Err(_), Some(rule)) if kind != Some(EntryKind::Submodule) => return cleared(rule).into(),
        (Err(_), _) if classify::is_test(path) && !is_used() => return cleared("tests").into(),
        (Err(unreadable), _) => return gap(unreadable.reason, &unreadable.detail).into(),
    };
    if let Some(rule) = by_name {
        // A schema is one under any name, but prose that quotes a schema is not.
        let is_whole = classify::shows_schema(&text) && !is_code && !classify::is_media(path);
        let reading = (is_whole && data::looks_like_json(&text)).then(|| document(path, &text, is_used));
        return reading
            .filter(|reading| reading.account != PARSED || !reading.tools.is_empty())
            .unwrap_or(cleared(rule).into());
    }
    match Language::of(path) {
        Some(_) if classify::is_vendored(path) => match classify::shows_signs(path, &text) {
            true => gap(Reason::Opaque, "it is vendored code that shows signs of tools").into(),
            false => SCREENED.into(),
        },
        Some(_) => source(snapshot, path, &text).into(),
        None if is_code && classify::shows_signs(path, &text) => {
            gap(Reason::UnsupportedLanguage, "it shows signs of tools, in a language that is not read").into()
        }
        None if is_code => SCREENED.into(),
        None if data::is_data(path, &text) => document(path, &text, is_used),
        None if classify::shows_schema(&text) || classify::shows_openapi(&text) => {
            let reading = document(path, &text, is_used);
            // Nearly any text is valid YAML, so finding nothing in it proves nothing.
            match reading.account == PARSED && reading.tools.is_empty() {
                true => gap(Reason::Unparsed, "it shows signs of a tool schema, in a form that is not read")
                    .into(),
                false => reading,
            }
        }
        None if classify::shows_signs(path, &text) => {
            gap(Reason::UnsupportedLanguage, "it shows signs of tools, in a form that is not read").into()
        }
        None if classify::is_test(path) => cleared("tests").into(),
        None => SCREENED.into(),
    }
}

fn source(snapshot: &Snapshot, path: &str, text: &str) -> Account {
    match damage(snapshot, path, text) {
        Some(unread) => Account::Gap(unread),
        None if snapshot.module(path).is_some_and(|module| module.damaged.is_empty()) => PARSED,
        None => SCREENED,
    }
}

/// A syntax error that could hide a tool. The grammars reject some valid code, so an error
/// condemns only a statement that has to do with tools.
pub fn damage(snapshot: &Snapshot, path: &str, text: &str) -> Option<Unread> {
    let module = snapshot.module(path).filter(|module| !module.damaged.is_empty())?;
    let matters =
        |statement: &str| classify::mentions_tools(statement) || classify::shows_signs(path, statement);
    let found = module.damaged.iter().find(|damage| damage.too_deep || matters(&damage.statement))?;
    let (reason, detail) = match found.too_deep {
        true => (Reason::TooLarge, "its syntax nests deeper than the limit"),
        false => (Reason::Unparsed, "it has a syntax error among its tools"),
    };
    classify::source_shows_signs(text).then(|| Unread::new(path, Some(found.line), reason, detail))
}

fn document(path: &str, text: &str, is_used: &dyn Fn() -> bool) -> Reading {
    let document = match data::parse(path, text) {
        Ok(document) => document,
        Err(error)
            if error.over_limit
                || classify::shows_schema(text)
                || (classify::shows_openapi(text) && is_used()) =>
        {
            return Account::Gap(Unread::new(path, Some(error.line), error.reason(), error.detail())).into();
        }
        Err(_) => return SCREENED.into(),
    };
    let found = match openapi::is_document(&document) {
        true if !is_used() => {
            return Account::Analysed(How::Parsed, Some("an API that no agent is given")).into();
        }
        true => openapi::read(path, text, &document),
        false => schema::read(path, text, &document),
    };
    let is_wildcard = document["tools"] == "*" || (document["wildcard"] == true && is_used());
    let detail = match found.nameless {
        0 if is_wildcard => "it stands for any tools at all".to_owned(),
        0 => return Reading { account: PARSED, tools: found.tools },
        count => format!("it lists {} with no name that can be read", proofrun_receipt::count(count, "tool")),
    };
    Reading {
        account: Account::Gap(Unread::new(path, None, Reason::UnresolvedName, detail)),
        tools: found.tools,
    }
}
