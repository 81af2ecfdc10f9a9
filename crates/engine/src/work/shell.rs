//! The shell of an agent under the sandbox: what its server runs, and how its CLI finds that server.

use std::path::PathBuf;
use std::time::Duration;

use proofrun_agents::Shell;
use proofrun_check::{Errand, Owner};
use proofrun_process::create_private_dir;

use super::task::{Done, Task, Workplace};
use crate::store::write_json;

/// The first argument that makes the binary that server. The second is a file that holds a job,
/// whose last word is to be replaced by each command.
pub const SHELL_ARG: &str = "__shell";
const TIMEOUT: Duration = Duration::from_mins(10);

impl Task<'_> {
    /// It holds the values of the variables that commands get, so it is there only during the call.
    pub(super) fn shell_file(&self) -> PathBuf {
        self.folder().join("shell.json")
    }

    /// That of the call whose conversation this one continues, since the CLI may keep it there.
    fn scratch(&self, resumes: bool) -> PathBuf {
        let earlier = self
            .order
            .earlier
            .iter()
            .filter(|_| resumes)
            .map(|it| self.dir.attempt(&it.node, it.attempt).join("scratch"));
        earlier
            .flat_map(|folder| folder.canonicalize())
            .next()
            .unwrap_or_else(|| self.folder().join("scratch"))
    }

    pub(super) fn shell(&self, place: &Workplace<'_>, resumes: bool) -> Done<Option<Shell>> {
        let Some(confinement) = &self.host.confinement else { return Ok(None) };
        let (folder, scratch) = (&self.folder().join("shell"), self.scratch(resumes));
        [folder, &scratch].iter().try_for_each(|it| create_private_dir(it))?;
        let link = self.folder().join("scratch");
        if link.symlink_metadata().is_err() {
            std::os::unix::fs::symlink(&scratch, link)?;
        }
        let surroundings = self.surroundings(place, None, Owner::Agent)?;
        let job = surroundings.job(
            Errand { command: "", cwd: &place.cwd, folder, timeout: TIMEOUT },
            false,
            |_| {},
        )?;
        write_json(&self.shell_file(), &job)?;
        Ok(Some(Shell {
            program: self.host.runner.program().to_string_lossy().into_owned(),
            args: vec![SHELL_ARG.into(), self.shell_file().to_string_lossy().into_owned()],
            patience: TIMEOUT + Duration::from_mins(1),
            network: confinement.network,
            variables: job.env.into_iter().filter_map(|(name, value)| value.map(|_| name)).collect(),
            scratch,
        }))
    }
}
