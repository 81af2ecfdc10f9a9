//! `proofrun inbox`: all that needs a person, across repositories.

mod review;

use clap::Args;
use proofrun_receipt::{Actor, count, name_of};
use serde_json::json;

use crate::args::FleetArgs;
use crate::backlog::item::Item;
use crate::backlog::known::every_run;
use crate::backlog::row::title;
use crate::context::Context;
use crate::exit::{Code, Result, usage};
use crate::fleet::link::Link;
use crate::fleet::steer;
use crate::terminal;

#[derive(Args)]
pub struct InboxArgs {
    /// Step through it on a terminal, with each change and its evidence
    #[arg(long, conflicts_with = "dismiss")]
    review: bool,
    /// Take this run off it, until the run next goes on. Repeatable
    #[arg(long, value_name = "RUN")]
    dismiss: Vec<String>,
    #[command(flatten)]
    fleet: FleetArgs,
}

pub fn run(args: &InboxArgs, context: &Context) -> Result {
    if (args.review || !args.dismiss.is_empty()) && context.actor() == Actor::Agent {
        return Err(usage("an agent cannot answer or dismiss a run; ask your person to type this command"));
    }
    let mut link = args.fleet.address.as_ref().map(|address| Link::open(context, address)).transpose()?;
    if !args.dismiss.is_empty() {
        let ids = match &mut link {
            Some(link) => steer::dismiss(link, &args.dismiss)?,
            None => {
                let dirs = args
                    .dismiss
                    .iter()
                    .map(|name| Ok(context.store().find(name)?))
                    .collect::<Result<Vec<_>>>()?;
                dirs.iter().map(|dir| review::dismiss(dir, context)).collect::<Result<_>>()?
            }
        };
        match context.shared.json {
            true => terminal::object(json!({"dismissed": ids})),
            false => terminal::say(&format!("Dismissed {}. Its work is kept.", ids.join(", "))),
        }
        return Ok(Code::Passed);
    }
    let items = match &mut link {
        Some(link) => steer::inbox(link, context)?,
        None => every_run(context).filter_map(|(dir, run)| Item::of(&run, dir.is_live())).collect(),
    };
    if args.review {
        return review::run(&items, context);
    }
    if context.shared.json {
        terminal::json(&items);
        return Ok(Code::Passed);
    }
    for item in &items {
        let Item { run, repository, headline, next_action, .. } = item;
        let (needs, title) = (name_of(&item.needs), title(&item.title, 100));
        let lines = [&format!("{run} in {repository}"), headline, next_action]
            .map(|line| format!("\n{:11}{}", "", line.replace('\n', " ")));
        terminal::say(&format!("{needs:11}{title}{}\n", lines.concat()));
    }
    terminal::say(&match items.len() {
        0 => "Nothing needs you.".into(),
        n if link.is_some() => format!("{} for you.", count(n, "run")),
        n => format!("{} for you. Step through with: proofrun inbox --review", count(n, "run")),
    });
    Ok(Code::Passed)
}
