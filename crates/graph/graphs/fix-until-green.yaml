# yaml-language-server: $schema=graph.schema.json
#
# One agent, sent back with the failing output until the check passes.
#
#   proofrun run graphs/fix-until-green.yaml --input task='...' --input test='cargo test'
name: fix-until-green
inputs:
  task:
  test: make test
nodes:
  - id: fix
    allowed_tools: [Read, Glob, Grep, Edit, Write]
    outcome: optional
    prompt: |
      {{ inputs.task }}

      Afterwards `{{ inputs.test }}` is run for you. Mend the cause; leave the tests as strict as they are.

  - id: check
    type: check
    depends_on: [fix]
    verify: {command: "{{ inputs.test }}"}
    feedback: {rerun: fix, max: 3}
