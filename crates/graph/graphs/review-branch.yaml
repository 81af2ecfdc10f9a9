# yaml-language-server: $schema=graph.schema.json
#
# Two read-only reviews of the current branch, side by side, and one summary. Nothing is edited.
#
#   proofrun run graphs/review-branch.yaml --input base=main && proofrun show last summary
name: review-branch
inputs:
  base: main
nodes:
  - id: diff
    run: git diff --merge-base {{ inputs.base }}

  - id: bugs
    use: reviewer
    depends_on: [diff]
    with:
      focus: wrong behaviour, missing cases and missing tests
      diff: "{{ artifacts.diff | inline }}"

  - id: security
    use: reviewer
    depends_on: [diff]
    with:
      focus: injection, secrets, and input that is trusted too early
      diff: "{{ artifacts.diff | inline }}"

  - id: summary
    depends_on: [bugs, security]
    allowed_tools: [Read, Glob, Grep]
    prompt: |
      Check each finding below against the code. Drop those that do not hold, and list the rest,
      the gravest first, each with its file and line.

      {{ artifacts.bugs | inline }}

      {{ artifacts.security | inline }}
