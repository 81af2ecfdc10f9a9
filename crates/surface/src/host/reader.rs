//! Collects the grants of one file, each with its line and without its secrets.

use std::collections::BTreeMap;

use proofrun_receipt::Location;

use super::redact::redact;
use crate::data::Lines;
use crate::grant::{Grant, GrantKind, Host};

pub struct Reader<'t> {
    pub host: Host,
    pub path: &'t str,
    pub text: &'t str,
    lines: Lines<'t>,
    pub grants: Vec<Grant>,
}

impl<'t> Reader<'t> {
    pub fn new(host: Host, path: &'t str, text: &'t str) -> Self {
        Self { host, path, text, lines: Lines::new(text, &[]), grants: Vec::new() }
    }

    /// Adds a grant at the line of the first of `near` that the file holds.
    pub fn grant(&mut self, kind: GrantKind, key: &str, value: &str, near: &[&str]) -> &mut Grant {
        let line = near.iter().find_map(|word| self.lines.of(word)).unwrap_or(1);
        self.grants.push_mut(Grant {
            host: self.host,
            kind,
            name: redact(key),
            value: redact(value),
            source_ref: Location::line(self.path, line),
            key: key.to_owned(),
            parts: BTreeMap::new(),
            looseness: if matches!(kind, GrantKind::Ask | GrantKind::Deny) { -1 } else { 0 },
        })
    }
}
