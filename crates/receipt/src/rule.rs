//! The one table of rules. Each has a heading of its name in `docs/rules.md`.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Level {
    /// Informs only.
    Note,
    /// Needs a person's approval.
    Review,
    /// Fails the change.
    Block,
}

macro_rules! rules {
    ($($rule:ident $name:literal $level:ident,)*) => {
        #[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
        #[serde(from = "String", into = "String")]
        pub enum Rule {
            $($rule,)*
            /// A rule of another release, in a stored finding.
            Unknown(String),
        }

        impl Rule {
            /// Every rule that this build knows.
            pub const ALL: &[Self] = &[$(Self::$rule),*];

            pub fn name(&self) -> &str {
                match self {
                    $(Self::$rule => $name,)*
                    Self::Unknown(name) => name,
                }
            }

            /// The level of its findings, unless the rule softens one or the policy sets another.
            pub fn level(&self) -> Level {
                match self {
                    $(Self::$rule => Level::$level,)*
                    Self::Unknown(_) => Level::Review,
                }
            }
        }
    };
}

rules! {
    ApprovalMissing "approval-missing" Block,
    RollbackMissing "rollback-missing" Block,
    ToolAdded "tool-added" Review,
    EffectRaised "effect-raised" Review,
    HintContradicted "hint-contradicted" Review,
    SchemaWidened "schema-widened" Review,
    DescriptionChanged "description-changed" Review,
    ServerAdded "server-added" Review,
    ServerChanged "server-changed" Review,
    AllowWidened "allow-widened" Review,
    DenyRemoved "deny-removed" Review,
    HookChanged "hook-changed" Review,
    SandboxLoosened "sandbox-loosened" Review,
    WorkflowPermissionWidened "workflow-permission-widened" Review,
    TrustRootEdited "trust-root-edited" Review,
    ToolChanged "tool-changed" Note,
    ToolRemoved "tool-removed" Note,
    GrantNarrowed "grant-narrowed" Note,
    ConfigIgnored "config-ignored" Note,
    PolicyImported "policy-imported" Note,
    ExpectationsChanged "expectations-changed" Review,
    ChecksWeakened "checks-weakened" Review,
    ChecksSilenced "checks-silenced" Review,
    GamingSuspected "gaming-suspected" Review,
    VerifyChanged "verify-changed" Review,
    TestsVanished "tests-vanished" Note,
    TestNotRun "test-not-run" Note,
    CiWeakened "ci-weakened" Review,
    EntryPointMissing "entry-point-missing" Review,
    TestHollow "test-hollow" Review,
    TestsMissChange "tests-miss-change" Review,
    StubLeft "stub-left" Review,
    FallbackOnly "fallback-only" Review,
    SuppressionAdded "suppression-added" Review,
    DependencyUndeclared "dependency-undeclared" Review,
    NotCommitted "not-committed" Review,
    SecretAdded "secret-added" Review,
    NeverCalled "never-called" Review,
    RemovedStillUsed "removed-still-used" Review,
    ConflictMarkers "conflict-markers" Review,
    LandingDropsWork "landing-drops-work" Review,
    UncommittedWorkLost "uncommitted-work-lost" Review,
}

impl Rule {
    /// Whether an agent may be asked to mend its finding. All others are a person's to judge.
    pub fn is_unfinished_work(&self) -> bool {
        use Rule::*;
        [
            TestHollow,
            TestsMissChange,
            StubLeft,
            FallbackOnly,
            SuppressionAdded,
            DependencyUndeclared,
            NotCommitted,
            NeverCalled,
            RemovedStillUsed,
        ]
        .contains(self)
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().find(|rule| rule.name() == name).cloned()
    }
}

impl From<String> for Rule {
    fn from(name: String) -> Self {
        Self::named(&name).unwrap_or(Self::Unknown(name))
    }
}

impl From<Rule> for String {
    fn from(rule: Rule) -> Self {
        rule.name().to_owned()
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(self.name())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stored_rule_keeps_its_name_whether_it_is_known_or_not() {
        for rule in Rule::ALL.iter().chain([&Rule::Unknown("from-the-future".into())]) {
            let json = serde_json::to_value(rule).unwrap();
            assert_eq!(json, rule.name());
            assert_eq!(serde_json::from_value::<Rule>(json).unwrap(), *rule);
        }
    }
}
