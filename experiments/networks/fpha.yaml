name: networks/fpha
title: "SPD and Grassmann networks on FPHA"
description: >-
  The SPD networks have the LieBN paper's settings, and read the matrices as they are. The Grassmann networks
  read the ten leading eigenvectors. No settings are published for them on FPHA, so they have their defaults.
seed: 1
datasets:
  FPHA: {use: fpha, protocol: {repeats: 3}}
models:
  SPDNet: &spd {type: spdnet, dims: [33], ridge: 0, normalize: false, optimizer: amsgrad, rate: 0.005, epochs: 200}
  SPDNetBN: {<<: *spd, type: spdnetbn}
  LieBN-AIM: {<<: *spd, type: liebn, metric: aim}
  LieBN-AIM-1.5: {<<: *spd, type: liebn, metric: aim, theta: 1.5}
  LieBN-LEM: {<<: *spd, type: liebn, metric: lem}
  LieBN-LCM: {<<: *spd, type: liebn, metric: lcm}
  LieBN-LCM-0.5: {<<: *spd, type: liebn, metric: lcm, theta: 0.5}
  GrNet: {type: grnet}
  GyroGr: {type: gyrogr}
  GyroBN: {type: gyrobn}
  GDLNet: {type: gdlnet}
published:
  source: the slides of Chen, Song, Liu and Sebe, ICLR 2024; for GrNet, those of MSNet, AAAI 2023
  unknown_settings: [GrNet]
  accuracy:
    SPDNet: {FPHA: 85.59 ± 0.72}
    SPDNetBN: {FPHA: 89.33 ± 0.49}
    LieBN-AIM: {FPHA: 89.70 ± 0.51}
    LieBN-AIM-1.5: {FPHA: 90.39 ± 0.66}
    LieBN-LEM: {FPHA: 86.56 ± 0.79}
    LieBN-LCM: {FPHA: 77.64 ± 1.00}
    LieBN-LCM-0.5: {FPHA: 86.33 ± 0.43}
    GrNet: {FPHA: 77.57}
claims:
  - {says: Batch normalisation helps SPDNet, order: [SPDNet, SPDNetBN]}
  - {says: LieBN beats SPDNetBN, order: [SPDNetBN, LieBN-AIM-1.5]}
  - {says: Batch normalisation helps GyroGr, order: [GyroGr, GyroBN]}
