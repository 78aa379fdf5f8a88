# From the repository's root, with NumPy installed:
#   go run ./cmd/repro run examples/python/experiment.yaml
name: python-example
datasets:
  actions: {use: synthetic-actions}
models:
  Nearest: {type: nearest-subspace}
  Python:
    type: command
    run: [python3, method.py]
    sweep: {params.k: [1, 5]}
