fragment: reviewer
description: A read-only review of a diff, with one focus
substitutions: [focus, diff]
node:
  allowed_tools: [Read, Glob, Grep]
  prompt: |
    Review this diff for {{ with.focus }}. Read the code around it. Give each finding with its file
    and line, and say so plainly if there is none.

    {{ with.diff }}
