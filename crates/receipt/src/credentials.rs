//! Credentials in known forms: finding them in a text, and keeping them out of one.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::LazyLock;

use regex::bytes::Regex;

pub const PRIVATE_KEY: &str = "a private key";

/// What each form is, and its pattern, whose one group is the secret part.
const FORMS: &[(&str, &str)] = &[
    ("an AWS access key", r"A[KS]IA([A-Z0-9]{16})"),
    (
        "an AWS secret key",
        r"(?:secret_access_key|SECRET_ACCESS_KEY|[sS]ecretAccessKey)\W{1,6}([A-Za-z0-9/+]{40})",
    ),
    ("a GitHub token", r"(?:gh[pousr]|github_pat)_(\w{36,})"),
    ("a GitLab token", r"glpat-([\w-]{20,})"),
    ("a Slack token", r"xox[abprs]-(\d{8,}-[\w-]{16,})"),
    ("a Slack webhook", r"hooks\.slack\.com/services/T\w+/B\w+/(\w{20,})"),
    ("a Stripe key", r"[sr]k_live_(\w{20,})"),
    ("a Google API key", r"AIza([\w-]{35})"),
    ("a model provider's key", r"sk-(?:(?:ant|proj|svcacct|or)-[\w-]{4})?([A-Za-z0-9]{32,}|[\w-]{60,})"),
    ("a registry's token", r"(?:npm_|hf_|pypi-AgE|dckr_pat_)([A-Za-z0-9]{27}[\w-]*)"),
    ("a SendGrid key", r"SG\.([\w-]{22}\.[\w-]{43})"),
    ("a password in a URL", r"://[\w.-]+:([\w%+!~.-]{12,})@[\w-]+\.[\w.-]+"),
    (
        PRIVATE_KEY,
        r#"PRIVATE KEY(?: BLOCK)?-----(?:[\s"'+,]|\\[rn])+([A-Za-z0-9+/]{40}(?:[\w+/=\s]|\\[rn])*)"#,
    ),
];

static PATTERN: LazyLock<Regex> = LazyLock::new(|| {
    let all = Vec::from_iter(FORMS.iter().map(|(_, pattern)| *pattern)).join("|");
    Regex::new(&format!("(?-u){all}")).expect("the forms are valid patterns")
});

/// Text of which each form holds one. Most texts have none, and never pay for the pattern.
const SIGNS: &str = "AKIA ASIA ccess_key CCESS_KEY AccessKey ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- xox \
                     hooks.slack k_live_ AIza sk- npm_ hf_ pypi- dckr_ SG. PRIVATE";

/// Words that people put into a key that is none, in lower case.
const MADE_UP: &str = "example sample dummy fake test mock placeholder redacted secret passw token your change \
                       invalid xxxx 00000 12345 abcde";

pub struct Credential {
    pub kind: &'static str,
    /// Where its secret part is.
    pub range: Range<usize>,
    /// It is not part of a longer word. One that is, as after an escape, is only masked.
    is_whole: bool,
}

/// Every credential of `text` that does not look made up.
pub fn credentials(text: &str) -> Vec<Credential> {
    Vec::from_iter(candidates(text).into_iter().filter(|it| it.is_whole))
}

fn candidates(text: &str) -> Vec<Credential> {
    let has_login = || {
        text.split("://")
            .skip(1)
            .any(|rest| rest.bytes().take_while(|c| !b"/ \n".contains(c)).any(|c| c == b'@'))
    };
    if !SIGNS.split_ascii_whitespace().any(|sign| text.contains(sign)) && !has_login() {
        return Vec::new();
    }
    let found = PATTERN.captures_iter(text.as_bytes()).filter_map(|found| {
        let ((kind, _), secret) =
            FORMS.iter().zip(found.iter().skip(1)).find_map(|(form, it)| Some((form, it?)))?;
        // A long key holds any short word by chance, so only its start is read.
        let start = &text[secret.start()..secret.end().min(secret.start() + 64)];
        let is_for_show = text[secret.end()..found.get_match().end()].contains("example");
        let (whole, is_word) = (found.get_match().range(), |c: char| c.is_ascii_alphanumeric());
        let is_apart = text[whole.start..].starts_with(':') || !text[..whole.start].ends_with(is_word);
        let is_whole = is_apart && !text[whole.end..].starts_with(is_word);
        // `task-` and `disk-` end as a key begins.
        let is_chance = !is_apart && text[whole].starts_with("sk-");
        (is_random(start) && !is_for_show && !is_chance).then(|| Credential {
            kind,
            range: secret.range(),
            is_whole,
        })
    });
    found.collect()
}

fn is_random(secret: &str) -> bool {
    let lower = secret.to_ascii_lowercase();
    let classes = [char::is_ascii_digit, char::is_ascii_uppercase, char::is_ascii_lowercase];
    let is_mixed = classes.iter().filter(|class| secret.chars().any(|c| class(&c))).count() > 1;
    BTreeSet::from_iter(secret.chars()).len() >= 9
        && (is_mixed || secret.len() == 16 && secret != lower)
        && !MADE_UP.split_ascii_whitespace().any(|word| lower.contains(word))
}

/// `text` without the secret part of any credential.
pub fn masked(text: &str) -> Cow<'_, str> {
    let mut text = Cow::from(text);
    for found in candidates(&text).into_iter().rev() {
        text.to_mut().replace_range(found.range, "[hidden]");
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Keys are put together here, so that no scanner takes this file for a leak.
    fn random(length: usize) -> String {
        "q7Zl3XwN5rTb2MjD9vKc8HyF".chars().cycle().take(length).collect()
    }

    #[test]
    fn each_form_is_found_and_masked() {
        let texts = [
            format!("AKIA{}", random(16).to_uppercase()),
            format!("aws_secret_access_key = {}", random(40)),
            format!("ghp_{}", random(36)),
            format!("glpat-{}", random(20)),
            format!("xoxb-{}-{}", 8_271_649_305_u64, random(24)),
            format!("https://hooks.slack.com/services/T01/B02/{}", random(24)),
            format!("sk_live_{}", random(24)),
            format!("AIza{}", random(35)),
            format!("sk-proj-{}", random(90)),
            format!("npm_{}", random(36)),
            format!("SG.{}.{}", random(22), random(43)),
            format!("postgres://app:{}@db.corp.net/app", random(16)),
            format!("-----BEGIN RSA PRIVATE KEY-----\r\n{0}\r\n{0}\r\n-----END", random(64)),
        ];
        assert_eq!(texts.len(), FORMS.len());
        for (text, (kind, _)) in texts.iter().zip(FORMS) {
            let text = format!("é = '{text}'");
            assert_eq!(Vec::from_iter(credentials(&text).iter().map(|it| it.kind)), [*kind]);
            assert!(!masked(&text).to_lowercase().contains("5rtb2mjd"), "{kind}");
        }
    }

    #[test]
    fn a_key_inside_a_longer_word_is_masked_and_not_reported() {
        let text = format!(r"\nAKIA{}XX", random(16).to_uppercase());
        assert_eq!((credentials(&text).len(), &*masked(&text)), (0, r"\nAKIA[hidden]XX"));
    }

    #[test]
    fn examples_and_fakes_are_left_alone() {
        for text in [
            "AKIAIOSFODNN7EXAMPLE".to_owned(),
            format!("ghp_{}", "x".repeat(36)),
            format!("ghp_1234567890{}", random(26)),
            format!("sk_test_{}", random(24)),
            format!("sk-fake{}", random(40)),
            format!("https://me:{}@example.com", random(16)),
            "postgres://app:correct-horse-battery@db.corp.net".to_owned(),
            "-----BEGIN PRIVATE KEY-----\n...\n-----END PRIVATE KEY-----".to_owned(),
        ] {
            assert_eq!(masked(&text), text);
        }
    }
}
