//! `proofrun show`: a run's receipt, its change, or what one node said and did.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, BufReader, IsTerminal};
use std::path::{Path, PathBuf};

use clap::Args;
use proofrun_agents::{Entry, Runtime, each_line};
use proofrun_engine::{RunDir, Store, patch, patch_up_to, receipt_now};
use proofrun_git::Shape;
use proofrun_graph::suggest;
use proofrun_process::{STDERR, STDIN, STDOUT, read_range, tail};
use proofrun_receipt::name_of;
use proofrun_report::plain;
use proofrun_run::{History, Run};
use serde_json::json;

use crate::args::{FleetArgs, Format};
use crate::context::Context;
use crate::exit::{Code, Result, usage};
use crate::fleet::link::Link;
use crate::fleet::seen;
use crate::terminal;

/// How much is shown of each log that is not the node's own output.
const MOST_LOG: u64 = 4000;
const LARGEST_RECEIPT: u64 = 128 << 20;

#[derive(Args)]
pub struct ShowArgs {
    /// A run's id, a unique prefix of it, or `last`
    #[arg(required_unless_present = "receipt")]
    run: Option<String>,
    /// Print this node's transcript
    node: Option<String>,
    /// Print the change as a patch
    #[arg(long, conflicts_with = "node")]
    diff: bool,
    /// How to print the receipt
    #[arg(long, default_value = "text", conflicts_with_all = ["node", "diff"])]
    format: Format,
    /// Print this saved JSON receipt instead of a run's, to have one check in several formats
    #[arg(long, value_name = "FILE", conflicts_with_all = ["run", "diff"])]
    receipt: Option<PathBuf>,
    #[command(flatten)]
    fleet: FleetArgs,
}

pub fn run(args: &ShowArgs, context: &Context) -> Result {
    if let Some(file) = &args.receipt {
        let unreadable =
            |why: &dyn Display| usage(format!("cannot read a receipt from {}: {why}", file.display()));
        let bytes = read_range(file, 0, LARGEST_RECEIPT + 1).map_err(|error| unreadable(&error.kind()))?;
        if bytes.len() as u64 > LARGEST_RECEIPT {
            return Err(unreadable(&format!("it is larger than the limit of {} MiB", LARGEST_RECEIPT >> 20)));
        }
        let receipt =
            serde_json::from_str(&encoding_rs::UTF_8.decode(&bytes).0).map_err(|error| unreadable(&error))?;
        context.conclude_as(args.format, &receipt);
        return Ok(Code::Passed);
    }
    let name = args.run.as_deref().unwrap_or_default();
    let Some(address) = &args.fleet.address else {
        let dir = context.store().find(name)?;
        let (live, (run, history)) = (dir.is_live(), dir.load_with_history()?);
        return show(args, &dir, (&run, &history), live, |shape| Ok(patch(&dir, &run, shape)?), context);
    };
    let mut link = Link::open(context, address)?;
    let goal = seen::find(&mut link, name, context)?;
    let (parcel, run) = goal.required()?;
    // It stays for a day, since what is printed names its files.
    let dir = Store::new(&context.writable_home()?.join("scratch").join(format!("fleet-{}", run.launch.id)))
        .dir(&run.launch.id);
    dir.receive(parcel, &link.remote.repo)?;
    goal.hindrance().iter().for_each(|why| terminal::note(why));
    let patch = |shape| Ok(patch_up_to(parcel.head(), &dir, run, shape)?);
    show(args, &dir, (run, &dir.load_with_history()?.1), goal.is_live(), patch, context)
}

fn show(
    args: &ShowArgs,
    dir: &RunDir,
    (run, history): (&Run, &History),
    live: bool,
    patch: impl Fn(Shape) -> Result<Vec<u8>>,
    context: &Context,
) -> Result {
    match &args.node {
        Some(node) => show_node(dir, (run, history), live, node, context.shared.json)?,
        None if args.diff && !context.shared.json && io::stdout().is_terminal() => {
            terminal::rendered(&plain(&String::from_utf8_lossy(&patch(Shape::Readable)?)));
        }
        None if args.diff => match patch(Shape::Whole)? {
            patch if context.shared.json => {
                terminal::object(json!({"diff": String::from_utf8_lossy(&patch)}))
            }
            // A pipe gets the exact bytes, so that `git apply` takes them.
            patch => terminal::exact(&patch),
        },
        None => _ = context.conclude_as(args.format, &receipt_now(run, live)),
    }
    Ok(Code::Passed)
}

fn show_node(
    dir: &RunDir,
    (state, history): (&Run, &History),
    live: bool,
    id: &str,
    as_json: bool,
) -> Result<()> {
    let nodes = state.account(live).summary.nodes;
    let (Some(summary), Some(latest)) = (nodes.iter().find(|node| node.id == id), state.attempt(id)) else {
        return Err(usage(format!(
            "the run has no node `{id}`{}",
            suggest(id, nodes.iter().map(|node| node.id.as_str()))
        )));
    };
    let runtime = || latest.runtime.map_or(Ok(Runtime::Command), Runtime::named);
    let folders = (1..=latest.number)
        .map(|number| (number, dir.attempt(id, number)))
        .filter(|(_, folder)| folder.exists());
    if as_json {
        let attempts: Vec<_> =
            folders.map(|(number, folder)| json!({"attempt": number, "folder": folder})).collect();
        terminal::object(json!({"node": summary, "attempts": attempts}));
        return Ok(());
    }
    for (number, folder) in folders {
        let fate =
            history.of(id).filter(|(own, _)| *own == number).map(|(_, it)| format!(" ({})", name_of(&it)));
        terminal::say(&format!("--- {id}, attempt {number}{}", String::from_iter(fate)));
        if folder.join(STDIN).exists() {
            terminal::say(&format!("(its prompt is in {})", folder.join(STDIN).display()));
        }
        // From another machine comes only the reply.
        match folder.join(STDOUT).exists() {
            true => print_transcript(runtime()?, &folder.join(STDOUT))?,
            false => print_transcript(Runtime::Command, &dir.reply(id, number))?,
        }
        print_log("stderr", &folder.join(STDERR));
        dir.verify_logs(id, number).iter().for_each(|log| print_log("the verify command's output", log));
    }
    let detail = summary.detail.as_ref().map_or(String::new(), |detail| format!(": {detail}"));
    terminal::say(&format!("--- {id} {}{detail}", name_of(&summary.state)));
    Ok(())
}

fn print_transcript(runtime: Runtime, capture: &Path) -> Result<()> {
    let Ok(file) = File::open(capture) else { return Ok(()) };
    let mut open_line = false;
    each_line(BufReader::new(file), |line| {
        for entry in runtime.transcript(line) {
            if std::mem::replace(&mut open_line, matches!(entry, Entry::Saying(_))) && !open_line {
                terminal::say("");
            }
            match entry {
                Entry::Said(text) => terminal::say(&text),
                Entry::Saying(text) => terminal::rendered(&plain(&text)),
                Entry::Called(call) => terminal::say(&format!("> {}", call.replace('\n', "\n> "))),
                Entry::Got(output) => output.lines().for_each(|line| terminal::say(&format!("  | {line}"))),
                Entry::Error(error) => terminal::say(&format!("error: {error}")),
            }
        }
    })?;
    if open_line {
        terminal::say("");
    }
    Ok(())
}

fn print_log(name: &str, file: &Path) {
    if let Some(end) = tail(file, MOST_LOG).ok().filter(|end| !end.trim().is_empty()) {
        terminal::say(&format!("({name}, in {})\n{}", file.display(), end.trim_end()));
    }
}
