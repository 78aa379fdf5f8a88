name: networks/search
title: "The best of several networks on AFEW and on FPHA"
description: >-
  Each row trains its candidates on three quarters of the training recordings, and scores them on the rest.
  Only the winner trains on all of them and meets the test set.
seed: 1
datasets:
  AFEW: {use: afew, models: [Grassmann]}
  FPHA: {use: fpha, models: [SPD]}
models:
  Grassmann:
    type: network
    epochs: 40
    schedule: cosine
    tune:
      layers:
        - [projmap, linear]
        - [{frmap: {rows: 20, channels: 16}}, projmap, linear]
        - [&maps {frmap: {rows: 50, channels: 16}}, projmap, linear]
        - [{frmap: {rows: 100, channels: 8}}, projmap, linear]
        - [*maps, projmap, dropout, linear]
        - [*maps, projmap, {linear: {size: 32, uniform: true}}, relu, linear]
        - [{frmap: {rows: 30, channels: 8}}, gyro_bn, projmap, linear]
        - [{frmap: {rows: 100, channels: 4}}, {grassmann_attention: {size: 50}}, linear]
  SPD:
    type: network
    layers: [{bimap: {size: 33}}, spd_bn, logeig, dropout, {linear: {bias: true, uniform: true}}]
    ridge: 0
    normalize: false
    optimizer: amsgrad
    rate: 0.01
    epochs: 50
    schedule: cosine
    tune:
      layers.bimap.size: [33, 48, 63]
      layers.spd_bn: [spd_bn, [{lie_bn: {metric: aim, theta: 1.5}}]]
      layers.dropout.rate: [0, 0.5]
