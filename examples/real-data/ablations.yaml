title: GrNet ablations on small real sets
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
  GrNet:
    type: grnet
    rate: 0.01
    dims: [60]
    per_dataset: {ETH-80: {dims: [100]}}
    ablations:
      one map: {filters: 1}
      one map at rate 0.16: {filters: 1, rate: 0.16}
      pooling across: {pooling: across}
      no pooling: {pooling: none}
      Stiefel: {update: stiefel}
      plain steps: {update: euclidean}
      frozen maps: {update: frozen}
      no ProjMap: {projmap: false}
      no ReOrth: {reorth: false}
      no normalisation: {reorth: false, orthmap: false}
claims:
  - {says: Multiple maps beat a single one, order: [GrNet/one map, GrNet]}
  - {says: Pooling within beats pooling across, order: [GrNet/pooling across, GrNet]}
  - {says: PSD updates beat Stiefel updates, order: [GrNet/Stiefel, GrNet]}
