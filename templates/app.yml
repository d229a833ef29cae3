# The GitHub App manifest. Replace the webhook URL with your server's.
name: Tiergate
url: https://github.com/tiergate/tiergate
description: Reviews each pull request as strictly as its risk requires, and gates the merge.
public: false
hook_attributes:
  url: https://tiergate.example.com/webhook
  active: true
default_permissions:
  checks: write # the gate
  contents: read # the change, the policy and the rules
  issues: read # commands in the timeline
  members: read # teams as owners
  merge_queues: read # merge groups
  metadata: read # people's roles
  pull_requests: write # comments and the matrix
  statuses: read # CI evidence
default_events:
  - check_run
  - check_suite
  - issue_comment
  - merge_group
  - pull_request
  - pull_request_review
  - pull_request_review_comment
  - push
  - status
