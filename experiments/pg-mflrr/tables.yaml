name: pg-mflrr/tables
title: "PG-MFLRR: the four clustering tables"
description: >-
  The slides state no frame size, order, alpha or rank, so all settings are ours, and none uses
  labels. G-LRR reads the first view; pg-mflrr/views tries each.
seed: 1
orientation: models-across
datasets:
  ACT4: {use: act4}
  NUCLA: {use: nucla}
  IXMAS: {use: ixmas}
  DTHC: {use: dthc}
models:
  G-LRR: {type: g-lrr}
  MVGL: {type: mvgl}
  MCGC: {type: mcgc}
  SM2SC: {type: sm2sc}
  LCRSR: {type: lcrsr}
  PG-LRR: {type: pg-lrr}
  PG-MFLRR: {type: pg-mflrr}
metrics: [accuracy, nmi, f-score]
published:
  source: Guo, Sun, Gao, Hu and Yin, ICPR 2020, slides
  unknown_settings: true
  accuracy:
    G-LRR: {ACT4: 0.4541, NUCLA: 0.2904, IXMAS: 0.4196, DTHC: 0.7802}
    MVGL: {ACT4: 0.1269, NUCLA: 0.2775, IXMAS: 0.4041, DTHC: 0.7802}
    MCGC: {ACT4: 0.1429, NUCLA: 0.2679, IXMAS: 0.4071, DTHC: 0.9396}
    SM2SC: {ACT4: 0.1463, NUCLA: 0.1100, IXMAS: 0.3835, DTHC: 0.7637}
    LCRSR: {ACT4: 0.3766, NUCLA: 0.2700, IXMAS: 0.3890, DTHC: 0.8381}
    PG-LRR: {ACT4: 0.4957, NUCLA: 0.2969, IXMAS: 0.4240, DTHC: 0.8022}
    PG-MFLRR: {ACT4: 0.5098, NUCLA: 0.3560, IXMAS: 0.4945, DTHC: 1.0000}
  nmi:
    G-LRR: {ACT4: 0.5421, NUCLA: 0.2202, IXMAS: 0.4669, DTHC: 0.6870}
    MVGL: {ACT4: 0.0492, NUCLA: 0.2024, IXMAS: 0.4831, DTHC: 0.6870}
    MCGC: {ACT4: 0.0649, NUCLA: 0.1972, IXMAS: 0.4448, DTHC: 0.8436}
    SM2SC: {ACT4: 0.0628, NUCLA: 0.0042, IXMAS: 0.4095, DTHC: 0.5275}
    LCRSR: {ACT4: 0.2397, NUCLA: 0.2078, IXMAS: 0.3740, DTHC: 0.7237}
    PG-LRR: {ACT4: 0.6250, NUCLA: 0.3525, IXMAS: 0.4773, DTHC: 0.6075}
    PG-MFLRR: {ACT4: 0.6421, NUCLA: 0.3681, IXMAS: 0.5014, DTHC: 1.0000}
  f-score:
    G-LRR: {ACT4: 0.1296, NUCLA: 0.2976, IXMAS: 0.4187, DTHC: 0.7059}
    MVGL: {ACT4: 0.1298, NUCLA: 0.2932, IXMAS: 0.4289, DTHC: 0.7913}
    MCGC: {ACT4: 0.1445, NUCLA: 0.2710, IXMAS: 0.2710, DTHC: 0.9393}
    SM2SC: {ACT4: 0.0782, NUCLA: 0.1798, IXMAS: 0.2808, DTHC: 0.6399}
    LCRSR: {ACT4: 0.2217, NUCLA: 0.0641, IXMAS: 0.3889, DTHC: 0.7734}
    PG-LRR: {ACT4: 0.5102, NUCLA: 0.3017, IXMAS: 0.4268, DTHC: 0.8014}
    PG-MFLRR: {ACT4: 0.5317, NUCLA: 0.3978, IXMAS: 0.4912, DTHC: 1.0000}
latex: {label: "tab:pg-mflrr"}
claims:
  - {says: 'More views help, and so does the rank limit', order: [G-LRR, PG-LRR, PG-MFLRR]}
  - {says: PG-MFLRR beats MVGL, order: [MVGL, PG-MFLRR]}
  - {says: PG-MFLRR beats MCGC, order: [MCGC, PG-MFLRR]}
  - {says: PG-MFLRR beats SM2SC, order: [SM2SC, PG-MFLRR]}
  - {says: PG-MFLRR beats LCRSR, order: [LCRSR, PG-MFLRR]}
