# From the repository's root, with PyTorch installed:
#   go run ./cmd/repro run examples/python/pytorch.yaml -o report.html
curves: true
datasets:
  actions: {use: synthetic-actions, protocol: {repeats: 3}}
models:
  GrNet: {type: grnet, epochs: 30}
  Mine:
    type: command
    run: [python3, network.py]
    input: frames
    params: {epochs: 30, batch: 16, rate: 0.01, width: 128, bn: true}
    ablations:
      no batch norm: {params.bn: false}
