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
        yaml:
          files: ["!**/internal/strictyaml/**", "!$test"]
          list-mode: lax
          deny: [{pkg: gopkg.in/yaml.v3, desc: "only strictyaml imports it, so that it can be swapped"}]
        internal:
          files: ["**/internal/**", "!**/models/internal/**", "!**/runner/internal/**", "!**/datasets/internal/**", "!**/reports/**", "!$test"]
          list-mode: lax
          allow: [repro/internal]
          deny: [{pkg: repro/, desc: internal packages import only each other}]
        models:
          files: ["**/models/**", "!$test"]
          list-mode: lax
          allow: [repro/internal, repro/samples, repro/models, repro/nn]
          deny: [{pkg: repro/, desc: models see matrices and nothing else}]
        nn:
          files: ["**/nn/*.go", "**/nn/{grassmann,spd,nntest}/*.go", "!$test"]
          list-mode: lax
          allow: [repro/internal, repro/samples, repro/models$, repro/nn]
          deny: [{pkg: repro/, desc: networks know the models' contract and no model}]
        graph:
          files: ["**/nn/graph/*.go", "!$test"]
          list-mode: lax
          allow: [repro/internal, repro/nn/internal]
          deny: [{pkg: repro/, desc: the graph knows no layer}]
        datasets:
          files: ["**/datasets/**", "!$test"]
          list-mode: lax
          allow: [repro/internal, repro/samples, repro/datasets]
          deny: [{pkg: repro/, desc: datasets import only internal packages and samples}]
        # No stage of datasets imports a later one. Each rule keeps a stage from all that come before it.
        before-files:
          files: ["**/datasets/spec/**", "!$test"]
          list-mode: lax
          deny: [{pkg: repro/datasets/internal/files, desc: it is a later stage}]
        before-decode:
          files: ["**/datasets/{spec,internal/files}/**", "!$test"]
          list-mode: lax
          deny: [{pkg: repro/datasets/internal/decode, desc: it is a later stage}]
        before-steps:
          files: ["**/datasets/{spec,internal/files,internal/decode}/**", "!$test"]
          list-mode: lax
          deny: [{pkg: repro/datasets/steps, desc: it is a later stage}]
        before-forms:
          files: ["**/datasets/{spec,internal/files,internal/decode,steps}/**", "!$test"]
          list-mode: lax
          deny: [{pkg: repro/datasets/internal/forms, desc: it is a later stage}]
        before-survey:
          files: ["**/datasets/{spec,internal/files,internal/decode,steps,internal/forms}/**", "!$test"]
          list-mode: lax
          deny: [{pkg: repro/datasets/internal/survey, desc: it is a later stage}]
        before-splits:
          files: ["**/datasets/{spec,internal,steps}/**", "!$test"]
          list-mode: lax
          deny: [{pkg: repro/datasets/splits, desc: it is a later stage}, {pkg: repro/datasets$, desc: it is a later stage}, {pkg: repro/datasets/catalogue, desc: it names the steps}]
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
        results:
          files: ["**/reports/{results,regression,internal}/**", "!$test"]
          list-mode: lax
          deny: [{pkg: repro/reports/render, desc: what computes a result formats nothing}, {pkg: repro/reports$, desc: it imports render}]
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
