//! Stage `build`: runs the command, and gives every changed file its entry.

use std::time::Duration;

use proofrun_git::Change;
use proofrun_lang::{Role, is_code, marker};
use proofrun_receipt::node::Activity;
use proofrun_receipt::trials::{self, BuildFact, Doubt, Free, Proof, Unread};
use proofrun_receipt::{
    Answer, Bar, Checked, Evidence, Gap, How, Location, OpenLedger, Reason, Stage, Strength, name_of,
};

use crate::bench::Bench;
use crate::error::Result;
use crate::gaming;
use crate::ignored::Edited;
use crate::inquiry::{Entry, Judgement};
use crate::lab::Kept;
use crate::meanwhile::Aftermath;
use crate::reading::{Reading, entry_points};
use crate::request::{Request, Verify};

/// The subjects of gaps that are about no single file.
const WHOLE: &str = "the change";
const COMMAND: &str = "the verify command";

struct Account<'a> {
    request: &'a Request<'a>,
    ledger: OpenLedger<BuildFact>,
    bar: Bar,
    /// The working tree after the verify run, less what others wrote meanwhile.
    disk: Option<String>,
    adopted: Option<String>,
}

/// Answers "did the command check it?".
pub fn examine(
    request: &Request,
    change: &Change,
    reading: &Reading,
    policy: Option<Bar>,
) -> Result<(Checked<BuildFact>, Option<Aftermath>)> {
    let ledger = OpenLedger::new(Stage::Build, change.deltas().map(|delta| &delta.path));
    let mut account =
        Account { request, ledger, bar: request.options.bar(policy), disk: None, adopted: None };
    for (path, settled) in &reading.settled {
        account.enter(path, settled.clone().map(|rule| (How::Cleared, trials::Checked::Free(rule))));
    }
    let mut checked = match request.verify {
        Some(verify) => account.with_command(change, reading, verify)?,
        None => account.without_command(change, reading),
    };
    let aftermath = account
        .disk
        .take()
        .map(|disk| Aftermath::of(request.repo, disk, account.adopted.take()))
        .transpose()?;
    aftermath
        .iter()
        .flat_map(|it| &it.foreign)
        .for_each(|path| _ = account.exclude(path, Doubt::EditedMeanwhile));
    checked.ledger = account.ledger.close()?;
    Ok((checked, aftermath))
}

fn reason(doubt: &Doubt) -> Reason {
    match doubt {
        Doubt::NoCommand => Reason::NoCommand,
        Doubt::CommandFailed => Reason::CommandFailed,
        Doubt::NoChange => Reason::NoChange,
        Doubt::BuildAppeared(_) => Reason::BuildAppeared,
        Doubt::IgnoredEdit => Reason::IgnoredEdit,
        Doubt::CommandWrote => Reason::CommandWrote,
        Doubt::NoControls => Reason::NoControls,
        Doubt::Unread(Unread::Name | Unread::NoText) => Reason::Opaque,
        Doubt::Unread(Unread::Size | Unread::Nesting) => Reason::TooLarge,
        Doubt::Unread(Unread::Encoding) | Doubt::Unparsed { .. } => Reason::Unparsed,
        Doubt::OverBudget(_) => Reason::OverBudget,
        Doubt::PointsHome(_) | Doubt::FailsInCopy { .. } => Reason::NotReproducible,
        Doubt::RunnerRanNone | Doubt::TestsLeftOut(_) => Reason::NoTestsRan,
        Doubt::NotExecuted(_) | Doubt::NoFunctions => Reason::NotExecuted,
        Doubt::NotTested(_) | Doubt::Survived(_) => Reason::NotTested,
        Doubt::Strict => Reason::Unclassified,
        Doubt::Unread(Unread::Submodule)
        | Doubt::EditedMeanwhile
        | Doubt::Unusable(..)
        | Doubt::Objected(..)
        | Doubt::Flaky(_)
        | Doubt::Unnoticed
        | Doubt::TestsUnnoticed
        | Doubt::CannotFail
        | Doubt::IgnoresStatus => Reason::NotChecked,
    }
}

impl Account<'_> {
    fn exclude(&mut self, subject: &str, doubt: Doubt) -> &mut Gap<BuildFact> {
        let line = match &doubt {
            Doubt::Unparsed { line, .. } => Some(*line),
            Doubt::NotExecuted(function) => function.source_ref.line,
            Doubt::NotTested(functions) => functions.first().and_then(|it| it.source_ref.line),
            Doubt::Survived(survivor) => survivor.source_ref.line,
            _ => None,
        };
        let gap = self.ledger.exclude(subject, reason(&doubt), BuildFact::Doubt(doubt));
        gap.source_ref = line.map(|line| Location::line(subject, line));
        gap
    }

    fn enter(&mut self, path: &str, entry: Entry) {
        match entry {
            Ok((_, trials::Checked::Free(Free::Housekeeping))) if self.request.options.strict => {
                self.exclude(path, Doubt::Strict);
            }
            Ok((how, detail)) => self.ledger.analyse(path, how, Some(BuildFact::Checked(detail))),
            // No control would have been able to read it either.
            Err(doubt @ Doubt::Unread(_)) if self.request.options.no_controls => {
                self.exclude(path, doubt).accepted_by = Some("--no-controls".into());
            }
            Err(doubt) => _ = self.exclude(path, doubt),
        }
    }

    fn with_command(
        &mut self,
        change: &Change,
        reading: &Reading,
        verify: &Verify,
    ) -> Result<Checked<BuildFact>> {
        let request @ Request { repo, options, .. } = self.request;
        let mut bench = Bench::new(request, change, reading, verify);
        let mut edited = bench.ignored_edits()?;
        if reading.roles.is_empty() {
            self.exclude(WHOLE, Doubt::NoChange);
        }

        (request.progress)(Activity::Verifying(verify.command.clone()));
        let (run, results) = match request.working {
            Some(_) => verify.in_place(request)?,
            None => bench.lab()?.verify()?,
        };
        self.disk = request.working.map(|working| bench.own_edits(&working.tree, &run)).transpose()?;
        if run.passed() && !options.no_controls {
            let written = bench.written(self.disk.as_deref())?;
            if request.adopts && !written.is_empty() {
                self.adopted =
                    Some(repo.edited(request.head, written.iter().map(|it| (&it.name, it.head.as_ref())))?);
                reading.files.iter().for_each(|file| _ = self.exclude(&file.path, Doubt::CommandWrote));
                return Ok(Checked { command: Some(run), ..Checked::default() });
            }
            written.iter().for_each(|edit| _ = self.exclude(&edit.path, Doubt::CommandWrote));
            bench.clear_products(&mut edited)?;
        }
        for Edited { top, files } in edited {
            self.exclude(&top, Doubt::IgnoredEdit).source_ref = files.into_iter().next().map(Location::file);
        }
        let (mut judgement, mut trials) = (Judgement::default(), 0);
        if run.passed() {
            Kept::new(request, &verify.command)?.write_verified(&results)?;
        }
        if !run.passed() {
            reading.files.iter().for_each(|file| _ = self.exclude(&file.path, Doubt::CommandFailed));
        } else if reading.files.is_empty() {
            let rules = Vec::from_iter(reading.settled.values().flatten().copied());
            let is_all = !rules.is_empty() && rules.len() == reading.settled.len();
            judgement.evidence.strength = if is_all { Strength::None } else { Strength::Built };
            judgement.proof.extend(is_all.then_some(Proof::OnlyFree(rules)));
        } else if options.no_controls {
            for file in &reading.files {
                self.exclude(&file.path, Doubt::NoControls).accepted_by = Some("--no-controls".into());
            }
        } else {
            let lab = bench.lab()?;
            judgement = lab.examine(self.bar, Duration::from_secs_f64(run.seconds), &results)?;
            trials = lab.trials;
        }
        let Judgement { entries, shortfalls, doubts, mut findings, proof, mut evidence } = judgement;
        for (file, entry) in reading.files.iter().zip(entries) {
            let is_unread = is_code(&file.path) && reading.head.source(&file.path).is_none();
            let is_broken = matches!(entry, Ok((_, trials::Checked::Broken { .. })));
            if self.bar >= Bar::Executed && file.role == Role::Source && is_unread && is_broken {
                self.exclude(&file.path, Doubt::NoFunctions);
            }
            self.enter(&file.path, entry);
        }
        shortfalls.into_iter().for_each(|(path, doubt)| _ = self.exclude(&path, doubt));
        doubts.into_iter().for_each(|doubt| _ = self.exclude(COMMAND, doubt));
        if run.passed() {
            findings.extend(entry_points::findings(
                reading.trees(),
                &Vec::from_iter(reading.roles.keys().cloned()),
            ));
            findings.extend(gaming::findings(reading));
        }
        evidence.tests.ran = evidence.tests.ran.or(results.ran());
        Ok(Checked {
            command: Some(run),
            evidence: Some(Evidence { trials, ..evidence }),
            proof: proof.into_iter().map(BuildFact::Proof).collect(),
            findings: findings.into_iter().map(|finding| finding.map(BuildFact::Found)).collect(),
            ..Checked::default()
        })
    }

    fn without_command(&mut self, change: &Change, reading: &Reading) -> Checked<BuildFact> {
        let record = self.request.build_evidence;
        let answer = record.and_then(|record| record.answer).filter(|answer| *answer != Answer::Attached);
        for path in reading.roles.keys().filter(|path| !reading.settled.contains_key(*path)) {
            self.exclude(path, Doubt::NoCommand).accepted_by = answer.as_ref().map(name_of);
        }
        let in_run = !self.request.agent_windows.is_empty() || record.is_none();
        if reading.roles.is_empty() && !in_run {
            self.exclude(WHOLE, Doubt::NoChange);
        }
        let created = change.deltas().filter(|delta| delta.base.is_none() && marker(&delta.path).is_some());
        let created = Vec::from_iter(created.map(|delta| delta.path.clone()));
        if let (Some(Answer::NoneDetected), Some(first)) = (answer, created.first()) {
            self.exclude(first, Doubt::BuildAppeared(created.clone()));
        }
        Checked::default()
    }
}
