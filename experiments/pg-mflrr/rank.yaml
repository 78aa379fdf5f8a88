name: pg-mflrr/rank
title: "PG-MFLRR over its rank"
description: >-
  Not in the slides. Once the rank reaches the number of eigenvalues above alpha, PG-MFLRR
  is PG-LRR.
seed: 1
datasets:
  ACT4: {use: act4}
  NUCLA: {use: nucla}
  IXMAS: {use: ixmas}
  DTHC: {use: dthc}
models:
  PG-LRR: {type: pg-lrr}
  PG-MFLRR: {type: pg-mflrr, sweep: {rank: [3, 6, 10, 14, 20, 40, 80]}}
