//! Following goals until each has come to rest. The server or the workers may be away meanwhile.

use std::time::{Duration, Instant};

use proofrun_wire::{Request, Status};

use super::link::Link;
use crate::exit::{Result, usage};

/// How long nothing may happen before the workers are called, at first and from then on.
const FIRST_CALL: Duration = Duration::from_secs(1);
const NEXT_CALL: Duration = Duration::from_secs(15);

pub enum News<'a> {
    /// The goals that have changed, by their positions.
    Changed(&'a [(usize, Status)]),
    Notice(&'a str),
}

/// What to say if no worker answers for the goal `key`.
pub fn lack_of_workers(link: &mut Link, key: &str) -> Result<Option<String>> {
    let has_none = matches!(link.try_ask(&Request::Ping(key.into()))?, Ok(false));
    Ok(has_none.then(|| {
        format!(
            "No worker serves {}, so the work waits. Start one in a clone of it that has a setup: proofrun worker --fleet {}",
            link.remote.name, link.address
        )
    }))
}

/// Gives how the goals stand once all are at rest. One that rests may start again when another ends, so that is
/// believed only when two looks at them all agree.
pub fn until_at_rest(
    link: &mut Link,
    keys: &[String],
    mut hear: impl FnMut(&Link, News),
) -> Result<Vec<Status>> {
    let mut known: Vec<Option<Status>> = vec![None; keys.len()];
    let (mut call_at, mut noticed, mut is_away) = (Instant::now() + FIRST_CALL, None, false);
    loop {
        let is_open = |at: &usize| known[*at].as_ref().is_none_or(|it| !it.is_settled() || it.save.is_none());
        let busy = (0..keys.len()).find(|at| known[*at].as_ref().is_none_or(|it| !it.is_settled()));
        let asked = Vec::from_iter((0..keys.len()).filter(|at| busy.is_none() || is_open(at)));
        let looked = link.try_ask::<Vec<Option<Status>>>(&Request::Look(
            asked.iter().map(|at| keys[*at].clone()).collect(),
        ))?;

        let (mut changed, mut notice) = (Vec::new(), noticed.clone());
        let was_away = std::mem::replace(&mut is_away, looked.is_err());
        match looked {
            Ok(looked) => {
                for (at, status) in asked.iter().copied().zip(looked) {
                    let status = status.ok_or_else(|| {
                        usage("a goal was removed from the fleet meanwhile; type the command again")
                    })?;
                    if known[at].replace(status.clone()).as_ref() != Some(&status) {
                        changed.push((at, status));
                    }
                }
                match busy {
                    None if changed.is_empty() => return Ok(known.into_iter().flatten().collect()),
                    Some(at) if changed.is_empty() && Instant::now() >= call_at => {
                        (notice, call_at) = (lack_of_workers(link, &keys[at])?, Instant::now() + NEXT_CALL);
                    }
                    Some(_) | None => {}
                }
            }
            Err(failure) => {
                // Workers take a while to find a server that is back.
                call_at = Instant::now() + NEXT_CALL;
                notice = noticed
                    .clone()
                    .filter(|_| was_away)
                    .or(Some(format!("{}; waiting for it", failure.message)));
            }
        }
        notice.iter().filter(|it| Some(*it) != noticed.as_ref()).for_each(|it| hear(link, News::Notice(it)));
        noticed = notice;
        hear(link, News::Changed(&changed));
        if known.iter().any(|it| it.as_ref().is_none_or(|it| !it.is_settled())) {
            // Each goal costs the server a read.
            std::thread::sleep(Duration::from_millis(250.max(20 * asked.len() as u64)));
        }
    }
}
