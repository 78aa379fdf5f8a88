title: The seven clustering methods on small real sets, untuned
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
  G-LRR: {type: g-lrr}
  MVGL: {type: mvgl}
  MCGC: {type: mcgc}
  SM2SC: {type: sm2sc}
  LCRSR: {type: lcrsr}
  PG-LRR: {type: pg-lrr}
  PG-MFLRR: {type: pg-mflrr}
claims:
  - {says: "More views help, and so does the rank limit", order: [G-LRR, PG-LRR, PG-MFLRR]}
