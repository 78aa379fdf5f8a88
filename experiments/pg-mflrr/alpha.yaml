name: pg-mflrr/alpha
title: "PG-LRR and PG-MFLRR over alpha"
description: >-
  Not in the slides. The best point of a sweep is chosen on the labels, and marked optimistic.
  The tuned row chooses among the same values without labels.
seed: 1
datasets:
  ACT4: {use: act4}
  NUCLA: {use: nucla}
  IXMAS: {use: ixmas}
  DTHC: {use: dthc}
models:
  PG-LRR: {type: pg-lrr, sweep: &alphas {alpha: [0.5, 1, 2, 4, 8, 16, 32]}}
  PG-MFLRR: {type: pg-mflrr, sweep: *alphas}
  PG-LRR tuned: {type: pg-lrr, tune: *alphas}
