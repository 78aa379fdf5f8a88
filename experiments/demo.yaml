name: demo
title: Demo on synthetic action clips
description: >-
  Generated multi-view clips go through the same readers, models and report as real data.
  The scores say nothing about the papers.
seed: 1
datasets:
  actions: {use: synthetic-actions}
  unlabelled actions:
    use: synthetic-actions
    protocol: {type: clustering, repeats: 5}
models:
  GrNet-0Block: {type: grnet, dims: []}
  GrNet-1Block: {type: grnet, dims: [24]}
  GrNet-2Blocks: {type: grnet, dims: [36, 16]}
  G-LRR: {type: g-lrr}
  PG-LRR: {type: pg-lrr}
  PG-MFLRR: {type: pg-mflrr}
metrics: [accuracy, nmi, f-score]
