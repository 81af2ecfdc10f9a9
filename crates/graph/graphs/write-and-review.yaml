# yaml-language-server: $schema=graph.schema.json
#
# One agent writes and another reviews, until the reviewer has nothing left. For a second opinion
# from another model, give the reviewer `runtime: codex`.
#
#   proofrun run graphs/write-and-review.yaml --input task='...' --verify-cmd 'make test'
name: write-and-review
inputs: [task]
nodes:
  - id: write
    allowed_tools: [Read, Glob, Grep, Edit, Write]
    outcome: optional
    prompt: |
      {{ inputs.task }}

      Add tests for what is new, and close with a list of the files that you changed.

  - id: check
    type: check
    depends_on: [write]
    feedback: {rerun: write, max: 3}

  - id: review
    depends_on: [check]
    allowed_tools: [Read, Glob, Grep]
    success_check: {verdict: pass}
    feedback: {rerun: write, max: 3}
    prompt: |
      Review another agent's change. Look for wrong behaviour and missing cases, not for style.
      Its task was: {{ inputs.task }}
