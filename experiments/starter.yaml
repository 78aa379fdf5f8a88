# Run this with `repro run FILE`, or check it with `repro plan FILE`.
seed: 1

datasets:                            # the columns of the table
  actions: {use: synthetic-actions}  # generated clips, so that this file runs as it is
  # To use your own data, let `repro data inspect PATH` propose an entry like this:
  # walks:
  #   path: clips                    # a folder, archive or file, beside this one or under --data
  #   files: "{label}/{subject}_*.csv"
  #   subspace: {order: 10}
  #   protocol: {type: random-split, train: 0.5, repeats: 10}

models:                              # the rows; `repro list grnet` shows a type's options
  Nearest: {type: nearest-subspace}
  GrNet:
    type: grnet
    epochs: 100
    sweep: {filters: [1, 16]}        # one row for each value

metrics: [accuracy]
