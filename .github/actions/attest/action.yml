name: Nightledger attest
description: Refuse a pull request unless a signed receipt vouches for its exact content.

inputs:
  ledger:
    description: A receipt or a NightWatch ledger. By default, the receipts that the branch brings.
    default: ""
  base:
    description: The ref to compare with. By default, the pull request's base branch.
    default: ""
  scope:
    description: Globs, one a line, in place of the scope in the base's settings.
    default: ""
  strict:
    description: With true, warnings refuse too.
    default: "false"

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v5
      with:
        python-version: "3.12"
        update-environment: false

    # -I keeps the pull request's files, which are in the working folder, off Python's path.
    - id: install
      name: Install Nightledger from this action's own checkout
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        "$PYTHON" -I -m venv "$RUNNER_TEMP/nightledger"
        programs="$RUNNER_TEMP/nightledger/bin"
        if [ "$RUNNER_OS" = Windows ]; then programs=$(cygpath "$RUNNER_TEMP/nightledger/Scripts"); fi
        "$programs/python" -I -m pip install --quiet --prefer-binary "$GITHUB_ACTION_PATH/../../.."
        echo "programs=$programs" >>"$GITHUB_OUTPUT"

    # Inputs travel as variables. In the script's text they would be code.
    - name: Attest
      shell: bash
      env:
        INPUT_LEDGER: ${{ inputs.ledger }}
        INPUT_BASE: ${{ inputs.base }}
        INPUT_SCOPE: ${{ inputs.scope }}
        INPUT_STRICT: ${{ inputs.strict }}
        PROGRAMS: ${{ steps.install.outputs.programs }}
      run: PATH="$PROGRAMS:$PATH" bash "$GITHUB_ACTION_PATH/attest.sh"
