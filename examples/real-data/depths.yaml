title: Each depth of GrNet at its own best rate, on small real sets
seed: 1
datasets:
  HDM05 subset:
    path: hdm05-subset.zip
    files: "HDM05_cut_amc/{label}/HDM_{subject}_*.amc"
    subspace: {order: 10, center: true}
    protocol: &halves {type: random-split, train: 0.5, repeats: 10}
  ETH-80:
    path: eth80-32px.zip
    files: "{label}/{object}/{frame}.png"
    image: {size: [20, 20]}
    subspace: {order: 10}
    protocol: *halves
models:
  GrNet-0Block: {type: grnet, dims: [], tune: &rates {rate: [0.01, 0.1, 1]}}
  GrNet-1Block: {type: grnet, dims: [60], per_dataset: {ETH-80: {dims: [100]}}, tune: *rates}
  GrNet-2Blocks: {type: grnet, dims: [80, 30], per_dataset: {ETH-80: {dims: [300, 100]}}, tune: *rates}
claims:
  - {says: More blocks are better, order: [GrNet-0Block, GrNet-1Block, GrNet-2Blocks]}
