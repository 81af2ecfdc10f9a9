//! The ledgers of the surface stages.

use std::collections::BTreeSet;

use proofrun_receipt::surface::{Obstacle, Remark, SurfaceFact, ToolFact};
use proofrun_receipt::{Fact, How, Ledger, OpenLedger, Reason, Stage, Unaccounted};

use crate::account::{Account, Unread};
use crate::policy::Policies;
use crate::tool::Tool;

/// Every file owes an entry. It goes to stage `trigger` if a named rule clears the file, and to
/// `parse` if not. The other stages note where the search was narrowed.
pub struct Books {
    owed: BTreeSet<String>,
    trigger: OpenLedger<Fact>,
    pub discovery: OpenLedger<Fact>,
    pub scope: OpenLedger<Fact>,
    parse: OpenLedger<Fact>,
    binding: OpenLedger<Fact>,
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
        let said = |remark: Option<Remark>| remark.map(|remark| SurfaceFact::Read(remark).into());
        match account {
            Account::Analysed(How::Screened, _) if self.strict => {
                exclude(&mut self.trigger, Unread::new(path, None, Obstacle::OnlyScreened))
            }
            Account::Analysed(How::Cleared, rule) => self.trigger.analyse(path, How::Cleared, said(rule)),
            Account::Analysed(how, remark) => self.parse.analyse(path, how, said(remark)),
            Account::Gap(unread) => self.gap(&unread),
        }
    }

    pub fn gap(&mut self, unread: &Unread) {
        if self.entered.insert(unread.clone()) {
            exclude(&mut self.parse, unread.clone());
        }
    }

    /// Enters a tool that a complete declaration leaves out.
    pub fn bind(&mut self, tool: &Tool, policies: &Policies) {
        if policies.leaves_out(tool) {
            let detail = SurfaceFact::Tool(tool.name.clone(), ToolFact::Unbound);
            self.binding.exclude(&tool.name, Reason::Unbound, detail).source_ref = Some(tool.source_ref());
        }
    }

    pub fn close(self) -> Result<Ledger<Fact>, Unaccounted> {
        let mut ledger = OpenLedger::new(Stage::Trigger, self.owed).close()?;
        for stage in [self.trigger, self.discovery, self.scope, self.parse, self.binding] {
            ledger.merge(stage.close()?);
        }
        Ok(ledger)
    }
}

pub fn exclude(stage: &mut OpenLedger<Fact>, Unread { at, why }: Unread) {
    let gap = stage.exclude(&at.path, why.reason(), SurfaceFact::Unread(why));
    gap.source_ref = Some(at);
}
