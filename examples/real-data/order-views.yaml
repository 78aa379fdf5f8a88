title: The low-rank methods over the order and the views, on small real sets
seed: 1
datasets:
  NUCLA order: {use: nucla-skeletons, sweep: {subspace.order: [1, 2, 3, 5]}}
  NUCLA views: {use: nucla-skeletons, sweep: {keep.views: [01, 02, 03, [01, 02]]}}
  DSA order: &dsa
    path: dsa-subset.zip
    files: "a{label}/p{subject}/s*.txt"
    views: {torso: 1-9, right-arm: 10-18, left-arm: 19-27, right-leg: 28-36, left-leg: 37-45}
    subspace: {order: 3}
    protocol: {type: clustering, repeats: 10}
    sweep: {subspace.order: [1, 2, 3, 5]}
  DSA views:
    <<: *dsa
    sweep: {keep.views: [torso, [right-arm, left-arm], [right-leg, left-leg]]}
models:
  PG-LRR: {type: pg-lrr}
  PG-MFLRR: {type: pg-mflrr}
metrics: [accuracy]
