//! What Landlock adds to a job, where the system has it.

use std::io;
use std::process::{Child, Command};

use crate::job::Job;

/// Starts the `command` of `job`.
///
/// In a sandbox it cannot reach the host's abstract sockets, which come with the host's network.
/// Outside one, it may remove and rename only below the job's `deletes`, if it has any.
#[cfg(target_os = "linux")]
pub(crate) fn spawn(command: &mut Command, job: &Job) -> io::Result<Child> {
    use landlock::{
        AccessFs, CompatLevel, Compatible, Ruleset, RulesetAttr, RulesetCreatedAttr, Scope,
        path_beneath_rules,
    };

    use crate::access::Access;

    let removal = AccessFs::RemoveFile | AccessFs::RemoveDir;
    let rules = Ruleset::default().set_compatibility(CompatLevel::HardRequirement);
    let (rules, folders) = match (&job.access, &job.deletes) {
        // A process under rules about files cannot mount, as a sandbox must.
        (Access::Within(sandbox), _) if sandbox.network => (rules.scope(Scope::AbstractUnixSocket), None),
        // Landlock before Linux 5.19 forbids every move between folders, which builds need.
        (Access::Without(_), Some(folders)) => {
            (rules.handle_access(removal | AccessFs::Refer), Some(folders))
        }
        (Access::Within(_), _) | (Access::Without(_), None) => return command.spawn(),
    };
    let Ok(mut rules) = rules.and_then(Ruleset::create) else { return command.spawn() };
    if let Some(folders) = folders {
        let folders = folders.iter().filter(|folder| folder.is_dir());
        let moves = rules.add_rules(path_beneath_rules(["/"], AccessFs::Refer));
        rules = moves
            .and_then(|it| it.add_rules(path_beneath_rules(folders, removal)))
            .map_err(io::Error::other)?;
    }
    // The rules bind one thread, and all that it starts.
    let confined = || {
        rules.restrict_self().map_err(io::Error::other)?;
        command.spawn()
    };
    std::thread::scope(|scope| scope.spawn(confined).join())
        .unwrap_or_else(|it| std::panic::resume_unwind(it))
}

#[cfg(not(target_os = "linux"))]
pub(crate) fn spawn(command: &mut Command, _: &Job) -> io::Result<Child> {
    command.spawn()
}
