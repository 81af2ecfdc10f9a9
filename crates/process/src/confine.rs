//! Keeps a command from deleting outside some folders, where the system can.

use std::io;
use std::path::PathBuf;
use std::process::{Child, Command};

/// Starts `command`, which may remove and rename only below `folders`, if any are given.
#[cfg(target_os = "linux")]
pub(crate) fn spawn(command: &mut Command, folders: Option<&[PathBuf]>) -> io::Result<Child> {
    use landlock::{
        AccessFs, CompatLevel, Compatible, Ruleset, RulesetAttr, RulesetCreatedAttr, path_beneath_rules,
    };

    let Some(folders) = folders else { return command.spawn() };
    let removal = AccessFs::RemoveFile | AccessFs::RemoveDir;
    // Landlock before Linux 5.19 forbids every move between folders, which builds need.
    let rules = Ruleset::default().set_compatibility(CompatLevel::HardRequirement);
    let Ok(rules) = rules.handle_access(removal | AccessFs::Refer).and_then(Ruleset::create) else {
        return command.spawn();
    };
    // The rules bind one thread, and all that it starts.
    let confined = || {
        let folders = folders.iter().filter(|folder| folder.is_dir());
        let rules = rules.add_rules(path_beneath_rules(["/"], AccessFs::Refer));
        let rules = rules.and_then(|rules| rules.add_rules(path_beneath_rules(folders, removal)));
        rules.and_then(landlock::RulesetCreated::restrict_self).map_err(io::Error::other)?;
        command.spawn()
    };
    std::thread::scope(|scope| scope.spawn(confined).join())
        .unwrap_or_else(|it| std::panic::resume_unwind(it))
}

#[cfg(not(target_os = "linux"))]
pub(crate) fn spawn(command: &mut Command, _: Option<&[PathBuf]>) -> io::Result<Child> {
    command.spawn()
}
