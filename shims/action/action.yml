name: Set up tfshim
description: Put tfshim in front of terraform and tofu for the rest of the job. Needs Python 3.11.
inputs:
  version:
    description: >-
      The Terraform release to use everywhere in the job. Without it, each directory's pin counts,
      or else the binary that is on PATH.
    default: ""
outputs:
  history:
    description: The directory with the backups of the state. They hold secrets.
    value: ${{ steps.install.outputs.history }}
runs:
  using: composite
  steps:
    - id: install
      shell: bash
      env:
        VERSION: ${{ inputs.version }}
      run: |
        export TFSHIM_HOME="$RUNNER_TEMP/tfshim"
        "$(command -v python3 || command -v python)" -m venv "$TFSHIM_HOME/venv"
        scripts="$TFSHIM_HOME/venv/bin"
        [ -d "$scripts" ] || scripts="$TFSHIM_HOME/venv/Scripts"
        "$scripts/python" -m pip install --quiet "$GITHUB_ACTION_PATH/../.."
        "$scripts/tfshim" install
        cp "$scripts"/tfshim* "$TFSHIM_HOME/bin"
        if [ -n "$VERSION" ]; then
          "$scripts/tfshim" get "$VERSION"
          echo "TFENV_TERRAFORM_VERSION=$VERSION" >> "$GITHUB_ENV"
        fi
        echo "TFSHIM_HOME=$TFSHIM_HOME" >> "$GITHUB_ENV"
        echo "$TFSHIM_HOME/bin" >> "$GITHUB_PATH"
        echo "history=$TFSHIM_HOME/history" >> "$GITHUB_OUTPUT"
