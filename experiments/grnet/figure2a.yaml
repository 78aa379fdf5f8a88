name: grnet/figure2a
title: "GrNet, Figure 2a: one map or many, pooling across or within"
description: >-
  The figure prints no numbers, so only its claims get verdicts. The paper does not say which
  network it shows: one block is our choice, and the rows that vary the maps do not pool.
seed: 1
datasets:
  AFEW: {use: afew, protocol: {repeats: 5}}
  HDM05: {use: hdm05}
  PaSC: {use: pasc, protocol: {repeats: 5}}
models:
  S-FRMap: &one-block
    type: grnet
    epochs: 500
    rate: 0.01
    dims: [100]
    per_dataset: {HDM05: {dims: [60]}}
    filters: 1
    pooling: none
  M-FRMap: {<<: *one-block, filters: 16}
  A-ProjPooling: {<<: *one-block, filters: 16, pooling: across}
  W-ProjPooling: {<<: *one-block, filters: 16, pooling: within}
claims:
  - {says: Multiple maps beat a single one, order: [S-FRMap, M-FRMap]}
  - {says: Pooling within beats pooling across, order: [A-ProjPooling, W-ProjPooling]}
