//! `proofrun watch`: a run's events from its start, then as they come.

use std::io::{self, IsTerminal};
use std::time::Duration;

use clap::Args;
use proofrun_engine::Update;
use proofrun_report::receipt_of;

use crate::context::Context;
use crate::exit::Result;
use crate::progress::{Progress, describe};
use crate::terminal;

#[derive(Args)]
pub struct WatchArgs {
    /// A run's id, a unique prefix of it, or `last`
    run: String,
    /// Keep watching through pauses until the run finishes [default on a terminal]
    #[arg(long)]
    wait: bool,
}

pub fn run(args: &WatchArgs, context: &Context) -> Result {
    let dir = context.store().find(&args.run)?;
    let patient = args.wait || io::stdout().is_terminal();
    let print = if context.shared.json { terminal::note } else { terminal::say };
    let (mut tail, mut progress) = (dir.tail(), Progress::new(&context.env, false));
    let mut told = false;
    loop {
        let live = dir.is_live();
        let state = tail.advance(|state, record| {
            if let Some(line) = describe(state, &record.event, true) {
                progress.clear();
                let time = record.ts.to_zoned_datetime(jiff::tz::TimeZone::system());
                print(&format!("{}  {line}", time.strftime("%H:%M:%S")));
                told = false;
            }
        })?;
        if live {
            progress.observe(state, &Update::Tick);
        } else if !told {
            progress.clear();
            if state.is_finished() || state.is_undone() || !patient {
                return Ok(context.conclude(&receipt_of(state.account(false))));
            }
            print(&format!("Still watching. {}", receipt_of(state.account(false)).next_action));
            told = true;
        }
        std::thread::sleep(Duration::from_millis(100));
    }
}
