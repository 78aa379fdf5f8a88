name: networks/afew
title: "GrNet and the Grassmann networks after it, on AFEW"
description: >-
  The later papers give no scores or settings for AFEW. Each network has its defaults,
  but all train for 40 epochs, since the gyro networks are slow in 400 dimensions.
seed: 1
datasets:
  AFEW: {use: afew, protocol: {repeats: 3}}
models:
  GrNet: {type: grnet, epochs: 40}
  GyroGr: {type: gyrogr, epochs: 40}
  GyroBN: {type: gyrobn, epochs: 40}
  GDLNet: {type: gdlnet, epochs: 40}
claims:
  - {says: Batch normalisation helps GyroGr, order: [GyroGr, GyroBN]}
