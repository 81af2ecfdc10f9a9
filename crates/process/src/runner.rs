//! The engine's side of the keepers: a pool that hands each job to an idle one.

use std::io::{self, BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::{SigId, flag};

use crate::{Ended, Job};

/// The first argument that makes the binary a keeper. The second is the state folder.
pub const KEEPER_ARG: &str = "__keeper";

/// While this lives, Ctrl-C and TERM set its flag instead of ending the process. A hang-up is left
/// alone, so that `nohup` works.
pub struct Interruption {
    pub flag: Arc<AtomicBool>,
    handlers: Vec<SigId>,
}

/// Whether no [`Interruption`] lives. A handler cannot be taken back, so one imitates the default.
static UNGUARDED: LazyLock<Arc<AtomicBool>> = LazyLock::new(|| {
    let unguarded = Arc::default();
    for signal in [SIGINT, SIGTERM] {
        let _ = flag::register_conditional_default(signal, Arc::clone(&unguarded));
    }
    unguarded
});

pub fn interruption() -> io::Result<Interruption> {
    UNGUARDED.store(false, Ordering::SeqCst);
    let flag = Arc::default();
    let handlers = [SIGINT, SIGTERM].into_iter().map(|signal| flag::register(signal, Arc::clone(&flag)));
    Ok(Interruption { handlers: handlers.collect::<io::Result<_>>()?, flag })
}

impl Drop for Interruption {
    fn drop(&mut self) {
        UNGUARDED.store(true, Ordering::SeqCst);
        self.handlers.drain(..).for_each(|handler| _ = signal_hook::low_level::unregister(handler));
    }
}

/// Runs jobs, from any number of threads.
pub struct Runner {
    program: PathBuf,
    home: PathBuf,
    idle: Mutex<Vec<Keeper>>,
}

impl Runner {
    /// `program` must call [`crate::keep`] when its first argument is [`KEEPER_ARG`].
    pub fn new(program: &Path, home: &Path) -> Self {
        Self { program: program.to_owned(), home: home.to_owned(), idle: Mutex::default() }
    }

    pub fn program(&self) -> &Path {
        &self.program
    }

    /// Runs `job` to its end. If its folder was used before, this adopts that command or reads its
    /// result, and starts nothing. No process of the job is alive on return.
    pub fn run(&self, job: &Job) -> io::Result<Ended> {
        let idle = self.idle.lock().unwrap_or_else(PoisonError::into_inner).pop();
        let mut keeper = idle.map_or_else(|| self.hire(), Ok)?;
        let answer = match keeper.ask(job) {
            Ok(answer) => answer,
            Err(_) => {
                keeper = self.hire()?;
                keeper.ask(job)?
            }
        };
        if !answer.as_ref().is_ok_and(|ended| ended.exit == crate::Exit::Stopped) {
            self.idle.lock().unwrap_or_else(PoisonError::into_inner).push(keeper);
        }
        answer.map_err(io::Error::other)
    }

    fn hire(&self) -> io::Result<Keeper> {
        let mut command = Command::new(&self.program);
        command.arg(KEEPER_ARG).arg(&self.home);
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
        let answers = BufReader::new(child.stdout.take().ok_or(io::ErrorKind::BrokenPipe)?);
        Ok(Keeper { child, answers })
    }
}

struct Keeper {
    child: Child,
    answers: BufReader<ChildStdout>,
}

impl Keeper {
    /// The outer error means that the keeper died.
    fn ask(&mut self, job: &Job) -> io::Result<Result<Ended, String>> {
        let mut line = serde_json::to_string(job)? + "\n";
        self.child.stdin.as_mut().ok_or(io::ErrorKind::BrokenPipe)?.write_all(line.as_bytes())?;
        line.clear();
        self.answers.read_line(&mut line)?;
        Ok(serde_json::from_str(&line)?)
    }
}

impl Drop for Keeper {
    /// Waiting closes its stdin, which tells an idle keeper to exit.
    fn drop(&mut self) {
        let _ = self.child.wait();
    }
}
