name: pg-mflrr/order
title: "The low-rank methods over the order of the subspaces"
description: >-
  Not in the slides. NUCLA and IXMAS drop the clips whose rank is below the order, and say how many.
seed: 1
datasets:
  ACT4: {use: act4, sweep: &orders {subspace.order: [2, 4, 6, 10]}}
  NUCLA: {use: nucla, sweep: *orders}
  IXMAS: {use: ixmas, sweep: *orders}
  DTHC: {use: dthc, sweep: *orders}
models:
  G-LRR: {type: g-lrr}
  PG-LRR: {type: pg-lrr}
  PG-MFLRR: {type: pg-mflrr}
metrics: [accuracy]
