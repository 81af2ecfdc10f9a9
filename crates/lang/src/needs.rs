//! What a language's tools need of the machine, which is all that a sandbox gives them.

use crate::code::pattern;
use crate::paths::Patterns;

/// Places are separated by spaces, and are written as a shell would read them: `${CARGO_HOME:-~/.cargo}/bin`.
pub struct Needs {
    /// The variables that the tools read. One that holds a credential is not passed all the same.
    pub variables: Patterns,
    /// What they read, besides the programs on `PATH`.
    pub toolchains: &'static str,
    /// Folders that hold logins too. Only the parts that are named here are shown.
    pub homes: &'static str,
    /// Files of settings, which are shown less their credentials.
    pub settings: &'static str,
    /// Folders that they write. The sandbox has its own in their place.
    pub caches: &'static str,
    /// The files by which they take turns at a cache.
    pub locks: &'static str,
    /// The downloads in those caches, which the sandbox's own start with so that they work offline.
    pub downloads: &'static str,
    /// The project's packages, where they are installed outside its tree. Only a prepare command writes there.
    pub installed: &'static str,
    /// Variables to set, unless the person has. A value may name a place.
    pub sets: &'static [(When, &'static str, &'static str)],
}

#[derive(Clone, Copy, PartialEq)]
pub enum When {
    Offline,
    /// The project has a build marker of this name.
    With(&'static str),
}

impl Needs {
    #[expect(clippy::declare_interior_mutable_const, reason = "each table gets patterns of its own")]
    pub const NONE: Self = Self {
        variables: Patterns::new(""),
        toolchains: "",
        homes: "",
        settings: "",
        caches: "",
        locks: "",
        downloads: "",
        installed: "",
        sets: &[],
    };
}

/// The absolute paths that `places` stand for. A variable may hold several, as `PATH` does.
pub fn expand<'a>(places: &str, variable: impl Fn(&str) -> Option<&'a str>) -> Vec<String> {
    let (innermost, mut paths) = (pattern!(r"\$\{(\w+)(?::-([^{}]*))?\}"), Vec::new());
    for place in places.split_whitespace() {
        let mut place = pattern!(r"\$(\w+)").replace_all(place, "$${$1}").replace('~', "${HOME}");
        // Three deep is enough, and a bound keeps a value that looks like a place from being read for ever.
        for _ in 0..3 {
            let value = |found: &regex::Captures| {
                variable(&found[1]).or(found.get(2).map(|it| it.as_str())).unwrap_or("unset").to_owned()
            };
            place = innermost.replace_all(&place, value).into_owned();
        }
        paths.extend(place.split(':').filter(|path| path.starts_with('/')).map(String::from));
    }
    paths
}

/// Whether a variable or a setting of this name is likely to hold a credential.
pub fn names_a_credential(name: &str) -> bool {
    pattern!(
        r"(?i)token|secret|pass(?:w|phrase|$)|otp$|credential|key|auth(?:[^o]|oriz|$)|header|gpgsign|helper"
    )
    .is_match(name)
}

/// `text` less the user and password of each address in it.
pub fn without_logins(text: &str) -> String {
    pattern!(r"://(?:[^/\s]*|[^/\s:]*:\d*[^\s\d/]\S*)@").replace_all(text, "://").into_owned()
}

/// A file of settings, less each that holds a credential.
pub fn without_credentials(settings: &str) -> String {
    let is_secret = |line: &&str| {
        let mut names = pattern!(r#"([\w.-]+)["']?\s*(?:=|:\s)"#).captures_iter(line);
        names.any(|found| names_a_credential(&found[1]))
            || line.trim_start().starts_with(['#', ';'])
            || !proofrun_receipt::credentials::credentials(line).is_empty()
    };
    let settings = without_logins(settings.trim_start_matches('\u{feff}'));
    // A value in triple quotes or in brackets may go on over several lines.
    let entries = pattern!(r#"(?:(?s:""".*?"""|'''.*?'''|=\s*\[\s*\n.*?\])|[^\r\n])+"#).find_iter(&settings);
    entries.map(|it| it.as_str()).filter(|entry| !is_secret(entry)).flat_map(|entry| [entry, "\n"]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn places_follow_their_variables() {
        let variable = |name: &str| match name {
            "HOME" => Some("/h"),
            "LIBS" => Some("/a:b:/c"),
            "DATA" => Some("/d"),
            _ => None,
        };
        let places = "~/.x ${LIBS} ${NONE}/bin ${NONE:-${DATA:-~/.local}/y}/z ${NONE:-${NEITHER:-~/go}/pkg}";
        assert_eq!(expand(places, variable), ["/h/.x", "/a", "/c", "/d/y/z", "/h/go/pkg"]);
    }

    #[test]
    fn settings_keep_their_mirrors_and_lose_their_logins() {
        let settings = "\u{feff}registry=https://me:p@ss@mirror.test/npm\r\n//mirror.test/:_authToken=abc\r\n\
            _auth = abc\n# old: abc\n[registries]\nown = { index = \"x\", token = \"abc\" }\nnpmAuthIdent: abc\n\
            smtpPass = abc\ntoken = \"\"\"\nabc\n\"\"\"\na=https://me:p/ss@x.test\nb=http://x.test:80/@scope\ninit-author-name=Me\n";
        assert_eq!(
            without_credentials(settings),
            "registry=https://mirror.test/npm\n[registries]\na=https://x.test\nb=http://x.test:80/@scope\ninit-author-name=Me\n"
        );
    }
}
