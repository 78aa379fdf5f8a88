name: grnet/script
title: "GrNet at the settings of its authors' script"
description: >-
  The released script differs from the paper: it has 8 maps and not 16, takes plain steps, and quotes
  its best epoch. The epochs are those of a MATLAB run by others, in the repository dwx2000/DWX.
seed: 1
curves: true
datasets:
  AFEW: {use: afew, protocol: {repeats: 5}}
models:
  GrNet-2Blocks: {type: grnet, epochs: 206, rate: 0.01, dims: [300, 100], filters: 8, update: euclidean}
published:
  source: Huang, Wu and Van Gool, AAAI 2018, Table 1
  accuracy:
    GrNet-2Blocks: {AFEW: 34.23}
