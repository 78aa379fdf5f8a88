name: pg-mflrr/views
title: "The low-rank methods over the cameras"
description: >-
  Not in the slides, which do not say which view G-LRR reads. On one view, PG-LRR is G-LRR.
seed: 1
datasets:
  ACT4: {use: act4, sweep: {keep.views: [1, 2, 3, 4, [1, 2], [1, 2, 3], [1, 2, 3, 4]]}}
  NUCLA: {use: nucla, sweep: {keep.views: [01, 02, 03, [01, 02], [01, 02, 03]]}}
  IXMAS: {use: ixmas, sweep: {keep.views: [0, 1, 2, 3, 4, [0, 1, 2], [0, 1, 2, 3, 4]]}}
  DTHC: {use: dthc, sweep: {keep.views: [1, 2, 3, [1, 2], [1, 2, 3]]}}
models:
  PG-LRR: {type: pg-lrr}
  PG-MFLRR: {type: pg-mflrr}
metrics: [accuracy]
