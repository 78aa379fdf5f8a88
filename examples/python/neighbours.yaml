# From the repository's root, with NumPy installed:
#   go run ./cmd/repro run examples/python/neighbours.yaml
datasets:
  actions: {use: synthetic-actions}
models:
  Nearest: {type: nearest-subspace}
  Mine:
    type: command
    run: [python3, neighbours.py]
    sweep: {params.k: [1, 5]}
