name: grnet/layers
title: "GrNet without ProjMap, and without ReOrth"
description: >-
  The paper names no depth for these scores; two blocks is our assumption. OrthMap normalises
  too, so dropping ReOrth alone changes nothing, and a further row drops both.
seed: 1
datasets:
  AFEW: {use: afew, protocol: {repeats: 5}}
  HDM05: {use: hdm05}
  PaSC: {use: pasc, protocol: {repeats: 5}}
models:
  GrNet:
    type: grnet
    epochs: 500
    rate: 0.01
    dims: [300, 100]
    per_dataset: {HDM05: {dims: [80, 30]}}
    ablations:
      no ProjMap: {projmap: false}
      no ReOrth: {reorth: false}
      no normalisation: {reorth: false, orthmap: false}
published:
  source: Huang, Wu and Van Gool, AAAI 2018, Table 1 and Experimental Analysis
  unknown_settings: [GrNet/no ProjMap, GrNet/no ReOrth]
  accuracy:
    GrNet: {AFEW: 34.23}
    GrNet/no ProjMap: {AFEW: 17.62}
    GrNet/no ReOrth: {AFEW: 26.15}
claims:
  - {says: ProjMap helps, order: [GrNet/no ProjMap, GrNet]}
  - {says: ReOrth helps, order: [GrNet/no ReOrth, GrNet]}
