# A review's events run the pull request's own copy of a workflow, so this one
# holds no token or secret and does nothing. Its end starts the Tiergate workflow
# from the default branch, which reads the review from GitHub.
name: Tiergate relay

on:
  pull_request_review:
    types: [submitted, dismissed]
  pull_request_review_comment:
    types: [created]

permissions: {}

jobs:
  relay:
    name: tiergate (relay)
    if: >-
      github.event_name == 'pull_request_review' && (github.event.review.state != 'commented' || contains(github.event.review.body, '/tiergate')) ||
      github.event.comment.in_reply_to_id || contains(github.event.comment.body, '/tiergate')
    runs-on: ubuntu-latest
    timeout-minutes: 5
    steps:
      - run: "true"
