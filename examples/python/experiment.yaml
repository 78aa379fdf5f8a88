# Run this with `repro run FILE`. It needs Python with NumPy.
curves: true                         # score every epoch, for the learning curves of `-o report.html`

datasets:
  actions: {use: synthetic-actions}  # generated clips; `repro data inspect PATH` proposes an entry for your own

models:
  GrNet: {type: grnet, epochs: 100}
  Mine:
    type: command
    run: [python3, method.py]
    input: subspace                  # or frames, covariance, moment, vector
    params: {epochs: 100, rate: 10, decay: 0.001}
    ablations:
      no decay: {params.decay: 0}
    # sweep: {params.rate: [1, 10]}  # one row for each value
