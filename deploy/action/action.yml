name: Tiergate
description: Reviews a pull request as strictly as its risk requires, and gates the merge, with no server.

inputs:
  command:
    description: >-
      gate reviews and publishes. route lists the pull requests that an event concerns.
      verify runs the checked-out change's own commands, and is given neither token nor key.
    default: gate
  pull:
    description: The pull request to gate. 0 leaves it to the event.
    default: "0"
  wait:
    description: How long to hold the runner for CI evidence.
    default: 30m
  model:
    description: The model that reviews.
  challenge-model:
    description: Another model on the same server, to challenge findings.
  context-tokens:
    description: The model's context window.
  openai-base-url:
    description: An OpenAI-compatible server, if not OpenAI's.
  openai-api-key:
    description: Its key.
  token:
    description: The token that reads and writes on GitHub.
    default: ${{ github.token }}
  app-slug:
    description: The App that the token belongs to.
    default: github-actions
  app-id:
    description: That App's id. By default it is looked up.
  archive:
    description: The URL of a release archive for the runner. By default Tiergate is built from this action's source.
  archive-sha256:
    description: The archive's checksum, required with it.
  ast-grep:
    description: The version of ast-grep to install from npm for structural rules, or "none".
    default: 0.51.3

outputs:
  pulls:
    description: From route, the pull requests' numbers as a JSON array.
    value: ${{ steps.run.outputs.pulls }}

runs:
  using: composite
  steps:
    # Inputs reach the scripts as variables, never as script text. Installing sees no secret.
    - name: Install Tiergate
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/install.sh"
      env:
        ARCHIVE: ${{ inputs.archive }}
        ARCHIVE_SHA256: ${{ inputs.archive-sha256 }}
        AST_GREP: ${{ inputs.command == 'gate' && inputs.ast-grep || 'none' }}
    - name: Run Tiergate
      id: run
      shell: bash
      run: exec bash "$GITHUB_ACTION_PATH/run.sh"
      env:
        COMMAND: ${{ inputs.command }}
        GITHUB_TOKEN: ${{ inputs.command != 'verify' && inputs.token || '' }}
        OPENAI_API_KEY: ${{ inputs.command == 'gate' && inputs.openai-api-key || '' }}
        OPENAI_BASE_URL: ${{ inputs.command == 'gate' && inputs.openai-base-url || '' }}
        TIERGATE_APP_ID: ${{ inputs.app-id }}
        TIERGATE_APP_SLUG: ${{ inputs.app-slug }}
        TIERGATE_CHALLENGE_MODEL: ${{ inputs.challenge-model }}
        TIERGATE_CONTEXT_TOKENS: ${{ inputs.context-tokens }}
        TIERGATE_MODEL: ${{ inputs.model }}
        TIERGATE_PULL: ${{ inputs.pull }}
        TIERGATE_WAIT: ${{ inputs.wait }}
