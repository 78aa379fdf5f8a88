title: DCC and PML on AFEW's training recordings alone
datasets:
  AFEW: {use: afew, keep: {where: {split: [train]}}, protocol: {type: k-fold, folds: 3, test: null}}
models:
  Nearest: {type: nearest-subspace}
  GDA: {type: gda}
  DCC: {type: dcc}
  PML: {type: pml, sweep: {iterations: [0, 10, 30, 200]}}
