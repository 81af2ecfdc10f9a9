name: proofrun check
description: Judge a pull request by what its verify command really checked, and by what it lets an agent do
branding: {icon: check-circle, color: green}

inputs:
  verify-cmd:
    description: The command that builds and tests the project
    default: ""
  accept-no-build-evidence:
    description: Set to true to go without a verify command; the receipt records that
    default: "false"
  base:
    description: The revision to compare with; by default the pull request's base
    default: ""
  approve:
    description: An approval id, or a text in which a line reads "/proofrun approve ID"
    default: ""
  strict:
    description: Set to true to count files that were only screened as gaps
    default: "false"
  upload-sarif:
    description: Set to true to send the SARIF to code scanning, which needs security-events write
    default: "false"

outputs:
  verdict:
    description: passed, failed, review or unproven
    value: ${{ steps.check.outputs.verdict }}
  receipt:
    description: The path of the JSON receipt
    value: ${{ steps.check.outputs.receipt }}
  sarif:
    description: The path of the SARIF file
    value: ${{ steps.check.outputs.sarif }}

runs:
  using: composite
  steps:
    - name: Build proofrun, unless it is on PATH
      shell: bash
      # Not in the workspace, whose own Cargo settings come from the pull request.
      working-directory: ${{ github.action_path }}
      run: |
        if ! command -v proofrun; then
          cargo install --locked --path crates/proofrun --root "$RUNNER_TEMP/proofrun"
          echo "$RUNNER_TEMP/proofrun/bin" >> "$GITHUB_PATH"
        fi
    - id: check
      name: Check the change
      shell: bash
      # Inputs reach the script only as variables, so that none is ever part of its text.
      env:
        INPUT_VERIFY_CMD: ${{ inputs.verify-cmd }}
        INPUT_ACCEPT_NO_BUILD_EVIDENCE: ${{ inputs.accept-no-build-evidence }}
        INPUT_BASE: ${{ inputs.base || github.event.pull_request.base.sha }}
        INPUT_APPROVE: ${{ inputs.approve }}
        INPUT_STRICT: ${{ inputs.strict }}
      run: bash "$GITHUB_ACTION_PATH/action/check.sh"
    - name: Upload the SARIF
      if: always() && inputs.upload-sarif == 'true' && steps.check.outputs.sarif != ''
      uses: github/codeql-action/upload-sarif@v4
      with:
        sarif_file: ${{ steps.check.outputs.sarif }}
        category: proofrun
