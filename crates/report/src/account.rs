//! A run's account as its receipt.

use proofrun_receipt::{Account, Receipt, Wait, Waiting};

use crate::receipt::receipt;
use crate::wording::words;

pub fn receipt_of(account: Account) -> Receipt {
    let Account { progress, mut summary, waits, build_evidence, checked, next, name } = account;
    let waiting = |Wait { id, kind, about, until }| Waiting { id, kind, message: words(about.into()), until };
    summary.waiting = waits.into_iter().map(waiting).collect();
    receipt(progress, Some((summary, &name)), build_evidence, checked.map(|fact| words(fact.into())), &next)
}
