title: PG-LRR over alpha and PG-MFLRR over its rank, on small real sets
seed: 1
datasets:
  NUCLA: {use: nucla-skeletons}
  DSA:
    path: dsa-subset.zip
    files: "a{label}/p{subject}/s*.txt"
    views: {torso: 1-9, right-arm: 10-18, left-arm: 19-27, right-leg: 28-36, left-leg: 37-45}
    subspace: {order: 3}
    protocol: {type: clustering, repeats: 10}
models:
  PG-LRR: {type: pg-lrr, sweep: &alphas {alpha: [1, 2, 4, 8, 16, 32]}}
  PG-LRR tuned: {type: pg-lrr, tune: *alphas}
  PG-MFLRR: {type: pg-mflrr, alpha: 1, sweep: &ranks {rank: [5, 10, 20, 40, 80]}}
  PG-MFLRR tuned: {type: pg-mflrr, alpha: 1, tune: *ranks}
metrics: [accuracy]
