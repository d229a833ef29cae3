# yaml-language-server: $schema=../docs/policy.schema.json
tiers:
  T2: {paths: [app/demo, app/standin, reviewer/eval]}
  T3: {paths: [docs, "*.md", app/bench, app/scenario, app/redistest, "**/testdata"]}
exclude: [docs/policy.schema.json]
checks:
  - id: layers
    layers: [cmd, app, reviewer, templates, tiers]
    message: Imports run one way, from cmd through app, reviewer and templates to tiers.
  - id: no-init
    paths: ["**/*.go"]
    forbid: 'func init\(\)'
    message: Wire things up in cmd/tiergate. Every command pays for an init function at start-up.
    examples:
      - {match: ["func init() {}"], no_match: ["func initial() {}"]}
  - id: policy-docs
    when_changed: [tiers/policy.go]
    require_changed: [docs/policy.md]
    severity: minor
    message: If this adds or changes a key, describe it in docs/policy.md.
