//! A goal of the fleet as a person sees it: Temporal says how it stands, and its save says the rest.

use proofrun_engine::{Error, Misuse, Parcel, Parcels, id_named, receipt_now};
use proofrun_receipt::{Need, Receipt};
use proofrun_run::{Run, Site};
use proofrun_wire::{Halt, Request, Status};

use super::link::Link;
use crate::backlog::item::Item;
use crate::backlog::row::{Row, SPENT};
use crate::context::Context;
use crate::exit::{Result, usage};

pub struct Seen {
    pub status: Status,
    /// `None` before its first save. An error says why `origin` does not have that.
    pub saved: Option<std::result::Result<(Parcel, Run), String>>,
    address: String,
    repository: String,
}

/// Every goal of the repository, oldest first. The statuses may be a few seconds old.
pub fn list(link: &mut Link) -> Result<Vec<Status>> {
    let mut all: Vec<Status> = link.ask(&Request::List)?;
    all.sort_by(|a, b| a.goal.run.cmp(&b.goal.run));
    Ok(all)
}

/// How these goals stand now, less those that are gone.
pub fn afresh(link: &mut Link, statuses: impl IntoIterator<Item = Status>) -> Result<Vec<Status>> {
    let keys = statuses.into_iter().map(|status| status.goal.key).collect();
    Ok(link.ask::<Vec<Option<Status>>>(&Request::Look(keys))?.into_iter().flatten().collect())
}

/// The one of `all` whose run `name` means.
pub fn named(name: &str, all: &[Status], link: &Link) -> Result<Status> {
    let unknown = || {
        let (origin, address) = (&link.remote.name, &link.address);
        usage(format!(
            "the fleet has no run `{name}` for {origin}; `proofrun inbox --fleet {address}` lists those that need you"
        ))
    };
    let id = match id_named(name, all.iter().rev().map(|it| it.goal.run.clone()).collect()) {
        Err(Misuse::NoSuchRun(_)) => return Err(unknown()),
        found => found.map_err(usage)?,
    };
    all.iter().find(|it| it.goal.run == id).cloned().ok_or_else(unknown)
}

pub fn find(link: &mut Link, name: &str, context: &Context) -> Result<Seen> {
    let status = named(name, &list(link)?, link)?;
    let status =
        afresh(link, [status])?.pop().ok_or_else(|| usage(format!("run `{name}` has been cleaned away")))?;
    one(link, status, context)
}

pub fn one(link: &Link, status: Status, context: &Context) -> Result<Seen> {
    Ok(read(link, vec![status], context)?.remove(0))
}

/// Each goal with its run. Only the saves that this clone lacks are fetched.
pub fn read(link: &Link, statuses: Vec<Status>, context: &Context) -> Result<Vec<Seen>> {
    let repo = &link.remote.repo;
    let open = |parcels: &mut Parcels, status: &Status| -> Result<_> {
        let (id, Some(save)) = (&status.goal.run, &status.save) else { return Ok(None) };
        let site =
            Site { fleet: Some(link.address.clone()), ..context.store().dir(id).site(repo.root(), repo) };
        Ok(Some(match parcels.open(id, save) {
            Ok(parcel) => parcel.journey.fold(site).map(|run| (parcel, run)).map_err(|why| why.to_string()),
            Err(Error::Usage(why)) => Err(why.to_string()),
            Err(error) => return Err(error.into()),
        }))
    };
    let (mut parcels, mut all) = (Parcels::new(repo)?, Vec::new());
    for status in statuses {
        let (address, repository) = (link.address.clone(), repo.root().display().to_string());
        all.push(Seen { saved: open(&mut parcels, &status)?, status, address, repository });
    }
    let mut lacking = Vec::from_iter(all.iter_mut().filter(|it| matches!(it.saved, Some(Err(_)))));
    link.remote.fetch_runs(lacking.iter().map(|it| &*it.status.goal.run))?;
    parcels = Parcels::new(repo)?;
    for seen in &mut lacking {
        seen.saved = open(&mut parcels, &seen.status)?;
    }
    Ok(all)
}

impl Seen {
    pub fn is_live(&self) -> bool {
        !self.status.is_settled()
    }

    pub fn run(&self) -> Option<&Run> {
        self.saved.iter().flatten().map(|(_, run)| run).next()
    }

    /// Its save, or why there is none to read.
    pub fn required(&self) -> Result<&(Parcel, Run)> {
        match &self.saved {
            Some(saved) => saved.as_ref().map_err(usage),
            None => {
                let waits = if self.is_live() {
                    "It waits for a worker"
                } else {
                    "It waits for a goal that it builds on"
                };
                Err(usage(format!(
                    "run {} has not started. {}",
                    self.status.goal.run,
                    self.hindrance().unwrap_or(waits.into())
                )))
            }
        }
    }

    pub fn receipt(&self) -> Result<Receipt> {
        Ok(receipt_now(&self.required()?.1, self.is_live()))
    }

    /// What keeps it from going on that its journal does not say, with the remedy.
    pub fn hindrance(&self) -> Option<String> {
        let resume = format!("proofrun resume {} --fleet {}", self.status.goal.run, self.address);
        match (&self.saved, self.status.halt.as_ref().filter(|_| !self.is_live())) {
            (Some(Err(why)), _) => Some(why.clone()),
            (_, Some(Halt::Trouble(why))) => {
                Some(format!("{why}. Once that is mended, go on with: {resume}"))
            }
            (_, Some(Halt::Spent)) => Some(SPENT.into()),
            (None, Some(Halt::Stopped | Halt::Dismissed)) => {
                Some(format!("It was stopped; start it with: {resume}"))
            }
            (Some(Ok(_)), Some(Halt::Stopped | Halt::Dismissed)) | (_, None) => None,
        }
    }

    pub fn is_dismissed(&self) -> bool {
        self.status.halt == Some(Halt::Dismissed)
    }

    /// `row`, which is what its journal says, with what the fleet adds.
    pub fn row(&self, mut row: Row) -> Row {
        if matches!(self.saved, Some(Err(_))) {
            (row.run, row.need) = (Some(self.status.goal.run.clone()), Some(Need::Failed));
        }
        if self.is_dismissed() {
            (row.need, row.may_ship) = (None, false);
        }
        self.hindrance().into_iter().fold(row, Row::stopped)
    }

    /// What it needs of a person. A goal that never started needs one only if it met trouble.
    pub fn item(&self) -> Option<Item> {
        let has_trouble =
            matches!(self.status.halt, Some(Halt::Trouble(_))) || matches!(self.saved, Some(Err(_)));
        let own = self.run().and_then(|run| Item::of(run, false));
        let mut item = own.or_else(|| {
            has_trouble.then(|| Item {
                run: self.status.goal.run.clone(),
                repository: self.repository.clone(),
                title: self.status.goal.title.clone(),
                needs: if self.saved.is_some() { Need::Failed } else { Need::Resume },
                headline: "The fleet could not go on with it.".into(),
                next_action: String::new(),
            })
        })?;
        item.next_action = self.hindrance().unwrap_or(item.next_action);
        (!self.is_live() && !self.is_dismissed()).then_some(item)
    }
}
