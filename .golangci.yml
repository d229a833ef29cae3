version: "2"
run:
  tests: true
  allow-parallel-runners: true
linters:
  default: standard
  enable:
    - bodyclose
    - depguard
    - errorlint
    - gocritic
    - misspell
    - nolintlint
    - unconvert
    - usestdlibvars
  exclusions:
    presets: [std-error-handling]
  settings:
    nolintlint: {require-explanation: true, require-specific: true}
    depguard:
      rules:
        tiers-is-pure:
          files: ["**/tiers/*.go", "!$test"]
          deny:
            - {pkg: github.com/tiergate/tiergate, desc: tiers is the bottom layer}
            - {pkg: os, desc: tiers does no I/O}
            - {pkg: net, desc: tiers does no I/O}
        templates-only-render:
          files: ["**/templates/**", "!$test"]
          deny:
            - {pkg: github.com/tiergate/tiergate/app, desc: templates only render values}
            - {pkg: github.com/tiergate/tiergate/reviewer, desc: templates only render values}
        reviewer-knows-no-host:
          files: ["**/reviewer/**"]
          deny:
            - {pkg: github.com/tiergate/tiergate/app, desc: the engine also runs on the command line}
            - {pkg: github.com/google/go-github, desc: the engine also runs on the command line}
            - {pkg: github.com/redis, desc: the engine also runs on the command line}
            - {pkg: github.com/gin-gonic, desc: the engine also runs on the command line}
        reconcile-knows-no-server:
          files: ["**/app/*.go", "!$test"]
          deny:
            - {pkg: github.com/redis, desc: reconciling must work without the server}
            - {pkg: github.com/gin-gonic, desc: reconciling must work without the server}
formatters:
  enable: [gofmt]
