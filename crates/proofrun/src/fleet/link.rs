//! Finding `proofrun-fleet`, and asking Temporal through it.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use proofrun_engine::Remote;
use proofrun_git::Repo;
use proofrun_process::Runner;
use proofrun_receipt::digest;
use proofrun_wire::{Reply, Request, Start, VERSION, Worker, line};
use serde::de::DeserializeOwned;

use crate::context::Context;
use crate::exit::{Code, Failure, Result, usage};

const PROGRAM: &str = "proofrun-fleet";

/// The `origin` of the clone that holds the working folder.
pub fn remote(context: &Context) -> Result<Remote> {
    let repo = Repo::discover(&context.cwd).map_err(usage)?;
    let repo =
        repo.ok_or_else(|| usage("a fleet works for one repository, so type this inside a clone of it"))?;
    Ok(Remote::open(repo, Runner::new(context.runner.program(), &context.home), context.env.clone())?)
}

fn queue_of(remote: &Remote) -> String {
    format!("proofrun-{}", digest(&remote.name))
}

pub fn command(context: &Context, address: &str, remote: &Remote, worker: Option<Worker>) -> Result<Command> {
    let beside =
        Some(context.runner.program().canonicalize()?.with_file_name(PROGRAM)).filter(|it| it.is_file());
    let program = beside.or_else(|| context.env.which(PROGRAM)).ok_or_else(|| {
        usage(format!(
            "--fleet needs {PROGRAM} beside proofrun or on PATH; in proofrun's source, install it with \
             `cargo install --locked --path crates/fleet`"
        ))
    })?;
    let start = Start { version: VERSION.into(), address: address.into(), queue: queue_of(remote), worker };
    let mut command = Command::new(program);
    command.arg(serde_json::to_string(&start)?);
    Ok(command)
}

pub struct Link {
    pub address: String,
    pub remote: Remote,
    /// The ids of this repository's workflows begin with this.
    pub queue: String,
    child: Child,
    replies: BufReader<ChildStdout>,
}

impl Link {
    pub fn open(context: &Context, address: &str) -> Result<Self> {
        let remote = remote(context)?;
        let mut child =
            command(context, address, &remote, None)?.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let replies =
            BufReader::new(child.stdout.take().ok_or_else(|| usage(format!("{PROGRAM} has no output")))?);
        let mut link = Self { address: address.into(), queue: queue_of(&remote), remote, child, replies };
        link.reply().map_err(|failure| usage(failure.message))?.map_err(usage)?;
        Ok(link)
    }

    fn reply(&mut self) -> Result<Reply> {
        let mut reply = String::new();
        if self.replies.read_line(&mut reply)? == 0 {
            return Err(Failure {
                code: Code::Broken,
                message: format!("{PROGRAM} ended ({})", self.child.wait()?),
            });
        }
        Ok(serde_json::from_str(&reply)?)
    }

    /// The inner error is the server's, which may be back later.
    pub fn try_ask<T: DeserializeOwned>(&mut self, request: &Request) -> Result<Result<T>> {
        self.child.stdin.iter_mut().try_for_each(|input| input.write_all(line(request)?.as_bytes()))?;
        Ok(match self.reply()? {
            Ok(value) => Ok(serde_json::from_value(value)?),
            Err(message) => Err(Failure { code: Code::Broken, message }),
        })
    }

    pub fn ask<T: DeserializeOwned>(&mut self, request: &Request) -> Result<T> {
        self.try_ask(request)?
    }

    pub fn tell(&mut self, request: &Request) -> Result<()> {
        self.ask(request)
    }
}

impl Drop for Link {
    /// Waiting closes its input, which tells it to exit.
    fn drop(&mut self) {
        let _ = self.child.wait();
    }
}
