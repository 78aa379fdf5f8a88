title: The methods of GrNet's Table 1 on small real sets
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
  Nearest: {type: nearest-subspace}
  Mean cosine: {type: mean-cosine}
  Log-moment softmax: {type: log-moment-softmax}
  RSR-SPDML: {type: rsr-spdml}
  DCC: {type: dcc}
  GDA: {type: gda}
  GGDA: {type: ggda}
  PML: {type: pml}
  SPDNet: {type: spdnet, rate: 0.01}
  GrNet-0Block: {type: grnet, epochs: 200, rate: 0.01, dims: []}
  GrNet-1Block: {type: grnet, epochs: 200, rate: 0.01, dims: [60], per_dataset: {ETH-80: {dims: [100]}}}
  GrNet-2Blocks: {type: grnet, epochs: 200, rate: 0.01, dims: [80, 30], per_dataset: {ETH-80: {dims: [300, 100]}}}
claims:
  - {says: More blocks are better, order: [GrNet-0Block, GrNet-1Block, GrNet-2Blocks]}
