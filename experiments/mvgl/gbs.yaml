name: mvgl/gbs
title: "MVGL on three multi-view sets"
description: >-
  The study of graph-based systems by Wang, Yang, Liu and others reports MVGL, under the name MCGL,
  with ten neighbours. Its NMI is the arithmetic one.
seed: 1
datasets:
  100leaves: {use: 100leaves}
  HW: {use: hw}
  HW2sources: {use: hw2sources}
models:
  MVGL: {type: mvgl, neighbours: 10}
metrics: [accuracy, nmi-arithmetic]
published:
  source: Wang, Yang, Liu and others, Knowledge-Based Systems 163, 2019, Tables 2 and 3
  accuracy:
    MVGL: {100leaves: 81.06, HW: 85.30, HW2sources: 97.95}
  nmi-arithmetic:
    MVGL: {100leaves: 91.30, HW: 90.55, HW2sources: 95.55}
