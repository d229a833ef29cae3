# Tiergate without a server. Set the variable TIERGATE_MODEL and the secret
# OPENAI_API_KEY, then require the check "tiergate" on the default branch.
#
# Point each `uses:` at a copy of Tiergate that you trust, pinned to a commit.
# Never add a checkout to `route` or `gate`: they run for forks too, and `gate`
# holds a write token and the model's key.
name: Tiergate

on:
  pull_request_target:
    types: [opened, reopened, synchronize, edited, ready_for_review, converted_to_draft, closed]
  issue_comment:
    types: [created]
  # Reviews arrive through the relay, because their own events run the pull
  # request's copy of a workflow. Add the workflows that the policy takes as evidence.
  workflow_run:
    workflows: [Tiergate relay]
    types: [completed]
  merge_group:
  push: # may change the policy or a merge base; only the default branch's starts a job
    branches: ["**"]
  workflow_dispatch: # looks at every open pull request
  pull_request: # for `verify` alone

permissions: {}

# A job whose name starts with "tiergate (" is never evidence. None may be called
# just "tiergate": it would stand in for the required check.
jobs:
  route:
    name: tiergate (route)
    if: >-
      github.event_name == 'workflow_dispatch' ||
      github.event_name == 'workflow_run' && github.event.workflow_run.conclusion != 'skipped' ||
      github.event_name == 'push' && github.ref_name == github.event.repository.default_branch
    runs-on: ubuntu-latest
    timeout-minutes: 15
    permissions:
      contents: read
      pull-requests: read
    outputs:
      pulls: ${{ steps.route.outputs.pulls }}
    steps:
      - id: route
        uses: tiergate/tiergate/deploy/action@main
        with:
          command: route

  gate:
    name: tiergate (action)
    needs: route
    if: >-
      !cancelled() && (
        github.event_name == 'pull_request_target' || github.event_name == 'merge_group' ||
        github.event_name == 'issue_comment' && github.event.issue.pull_request && contains(github.event.comment.body, '/tiergate') ||
        needs.route.result == 'success' && needs.route.outputs.pulls != '[]'
      )
    strategy:
      fail-fast: false
      max-parallel: 4
      matrix:
        pull: ${{ fromJSON(needs.route.outputs.pulls || format('[{0}]', github.event.pull_request.number || github.event.issue.number || 0)) }}
    concurrency:
      group: tiergate-${{ matrix.pull || github.sha }}
      cancel-in-progress: false
    runs-on: ubuntu-latest
    timeout-minutes: 90
    permissions:
      checks: write
      contents: read
      issues: read
      pull-requests: write
      statuses: read
    steps:
      - uses: tiergate/tiergate/deploy/action@main
        with:
          pull: ${{ matrix.pull }}
          model: ${{ vars.TIERGATE_MODEL }}
          openai-base-url: ${{ vars.OPENAI_BASE_URL }}
          openai-api-key: ${{ secrets.OPENAI_API_KEY }}

  # Runs the pull request's own commands, so it gets no secret and cannot write.
  # The policy counts it with `evidence: [{check: verify, verifies: true}]`.
  verify:
    # Other events skip this job, and a skipped "verify" would be missing evidence.
    name: ${{ github.event_name == 'pull_request' && 'verify' || 'tiergate (no verify)' }}
    if: github.event_name == 'pull_request'
    concurrency:
      group: tiergate-verify-${{ github.event.pull_request.number }}
      cancel-in-progress: true
    runs-on: ubuntu-latest
    timeout-minutes: 25
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v4
        with:
          ref: ${{ github.event.pull_request.head.sha }}
          fetch-depth: 0
          persist-credentials: false
      # Set up your project's tools here.
      - uses: tiergate/tiergate/deploy/action@main
        with:
          command: verify
