//! `proofrun check`: judge a branch or a working tree, with no model.

use clap::Args;
use proofrun_check::{OPT_OUT_FLAG, Request, Signal};
use proofrun_git::Repo;
use proofrun_receipt::{Actor, Level, Progress, Reason, Receipt, Verdict, shell_word};

use crate::args::{ControlArgs, Format, VerifyArgs};
use crate::context::Context;
use crate::exit::{Result, usage};
use crate::launch::question::Question;
use crate::terminal;

#[derive(Args)]
pub struct CheckArgs {
    /// Compare with the merge base against this revision [default: the default branch]
    #[arg(long, value_name = "REV")]
    base: Option<String>,
    /// Judge this revision, in a scratch copy [default: the working tree]
    #[arg(long, value_name = "REV")]
    head: Option<String>,
    /// Approve the open items of this very change, by the id in its receipt
    #[arg(long, value_name = "ID")]
    approve: Option<String>,
    #[command(flatten)]
    verify: VerifyArgs,
    /// Go without a verify command although the project has a build; this is recorded
    #[arg(long, conflicts_with = "verify_cmd")]
    accept_no_build_evidence: bool,
    #[command(flatten)]
    controls: ControlArgs,
    /// How to print the receipt
    #[arg(long, default_value = "text")]
    format: Format,
}

pub fn run(args: &CheckArgs, context: &Context) -> Result {
    let actor = context.actor();
    if args.approve.is_some() && actor == Actor::Agent {
        return Err(usage("an agent cannot approve a change; ask your person to type this command"));
    }
    let repo = Repo::discover(&context.cwd).map_err(usage)?;
    let repo = repo.ok_or_else(|| usage("`check` compares revisions, so run it inside a git repository"))?;
    let head = commit(&repo, "--head", args.head.as_deref().unwrap_or("HEAD"))?;
    let base = merge_base(&repo, args.base.as_deref(), &head)?;
    let tree = |commit: &str| repo.git(["rev-parse", &format!("{commit}^{{tree}}")]).text();
    let head = if args.head.is_some() { tree(&head)? } else { repo.snapshot()? };

    let verify = args.verify.verify();
    let question = Question::ask(context, Some(&repo), verify.is_some(), args.accept_no_build_evidence)?;
    // Only the controls need the state folder; a static check also works where nothing is writable.
    if let (Err(failure), Some(_)) = (question.log(context, "check", "unanswered"), &verify) {
        return Err(failure);
    }
    let Question { signals, record } = question;
    let logs = tempfile::Builder::new().prefix("proofrun-check").tempdir()?;
    let mut checked = proofrun_check::check(&Request {
        repo: &repo,
        folder: &context.cwd,
        base: &tree(&base)?,
        head: &head,
        head_is_working_tree: args.head.is_none(),
        build_evidence: Some(&record),
        verify: verify.as_ref(),
        options: &args.controls.options(),
        agent_windows: &[],
        runner: &context.runner,
        env: &context.env,
        stop_file: None,
        logs: logs.path(),
        cache: &context.home.join("cache"),
        progress: &terminal::note,
    })
    .map_err(|error| match error {
        proofrun_check::Error::Policy(message) => usage(message),
        other => other.into(),
    })?;
    match (&args.approve, checked.approval_id()) {
        (Some(given), Some(id)) if *given == id => checked.approve(actor),
        (Some(given), Some(_)) => {
            terminal::note(&format!("approval {given} is for another change; not applied"))
        }
        _ => {}
    }
    let mut receipt = Receipt::new(Progress::Complete, None, Some(record), checked);
    receipt.next_action = next_action(&receipt, args, &signals);
    Ok(context.conclude_as(args.format, &receipt))
}

fn commit(repo: &Repo, flag: &str, revision: &str) -> Result<String> {
    repo.resolve(&format!("{revision}^{{commit}}"))?.ok_or_else(|| match revision {
        "HEAD" => usage("this repository has no commit to compare with; commit first"),
        _ if is_shallow(repo) => usage(format!("{flag} {revision} is not in this shallow clone; {DEEPEN}")),
        _ => usage(format!("{flag} {revision} names no commit; check its spelling, or run `git fetch`")),
    })
}

const DEEPEN: &str = "run `git fetch --unshallow origin '+refs/heads/*:refs/remotes/origin/*'`";

fn is_shallow(repo: &Repo) -> bool {
    repo.common_dir().join("shallow").exists()
}

fn merge_base(repo: &Repo, base: Option<&str>, head: &str) -> Result<String> {
    let name = base.map_or_else(|| default_branch(repo), Ok)?;
    let found = repo.git(["merge-base", &commit(repo, "--base", name)?, head]).answer()?;
    found.ok_or_else(|| match is_shallow(repo) {
        true => usage(format!("this shallow clone lacks the merge base with {name}; {DEEPEN}")),
        false => usage(format!("{name} shares no history with the change; name another with --base")),
    })
}

fn default_branch(repo: &Repo) -> Result<&'static str> {
    for name in ["origin/HEAD", "main", "master", "trunk", "origin/main", "origin/master"] {
        if repo.resolve(name)?.is_some() {
            return Ok(name);
        }
    }
    let fetch = if is_shallow(repo) { format!(", or {DEEPEN}") } else { String::new() };
    Err(usage(format!("found no default branch to compare with; name one with --base{fetch}")))
}

fn next_action(receipt: &Receipt, args: &CheckArgs, signals: &[Signal]) -> String {
    let checked = &receipt.checked;
    let open = |reason| checked.ledger.open_gaps().any(|gap| gap.reason == reason);
    let again = args.retyped();
    let approve = format!("{again} --approve {}", receipt.approval.as_deref().unwrap_or_default());
    match receipt.verdict {
        Some(Verdict::Passed) => "Nothing is open; the change is ready to merge.".into(),
        Some(Verdict::Failed)
            if checked
                .findings
                .iter()
                .any(|finding| finding.remedy.is_some() && finding.level == Level::Block) =>
        {
            format!("Declare the controls shown, or take the tool out, then run: {again}")
        }
        Some(Verdict::Review) if checked.ledger.open_gaps().next().is_some() => {
            format!("Read the findings and {}; to accept them all, run: {approve}", receipt.open_gaps())
        }
        Some(Verdict::Review) => format!("Read the findings; if they are intended, run: {approve}"),
        Some(Verdict::Unproven) if open(Reason::NoCommand) => {
            let guess = shell_word(signals.first().map_or("CMD", |signal| signal.suggestion));
            let gaps = receipt.open_gaps();
            format!(
                "No command checked {gaps}; opt out with {OPT_OUT_FLAG}, or run: {again} --verify-cmd {guess}"
            )
        }
        Some(Verdict::Unproven) if open(Reason::NoChange) => {
            "Nothing differs from the base (no-change); for the last commit, add: --base HEAD~1".into()
        }
        Some(Verdict::Unproven) => format!("Close {}, or accept that with: {approve}", receipt.open_gaps()),
        _ => format!("Fix what failed, then run: {again}"),
    }
}

impl CheckArgs {
    /// The command that reaches the same result again.
    fn retyped(&self) -> String {
        let valued =
            [("--base", &self.base), ("--head", &self.head), ("--verify-cmd", &self.verify.verify_cmd)];
        let switches = [
            (OPT_OUT_FLAG, self.accept_no_build_evidence),
            ("--no-controls", self.controls.no_controls),
            ("--require executed", self.controls.require.is_some()),
            ("--strict", self.controls.strict),
        ];
        let mut words = vec!["proofrun check".to_owned()];
        words.extend(
            valued.iter().filter_map(|(flag, v)| Some(format!("{flag} {}", shell_word(v.as_ref()?)))),
        );
        words.extend(switches.iter().filter(|(_, on)| *on).map(|(flag, _)| (*flag).to_owned()));
        words.extend(self.controls.controls_budget.map(|d| format!("--controls-budget {}ms", d.as_millis())));
        words.join(" ")
    }
}
