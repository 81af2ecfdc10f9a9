//! Finding a repository and calling git in it.

use std::ffi::OsStr;
use std::io::{self, Write};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use proofrun_process::{GIT_VARIABLES, create_private_dir};

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot run git: {0}")]
    Missing(io::Error),
    #[error("git {command} failed: {message}")]
    Failed { command: String, message: String },
    #[error(transparent)]
    Io(#[from] io::Error),
}

/// A working folder and the git directory that holds its objects.
#[derive(Clone, Debug)]
pub struct Repo {
    root: PathBuf,
    git_dir: PathBuf,
    common_dir: PathBuf,
}

impl Repo {
    /// The repository that holds `folder`, if there is one.
    pub fn discover(folder: &Path) -> Result<Option<Self>> {
        let args =
            ["rev-parse", "--path-format=absolute", "--show-toplevel", "--git-dir", "--git-common-dir"];
        match Git::new(folder, args).text() {
            Ok(found) => {
                let mut paths = found.lines().map(PathBuf::from);
                let mut next = || paths.next().unwrap_or_default();
                Ok(Some(Self { root: next(), git_dir: next(), common_dir: next() }))
            }
            Err(Error::Failed { message, .. }) if message.contains("not a git repository") => Ok(None),
            Err(error) => Err(error),
        }
    }

    /// Tracks `root`, a folder outside any repository, with its objects kept in `git_dir`.
    pub fn private(root: &Path, git_dir: &Path) -> Result<Self> {
        if !git_dir.join("HEAD").exists() {
            create_private_dir(git_dir)?;
            Git::new(git_dir, ["init", "--quiet", "--bare", "--template=", "."]).text()?;
        }
        Ok(Self { root: root.to_owned(), git_dir: git_dir.to_owned(), common_dir: git_dir.to_owned() })
    }

    /// The top of the working tree.
    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn git_dir(&self) -> &Path {
        &self.git_dir
    }

    /// The git directory that all worktrees of the repository share.
    pub fn common_dir(&self) -> &Path {
        &self.common_dir
    }

    /// A git call at the top of the working tree.
    pub fn git(&self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Git {
        Git::new(&self.root, args).env("GIT_DIR", &self.git_dir).env("GIT_WORK_TREE", &self.root)
    }

    /// The id of the object that `revision` names, as in `main^{tree}`.
    pub fn resolve(&self, revision: &str) -> Result<Option<String>> {
        self.git(["rev-parse", "--verify", "--quiet", "--end-of-options", revision]).answer()
    }
}

/// One call of git, with hooks and file-system monitors off and its messages in English.
#[must_use]
pub struct Git {
    command: Command,
    input: Option<Vec<u8>>,
}

impl Git {
    pub fn new(folder: &Path, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        let mut command = Command::new("git");
        for name in GIT_VARIABLES {
            command.env_remove(name);
        }
        // A group of its own keeps Ctrl-C from cutting a call short while the engine winds down.
        command.current_dir(folder).process_group(0).env("LC_ALL", "C").env("GIT_TERMINAL_PROMPT", "0");
        command.args(["--no-optional-locks", "--no-replace-objects"]);
        command.args(["-c", "core.hooksPath=/dev/null", "-c", "core.fsmonitor=false"]);
        Self { command, input: None }.args(args)
    }

    pub fn args(mut self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        self.command.args(args);
        self
    }

    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.command.env(name, value);
        self
    }

    pub fn input(mut self, bytes: impl Into<Vec<u8>>) -> Self {
        self.input = Some(bytes.into());
        self
    }

    /// The output of a call that must succeed.
    pub fn bytes(mut self) -> Result<Vec<u8>> {
        let output = self.output()?;
        if output.status.success() { Ok(output.stdout) } else { Err(self.failure(&output)) }
    }

    /// The same as text, without the final line break.
    pub fn text(self) -> Result<String> {
        self.bytes().map(|bytes| line(&bytes))
    }

    /// The same split at NUL bytes, for calls with `-z`.
    pub fn fields(self) -> Result<Vec<String>> {
        Ok(String::from_utf8_lossy(&self.bytes()?).split_terminator('\0').map(String::from).collect())
    }

    /// The output of a question, which git answers "no" by exiting 1.
    pub fn answer(mut self) -> Result<Option<String>> {
        let output = self.output()?;
        match output.status.code() {
            Some(0) => Ok(Some(line(&output.stdout))),
            Some(1) => Ok(None),
            _ => Err(self.failure(&output)),
        }
    }

    pub(crate) fn output(&mut self) -> Result<Output> {
        let input = self.input.take();
        self.command.stdin(if input.is_some() { Stdio::piped() } else { Stdio::null() });
        let mut child =
            self.command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().map_err(Error::Missing)?;
        let stdin = child.stdin.take();
        std::thread::scope(|scope| {
            if let Some((mut stdin, input)) = stdin.zip(input) {
                scope.spawn(move || stdin.write_all(&input));
            }
            Ok(child.wait_with_output()?)
        })
    }

    pub(crate) fn into_command(self) -> Command {
        self.command
    }

    pub(crate) fn failure(&self, output: &Output) -> Error {
        let mut words = self.command.get_args().map(OsStr::to_string_lossy);
        let command = words.find(|word| !word.starts_with('-') && !word.contains('=')).unwrap_or_default();
        Error::Failed { command: command.into_owned(), message: line(&output.stderr) }
    }
}

fn line(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).trim_end_matches('\n').to_owned()
}
