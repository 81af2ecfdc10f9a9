# yaml-language-server: $schema=graph.schema.json
#
# Two tasks at once, each in its own worktree. The check sees their merged work, and the receipt
# names the branches. Your checkout is left alone.
#
#   proofrun run graphs/two-lanes.yaml --input first='...' --input second='...' --verify-cmd 'make test'
name: two-lanes
inputs: [first, second]
on_fail: continue
nodes:
  - id: first
    worktree: first
    allowed_tools: [Read, Glob, Grep, Edit, Write]
    outcome: optional
    prompt: "{{ inputs.first }}"

  - id: second
    worktree: second
    allowed_tools: [Read, Glob, Grep, Edit, Write]
    outcome: optional
    prompt: "{{ inputs.second }}"

  - id: check
    type: check
    depends_on: [first, second]
    worktree: both
