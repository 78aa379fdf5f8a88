# From this folder:
#   go run . run experiment.yaml
name: rresnet
datasets:
  actions: {use: synthetic-actions, protocol: {repeats: 3}}
models:
  RResNet:
    type: network
    layers:
      - bimap: {size: 12, canonical: true}
      - spd_residual: {metric: lem}
      - logeig
      - linear: {bias: true}
    rate: 0.1
    epochs: 20
    ablations:
      affine-invariant: {layers.spd_residual.metric: aim}
      no residual: {layers.spd_residual: null}
