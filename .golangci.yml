version: "2"
linters:
  default: standard
  enable: [bodyclose, copyloopvar, depguard, errorlint, gocritic, intrange, modernize, nolintlint, revive, unconvert, unparam, usestdlibvars, wastedassign]
  settings:
    gocritic:
      disabled-checks: [captLocal]
    nolintlint:
      require-explanation: true
      require-specific: true
    depguard:
      # The import rules of docs/architecture.md. Tests may import any package.
      rules:
        internal:
          files: ["**/internal/**", "!**/models/internal/**", "!**/runner/internal/**", "!**/datasets/internal/**", "!**/reports/internal/**", "!$test"]
          list-mode: lax
          allow: [repro/internal]
          deny: [{pkg: repro/, desc: internal packages import only each other}]
        models:
          files: ["**/models/**", "!$test"]
          list-mode: lax
          allow: [repro/internal, repro/models]
          deny: [{pkg: repro/, desc: models see matrices and nothing else}]
        datasets:
          files: ["**/datasets/**", "!$test"]
          list-mode: lax
          allow: [repro/internal, repro/datasets]
          deny: [{pkg: repro/, desc: datasets import only internal packages}]
        experiments:
          files: ["**/experiments/**", "!$test"]
          list-mode: lax
          allow: [repro/internal, repro/datasets, repro/models]
          deny: [{pkg: repro/, desc: experiments import only datasets and models}]
        record:
          files: ["**/runner/record/**", "!$test"]
          list-mode: lax
          allow: [repro/internal]
          deny: [{pkg: repro/, desc: runner/record is a leaf}]
        runner:
          files: ["**/runner/**", "!$test"]
          list-mode: lax
          deny: [{pkg: repro/reports, desc: data flows from the runner to reports}, {pkg: repro/cmd, desc: nothing imports the command}]
        reports:
          files: ["**/reports/**", "!$test"]
          list-mode: lax
          allow: [repro/internal, repro/experiments, repro/runner/record, repro/reports]
          deny: [{pkg: repro/, desc: reports read records and never train}]
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [repro]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
run:
  allow-parallel-runners: true
