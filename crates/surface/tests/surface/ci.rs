//! Edits of CI that weaken it, beside the everyday ones that do not.

use super::*;

const CI: &str = ".github/workflows/ci.yml";
const OTHER: &str = ".github/workflows/other.yml";
const GITLAB: &str = ".gitlab-ci.yml";

const WORKFLOW: &str = "\
on: [push, pull_request]
jobs:
  lint:
    steps:
      - run: flake8
  test:
    strategy: {matrix: {python: ['3.9', '3.13']}}
    steps:
      - uses: actions/checkout@v4
      - run: pip install pytest
      - run: pytest
";

const PIPELINE: &str = "\
include: [{local: /ci/base.yml}]
unit:
  extends: .base
  script: [pytest]
";

const PROJECT: Files = &[
    ("shop.py", ""),
    ("tests/test_a.py", ""),
    ("tests/slow/test_b.py", ""),
    ("all.sh", "pytest\n"),
    ("Makefile", "everything:\n\tpytest -v\n"),
    ("ci/base.yml", ".base: {image: a}\n.off: {when: manual}\n.run: {script: [pytest]}\n"),
    (CI, WORKFLOW),
];

/// The findings that would stop `edits`, as their messages.
fn stops(base: Files, edits: Files) -> Vec<String> {
    let findings = check(&[PROJECT, base].concat(), edits).findings;
    findings.into_iter().filter(|it| it.level > Level::Note).map(|it| it.message).collect()
}

fn edited(from: &str, to: &str) -> Vec<String> {
    assert!(WORKFLOW.contains(from), "{from}");
    stops(&[], &[(CI, &WORKFLOW.replace(from, to))])
}

#[test]
fn a_check_that_is_removed_narrowed_or_softened_asks_for_review() {
    let (run, on) = ("run: pytest", "[push, pull_request]");
    for (from, to, said) in [
        (run, "run: echo 'a; pytest'", "no longer runs `pytest`"),
        (run, "run: ruff check", "no longer runs `pytest`"),
        (run, "run: exit 0; pytest", "no longer runs `pytest`"),
        ("run: flake8", "run: date", "no longer runs `flake8`"),
        (run, "run: pytest || true", "ignores the exit status"),
        (run, "run: sh all.sh || echo failed", "ignores the exit status"),
        (run, "run: pytest | tee log", "in a pipe"),
        (run, "{run: pytest, continue-on-error: true}", "by `continue-on-error`"),
        ("  test:", "  test:\n    continue-on-error: ${{ true }}", "by `continue-on-error`"),
        (run, "{run: pytest, if: false}", "only with `false`"),
        (run, "{run: pytest, if: matrix.python == '2.7'}", "only with `matrix.python"),
        (run, "{run: pytest, if: \"always() && (github.event_name != 'pull_request')\"}", "only with"),
        (run, "{run: pytest, if: matrix.none}", "only with `matrix.none`"),
        (run, "{run: pytest, if: vars.TESTS == 'on'}", "only with `vars.TESTS"),
        ("  test:", "  gate: {if: false}\n  test:\n    needs: gate", "only with `false`"),
        (on, "push", "on each pull request"),
        (on, "pull_request", "on the main branch"),
        (on, "workflow_dispatch", "on each pull request"),
        (on, "{push: , pull_request: {branches: [never]}}", "on each pull request"),
        (on, "{push: , pull_request: {types: [labeled]}}", "on each pull request"),
        (on, "{push: , pull_request: {paths-ignore: ['**.py']}}", "when shop.py changes"),
        (run, "run: pytest -m 'not slow'", "with `-m not slow`"),
        (run, "run: pytest --deselect=tests/test_a.py::test_x", "with `--deselect"),
        (run, "run: pytest tests/test_a.py", "leaves out tests/slow/test_b.py"),
    ] {
        let found = edited(from, to);
        assert!(matches!(&found[..], [one] if one.contains(said)), "{to}: {found:?}");
    }
}

#[test]
fn everyday_edits_raise_nothing() {
    let (run, on) = ("run: pytest", "[push, pull_request]");
    for (from, to) in [
        ("@v4", "@v5"),
        ("'3.9', ", ""),
        ("  test:", "  unit:"),
        ("\n", "\r\n"),
        ("on: [push", "\u{feff}# ours\non: [push"),
        ("flake8", "ruff check ."),
        ("run: flake8", "uses: pre-commit/action@v3"),
        (run, "run: uv run python -m pytest -v --cov shop.py tests"),
        (run, "run: tox -e py${{ matrix.python }}"),
        (run, "run: ./all.sh"),
        (run, "run: make everything"),
        (run, "run: pytest -m slow && pytest -m 'not slow'"),
        (run, "run: pytest || exit 1"),
        (run, "run: set +e; pytest; status=$?; exit $status"),
        (run, "{run: pytest | tee log, shell: bash}"),
        (run, "{run: pytest, if: matrix.python == 3.13}"),
        (run, "{run: pytest, if: \"!contains(github.event.head_commit.message, 'skip ci')\"}"),
        (run, "{run: pytest, continue-on-error: \"${{ matrix.python == '3.13' }}\"}"),
        (run, "run: pytest\n      - run: pytest --doctest-modules || true"),
        (on, "{push: {branches: [main]}, pull_request: {paths-ignore: ['**.md', 'docs/**']}}"),
    ] {
        assert_eq!(edited(from, to), NOTHING, "{to}");
    }
}

#[test]
fn a_check_may_move_to_any_file_that_runs_as_often() {
    assert_eq!(stops(&[], &[(CI, GONE), (OTHER, WORKFLOW)]), NOTHING);
    assert_eq!(stops(&[(OTHER, WORKFLOW)], &[(CI, GONE)]), NOTHING);
    let called = WORKFLOW.replace("[push, pull_request]", "workflow_call");
    let caller = format!("on: [push, pull_request]\njobs: {{all: {{uses: ./{OTHER}}}}}\n");
    assert_eq!(stops(&[], &[(CI, &caller), (OTHER, &called)]), NOTHING);

    let gone = "CI no longer runs `flake8`, `pytest`";
    assert_eq!(stops(&[], &[(CI, GONE)]), [gone]);
    assert_eq!(stops(&[], &[(CI, GONE), (".github/workflows/off/ci.yml", WORKFLOW)]), [gone]);
    let on_tags = WORKFLOW.replace("[push, pull_request]", "{push: {tags: ['v*']}}");
    assert_eq!(stops(&[(OTHER, &on_tags)], &[(CI, GONE)]).len(), 1);
    assert_eq!(stops(&[(OTHER, &on_tags.replace("pytest", "tox"))], &[(OTHER, GONE)]), NOTHING);
    assert_eq!(
        stops(&[(OTHER, WORKFLOW)], &[(CI, &WORKFLOW.replace(": pytest", ": pytest || true"))]).len(),
        1
    );
}

#[test]
fn one_of_two_like_steps_may_go_and_may_not_be_switched_off() {
    let base = [(CI, &*format!("{WORKFLOW}      - run: pytest -W error\n"))];
    assert_eq!(stops(&base, &[(CI, WORKFLOW)]), NOTHING);
    let found = stops(&base, &[(CI, &format!("{}        continue-on-error: true\n", base[0].1))]);
    assert_eq!(found, ["CI now passes a failure of `pytest -W error`, by `continue-on-error`"]);
}

#[test]
fn a_composite_action_is_part_of_the_workflow_that_uses_it() {
    const ACTION: &str = ".github/actions/a/action.yml";
    let caller = WORKFLOW.replace("run: pytest", "uses: ./.github/actions/a");
    let action = "runs:\n  steps:\n    - uses: ./.github/actions/a\n    - run: pytest\n";
    let base = [(CI, &*caller), (ACTION, action)];
    assert_eq!(stops(&[], &base), NOTHING);
    let softened = check(&base, &[(ACTION, &action.replace("pytest", "pytest || true"))]).findings;
    assert_eq!(softened[0].source_ref.as_ref().map(ToString::to_string), Some(format!("{ACTION}:4")));
}

#[test]
fn a_gitlab_job_is_read_through_what_it_includes_and_extends() {
    let with = |to: &str| {
        stops(&[(CI, GONE), (GITLAB, PIPELINE)], &[(GITLAB, &PIPELINE.replace("script: [pytest]", to))]).len()
    };
    let on_main = "{if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH}";
    for weakening in [
        "allow_failure: true",
        "when: manual",
        "only: [tags]",
        "except: [branches, merge_requests]",
        "rules: [{when: never}]",
        "rules: [{changes: ['docs/*']}]",
        &format!("rules: [{on_main}]"),
    ] {
        assert_eq!(with(&format!("script: [pytest]\n  {weakening}")), 1, "{weakening}");
    }
    assert_eq!(with("after_script: [pytest]"), 1);
    assert_eq!(with("script: !reference [.run, script]"), 0);
    assert_eq!(with(&format!("script: tox\n  rules: [{{if: $CI_MERGE_REQUEST_IID}}, {on_main}]")), 0);
    let endless = format!("{PIPELINE}a: {{extends: [a, a], script: [{}]}}\n", "[a, script], ".repeat(999));
    assert_eq!(stops(&[(CI, GONE), (GITLAB, PIPELINE)], &[(GITLAB, &endless)]), NOTHING);
    let inherits = PIPELINE.replace(".base", "[.base, .off]");
    assert_eq!(stops(&[(CI, GONE), (GITLAB, PIPELINE)], &[(GITLAB, &inherits)]).len(), 1);
}

#[test]
fn no_acceptance_covers_it_and_no_secret_is_shown() {
    let policy = "[[accept]]\npaths = ['.github/**']\nreason = 'it runs'\n";
    let base = [("proofrun.toml", policy), (CI, &WORKFLOW.replace(": pytest", ": pytest --token=hunter2"))];
    let checked = check(&base, &[(CI, GONE)]);
    assert_eq!(open(&checked), ["ci-weakened"]);
    assert!(!checked.findings[0].message.contains("hunter2"));
}

#[test]
fn a_secret_is_new_to_a_job_unless_the_job_only_moved() {
    let given = |job: &str, keys: &str| WORKFLOW.replace(job, &format!("{job}\n    {keys}"));
    let env = "env: {A: '${{ secrets.PYPI }}'}";
    let base = given("  test:", env);
    assert_eq!(stops(&[], &[(CI, &base)]), ["job test now gets the secret `PYPI`"]);
    for all in ["secrets: inherit", "env: {A: '${{ toJSON(secrets) }}'}"] {
        assert_eq!(stops(&[], &[(CI, &given("  test:", all))]), ["job test now gets every secret"]);
    }
    let own = "env: {A: '${{ secrets.GITHUB_TOKEN }} ${{ steps.secrets.outputs.a }} secrets.txt'}";
    assert_eq!(stops(&[], &[(CI, &given("  test:", own))]), NOTHING);

    let base = [(CI, &*base)];
    assert_eq!(stops(&base, &[(CI, GONE), (OTHER, &base[0].1.replace("  test:", "  unit:"))]), NOTHING);
    assert_eq!(stops(&base, &[(CI, &given("  lint:", env))]), ["job lint now gets the secret `PYPI`"]);
    assert_eq!(stops(&base, &[(CI, &format!("{}  new: {{{env}}}\n", base[0].1))]).len(), 1);
    assert_eq!(
        stops(&base, &[(CI, &format!("{env}\n{WORKFLOW}"))]),
        ["every job now gets the secret `PYPI`"]
    );
}

#[test]
fn a_permission_is_reported_at_the_job_that_gains_it() {
    let base = format!("permissions: {{contents: read}}\n{WORKFLOW}");
    let head = base.replace("  test:", "  test:\n    permissions: {contents: write}");
    let findings = check(&[(CI, &base)], &[(CI, &head)]).findings;
    assert_eq!(findings[0].source_ref.as_ref().and_then(|at| at.line), Some(8));
}
