//! A configuration file that could be read here may be dropped by its host.

use proofrun_receipt::{Finding, Level};

use super::{Config, Rule};
use crate::reading::Account;

pub const RULE: Rule = Rule { name: "config-ignored", level: Level::Note };

pub fn check(path: &str, head: &Config) -> Option<Finding> {
    let why = head.refused.as_ref().filter(|_| !matches!(head.account, Account::Gap(_)))?;
    Some(RULE.on_file(path, format!("its host may ignore {path}: {why}")))
}
