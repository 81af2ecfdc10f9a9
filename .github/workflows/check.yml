# proofrun's own Action, on its own pull requests. CI runs the build, so this asks only what a
# change lets an agent do.
name: Check

on:
  pull_request:
  pull_request_review:
    types: [submitted]

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
        with:
          ref: ${{ github.event.pull_request.head.sha }}
          fetch-depth: 0
          persist-credentials: false
      - uses: ./
        with:
          accept-no-build-evidence: true
          approve: >-
            ${{ github.event.review.state == 'approved'
            && contains(fromJSON('["OWNER", "MEMBER", "COLLABORATOR"]'), github.event.review.author_association)
            && github.event.review.body || '' }}
