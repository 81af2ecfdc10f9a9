//! The ledgers of the surface stages.

use std::collections::BTreeSet;

use proofrun_receipt::{How, Ledger, OpenLedger, Reason, Stage, Unaccounted};

use crate::Policies;
use crate::reading::{Account, Unread};
use crate::tool::Tool;

/// Every file owes an entry. It goes to stage `trigger` if a named rule clears the file, and to
/// `parse` if not. The other stages note where the search was narrowed.
pub struct Books {
    owed: BTreeSet<String>,
    trigger: OpenLedger,
    pub discovery: OpenLedger,
    pub scope: OpenLedger,
    parse: OpenLedger,
    binding: OpenLedger,
    entered: BTreeSet<Unread>,
    strict: bool,
}

impl Books {
    pub fn open<'p>(paths: impl IntoIterator<Item = &'p str>, strict: bool) -> Self {
        let open = |stage| OpenLedger::new(stage, [""; 0]);
        Self {
            owed: paths.into_iter().map(str::to_owned).collect(),
            trigger: open(Stage::Trigger),
            discovery: open(Stage::Discovery),
            scope: open(Stage::Scope),
            parse: open(Stage::Parse),
            binding: open(Stage::Binding),
            entered: BTreeSet::new(),
            strict,
        }
    }

    pub fn enter(&mut self, path: &str, account: Account) {
        self.owed.remove(path);
        match account {
            Account::Analysed(How::Screened, _) if self.strict => {
                let detail = "it was only searched for signs of tools, which --strict does not accept";
                self.trigger.exclude(path, Reason::Unclassified, detail).source_ref = Some(path.to_owned());
            }
            Account::Analysed(How::Cleared, rule) => {
                self.trigger.analyse(path, How::Cleared, rule.map(str::to_owned))
            }
            Account::Analysed(how, detail) => self.parse.analyse(path, how, detail.map(str::to_owned)),
            Account::Gap(unread) => self.gap(&unread),
        }
    }

    pub fn gap(&mut self, unread: &Unread) {
        if self.entered.insert(unread.clone()) {
            self.parse.exclude(&unread.path, unread.reason, &unread.detail).source_ref =
                Some(unread.source_ref());
        }
    }

    /// Enters a tool that a complete declaration leaves out.
    pub fn bind(&mut self, tool: &Tool, policies: &Policies) {
        if policies.leaves_out(tool) {
            let detail =
                format!("`{}` is not in the declaration that shipgate.yaml calls complete", tool.name);
            self.binding.exclude(&tool.name, Reason::Unbound, detail).source_ref = Some(tool.source_ref());
        }
    }

    pub fn close(self) -> Result<Ledger, Unaccounted> {
        let mut ledger = OpenLedger::new(Stage::Trigger, self.owed).close()?;
        for stage in [self.trigger, self.discovery, self.scope, self.parse, self.binding] {
            ledger.merge(stage.close()?);
        }
        Ok(ledger)
    }
}
