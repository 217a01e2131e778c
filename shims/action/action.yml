name: Set up tfshim
description: Put tfshim in front of terraform and tofu for the rest of the job.
inputs:
  version:
    description: >-
      The Terraform release to use everywhere in the job. Without it, each directory's pin counts,
      or else the binary that is on PATH.
    default: ""
  archive:
    description: >-
      The path or address of tfshim's archive. Without it, the one in this action's dist/ is used,
      or else the one that was released with this version of the action.
    default: ""
  sha256:
    description: The archive's checksum. Without it, a download needs a SHA256SUMS file beside it.
    default: ""
outputs:
  history:
    description: The directory with the backups of the state. They hold secrets.
    value: ${{ steps.install.outputs.history }}
runs:
  using: composite
  steps:
    - id: install
      # A job's container may have no bash.
      shell: ${{ runner.os == 'Windows' && 'bash' || 'sh' }}
      env:
        VERSION: ${{ inputs.version }}
        ARCHIVE: ${{ inputs.archive }}
        SHA256: ${{ inputs.sha256 }}
        REPOSITORY: ${{ github.action_repository }}
      run: |
        sh "$GITHUB_ACTION_PATH/install.sh"
