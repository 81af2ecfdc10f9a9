//! Results that are kept by tree, command and environment, so that no trial is run twice.

use std::collections::BTreeMap;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use proofrun_lang::code::among;
use proofrun_process::write_atomically;
use proofrun_receipt::digest;
use proofrun_receipt::trials::Control;

use crate::request::Request;
use crate::trial::{Done, Outcome, Start, Trial};

/// How many files of results a repository keeps.
const MOST: usize = 200;
/// Variables that differ from one shell or attempt to the next, and that no test should read.
const VOLATILE: &str = "_ OLDPWD SHLVL PROOFRUN_RUN PROOFRUN_NODE PROOFRUN_ATTEMPT";

pub struct Kept {
    /// For all trials of this change, and for whole passing runs of its base and its head.
    change: PathBuf,
    base: PathBuf,
    head: PathBuf,
    /// Whether two trials of this command may run side by side. It is empty once the command is known.
    side_by_side: PathBuf,
}

impl Kept {
    /// `carried` stands for the ignored files that trials see.
    pub fn new(home: &Path, request: &Request, command: &str, folder: &str, carried: &str) -> Self {
        let variables: BTreeMap<_, _> =
            request.env.iter().filter(|(name, _)| !among(VOLATILE, name)).collect();
        let setting = serde_json::json!([env!("CARGO_PKG_VERSION"), command, folder, variables, carried]);
        let file = |name: String| home.join("kept").join(digest(name));
        Self {
            change: file(format!("{setting}{}{}", request.base, request.head)),
            base: file(format!("{setting}{}", request.base)),
            head: file(format!("{setting}{}", request.head)),
            side_by_side: file(format!("{command}{folder}")),
        }
    }

    /// A file that is missing or of another form only means that its trials run again.
    pub fn read(&self) -> Vec<Done> {
        let read = |file: &&PathBuf| serde_json::from_slice::<Vec<Done>>(&fs::read(file).ok()?).ok();
        [&self.change, &self.base].iter().find_map(read).into_iter().flatten().collect()
    }

    /// Keeps nothing that chance or a limit may have decided.
    pub fn write(&self, done: &[Done], is_flaky: bool) -> io::Result<()> {
        let whole =
            |it: &&Done| it.trial.control() == Control::Clean && it.trial.only.is_empty() && it.passed();
        let is_unusable =
            |it: &Done| it.trial.start != Start::Base && matches!(it.outcome, Outcome::Unusable(_));
        let Some(clean) = done.iter().find(whole).filter(|_| !is_flaky && !done.iter().any(is_unusable))
        else {
            return Ok(());
        };
        let folder = self.change.with_file_name("");
        fs::create_dir_all(&folder)?;
        let as_base =
            Done { results: clean.results.clone(), ..Done::bare(Trial::of(Start::Base), Outcome::Passed) };
        write_atomically(&self.head, &serde_json::to_vec(&[as_base])?)?;
        write_atomically(&self.change, &serde_json::to_vec(done)?)?;
        if !self.side_by_side.exists() {
            fs::write(&self.side_by_side, "")?;
        }
        let mut files = Vec::new();
        for entry in fs::read_dir(&folder)? {
            let entry = entry?;
            files.push((std::cmp::Reverse(entry.metadata()?.modified()?), entry.path()));
        }
        files.sort();
        files.iter().skip(MOST).try_for_each(|(_, file)| fs::remove_file(file))
    }

    pub fn company(&self) -> Company {
        match fs::read_to_string(&self.side_by_side).as_deref() {
            Ok("safe") => Company::Safe,
            Ok("") => Company::Untried,
            Ok(_) | Err(_) => Company::Alone,
        }
    }

    pub fn set_company(&self, is_safe: bool) -> io::Result<()> {
        fs::write(&self.side_by_side, if is_safe { "safe" } else { "unsafe" })
    }
}

/// What is known of running a command beside itself.
#[derive(Clone, Copy, PartialEq)]
pub enum Company {
    Safe,
    /// The command has been checked before, so a second copy is likely to be used again.
    Untried,
    Alone,
}
