name: grnet/figure2bc
title: "GrNet, Figures 2b and 2c: convergence on AFEW"
description: >-
  The paper says that GrNet converges in far fewer epochs than SPDNet, and that training gains
  nearly 12 points. The curves are in the HTML report and in --figures.
seed: 1
curves: true
datasets:
  AFEW: {use: afew, protocol: {repeats: 5}, models: [GrNet-2Blocks]}
  AFEW-SPD: {use: afew-spd, protocol: {repeats: 5}, models: [SPDNet]}
models:
  SPDNet: {type: spdnet, epochs: 500, rate: 0.01, dims: [200, 100, 50]}
  GrNet-2Blocks: {type: grnet, epochs: 500, rate: 0.01, dims: [300, 100]}
published:
  source: Huang, Wu and Van Gool, AAAI 2018, Table 1
  unknown_settings: [SPDNet]
  accuracy:
    SPDNet: {AFEW-SPD: 34.23}
    GrNet-2Blocks: {AFEW: 34.23}
