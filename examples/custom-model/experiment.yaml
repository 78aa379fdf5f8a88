# From the repository's root:
#   go run ./examples/custom-model run examples/custom-model/experiment.yaml
name: custom-model
datasets:
  actions: {use: synthetic-actions}
models:
  Nearest: {type: nearest-subspace}
  ClassMean:
    type: class-mean
    sweep: {power: [1, 4]}
