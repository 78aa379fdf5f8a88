name: grnet/tuned
title: "GrNet, Table 1 on AFEW with every row tuned"
description: >-
  The paper tunes its rivals, and trains every GrNet at one rate. Here each trial of each row chooses
  among a few settings on a quarter of the training recordings, and then trains on all of them.
seed: 1
datasets:
  AFEW: {use: afew, protocol: {repeats: 3}}
models:
  DCC: {type: dcc, tune: {dim: [30, 60, 100]}}
  GDA: {type: gda, tune: {ridge: [0.01, 1, 100, 10000]}}
  GGDA: {type: ggda, tune: {beta: [1, 100], ridge: [0.1, 1000]}}
  PML: {type: pml, tune: {iterations: [3, 10, 30]}}
  GrNet-0Block: &grnet {type: grnet, epochs: 50, dims: [], tune: {rate: [0.01, 0.1, 1]}}
  GrNet-1Block: {<<: *grnet, dims: [100]}
  GrNet-2Blocks: {<<: *grnet, dims: [300, 100]}
claims:
  - {says: More blocks are better, order: [GrNet-0Block, GrNet-1Block, GrNet-2Blocks]}
  - {says: GrNet beats DCC, order: [DCC, GrNet-2Blocks]}
  - {says: GrNet beats GDA, order: [GDA, GrNet-2Blocks]}
  - {says: GrNet beats GGDA, order: [GGDA, GrNet-2Blocks]}
  - {says: GrNet beats PML, order: [PML, GrNet-2Blocks]}
