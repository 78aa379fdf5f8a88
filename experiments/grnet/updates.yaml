name: grnet/updates
title: "GrNet: PSD against Stiefel updates, plain steps and frozen maps"
description: >-
  The paper names no depth for its Stiefel scores; two blocks is our assumption. It has neither
  plain steps, which its released code takes, nor maps that stay random.
seed: 1
datasets:
  AFEW: {use: afew, protocol: {repeats: 5}}
  HDM05: {use: hdm05}
  PaSC: {use: pasc, protocol: {repeats: 5}}
models:
  GrNet:
    type: grnet
    epochs: 500
    rate: 0.01
    dims: [300, 100]
    per_dataset: {HDM05: {dims: [80, 30]}}
    ablations:
      Stiefel: {update: stiefel}
      plain steps: {update: euclidean}
      frozen maps: {update: frozen}
published:
  source: Huang, Wu and Van Gool, AAAI 2018, Table 1 and Experimental Analysis
  unknown_settings: [GrNet/Stiefel]
  accuracy:
    GrNet: {AFEW: 34.23, HDM05: 59.23 ± 1.78}
    GrNet/Stiefel: {AFEW: 32.13, HDM05: 57.25}
  verification-rate:
    GrNet: {PaSC/control: 80.52, PaSC/handheld: 72.76}
    GrNet/Stiefel: {PaSC/control: 80.15, PaSC/handheld: 71.28}
claims:
  - {says: PSD updates beat Stiefel updates, order: [GrNet/Stiefel, GrNet]}
