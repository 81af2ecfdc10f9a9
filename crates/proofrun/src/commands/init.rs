//! `proofrun init`: example graphs. It never overwrites a file.

use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::PathBuf;

use clap::Args;
use proofrun_agents::Runtime;

use crate::context::Context;
use crate::exit::{Code, Result, usage};
use crate::terminal;

#[derive(Args)]
pub struct InitArgs {
    /// The folder in which to make `graphs/` [default: this one]
    folder: Option<PathBuf>,
}

pub fn run(args: &InitArgs, context: &Context) -> Result {
    let graphs = args.folder.clone().unwrap_or_default().join("graphs");
    let schema = format!("{:#}\n", proofrun_graph::schema(&Runtime::names()));
    let (mut written, mut kept) = (Vec::new(), Vec::new());
    for (name, text) in
        proofrun_graph::flows::EXAMPLES.iter().chain(&[("graph.schema.json", schema.as_str())])
    {
        let path = graphs.join(name);
        let file =
            fs::create_dir_all(path.parent().unwrap_or(&graphs)).and_then(|()| File::create_new(&path));
        match file.and_then(|mut file| file.write_all(text.as_bytes())) {
            Ok(()) => written.push(path),
            Err(error) if error.kind() == ErrorKind::AlreadyExists && path.exists() => kept.push(path),
            Err(error) => return Err(usage(format!("cannot write {}: {}", path.display(), error.kind()))),
        }
    }
    if context.shared.json {
        terminal::object(serde_json::json!({"written": written, "kept": kept}));
    } else {
        written.iter().for_each(|path| terminal::say(&format!("wrote {}", path.display())));
        kept.iter().for_each(|path| terminal::say(&format!("kept  {}, which exists", path.display())));
        terminal::say("Each graph opens with what it is for and the command that runs it.");
    }
    Ok(Code::Passed)
}
