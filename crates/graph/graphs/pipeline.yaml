# yaml-language-server: $schema=graph.schema.json
#
# The stages of `proofrun start`, to adapt. The approved work is left on its branch; add a `run:`
# node after `ship` to release it.
#
#   proofrun run graphs/pipeline.yaml --input goal='...' --verify-cmd 'make test'
name: pipeline
inputs: [goal]
nodes:
  - id: define
    worktree: work
    allowed_tools: [Read, Glob, Grep]
    outcome: required
    prompt: |
      Read the repository, change nothing, and turn this goal into a short specification: what must
      be true afterwards, as a numbered list that someone could check, and what is out of scope.

      {{ inputs.goal }}

  - id: plan
    depends_on: [define]
    worktree: work
    allowed_tools: [Read, Glob, Grep]
    outcome: required
    prompt: |
      Read the repository, change nothing, and plan the smallest change that meets the
      specification. Name the files to edit and the tests to add. Write each task on its own line,
      between task tags as in <task>Rename the option.</task>. Only if a task turns on a decision
      that is a person's to make, give its opening tag the attribute gate="blocking-human".

      The goal: {{ inputs.goal }}

      The specification:
      {{ artifacts.define | inline }}

  - id: approve-plan
    type: gate
    depends_on: [plan]
    worktree: work
    prompt: |
      Write the code for this plan?
      {{ artifacts.plan | inline }}
    feedback: {rerun: plan, max: 5}

  - id: code
    depends_on: [approve-plan]
    worktree: work
    allowed_tools: [Read, Glob, Grep, Edit, Write]
    outcome: required
    checkpoint: ask
    timeout: 1h
    prompt: |
      Carry out the plan, with tests that fail without the new behaviour. The project's own tests are
      run for you afterwards, and your work is committed for you. Close with a short report: what you
      changed, and what you could not confirm.

      The goal: {{ inputs.goal }}

      The specification:
      {{ artifacts.define | inline }}

      The plan:
      {{ artifacts.plan | inline }}

  # These three return to `code`, so they share one count of rounds.
  - id: check
    type: check
    depends_on: [code]
    worktree: work
    feedback: {rerun: code, max: 5}

  - id: validate
    depends_on: [check]
    worktree: work
    allowed_tools: [Read, Glob, Grep]
    success_check: {verdict: pass}
    feedback: {rerun: code, max: 5}
    prompt: |
      Another agent changed this repository. Change nothing. Go through the specification point by
      point, and judge from the files whether each is met and tested. Where the person has left a
      note that differs from the specification, the note decides.

      The goal: {{ inputs.goal }}

      The specification:
      {{ artifacts.define | inline }}

  - id: ship
    type: gate
    depends_on: [validate]
    worktree: work
    prompt: Accept this change?
    feedback: {rerun: code, max: 5}
