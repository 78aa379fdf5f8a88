name: grnet/depths
title: "GrNet: each depth at its own best rate"
description: >-
  Not in the paper, which trains every depth at 0.01. Each trial chooses its rate on a quarter
  of its training samples, so a gain from depth cannot be a gain from a better-suited rate.
seed: 1
datasets:
  AFEW: {use: afew, protocol: {repeats: 5}}
  HDM05: {use: hdm05}
  PaSC: {use: pasc, protocol: {repeats: 5}}
models:
  GrNet-0Block: {type: grnet, dims: [], tune: &rates {rate: [0.01, 0.1, 1]}}
  GrNet-1Block: {type: grnet, dims: [100], per_dataset: {HDM05: {dims: [60]}}, tune: *rates}
  GrNet-2Blocks: {type: grnet, dims: [300, 100], per_dataset: {HDM05: {dims: [80, 30]}}, tune: *rates}
claims:
  - {says: More blocks are better, order: [GrNet-0Block, GrNet-1Block, GrNet-2Blocks]}
