name: grnet/table1
title: "GrNet, Table 1: emotions, actions and faces"
description: >-
  The paper gives no epoch count, and its script runs 500 and quotes the best, so the best epoch
  is shown too. It gives no settings for the other methods, which run with our defaults.
seed: 1
curves: true
datasets:
  AFEW:
    use: afew
    protocol: {repeats: 5}
    models: &on-subspaces [DCC, GDA, GGDA, PML, GrNet-0Block, GrNet-1Block, GrNet-2Blocks]
  AFEW-SPD:                          # the same clips as covariances, which the authors publish apart
    use: afew-spd
    protocol: {repeats: 5}
    models: [RSR-SPDML, SPDNet]
  AFEW-faces:                        # this and the next start from the videos, and need ONNX Runtime
    use: afew-videos
    image: {size: [96, 96], equalize: false}
    keep: &with-a-face {full_rank: false, min_frames: 1}
    protocol: {repeats: 5}
    models: [STM-ExpLet]
  AFEW-maps:
    use: afew-videos
    steps: &pooled-maps
      - &faces {faces: {detector: yunet.onnx, template: dlib, size: 224}}
      - onnx: {<<: &vgg {model: vgg-face.onnx, channels: bgr, mean: [93.594, 104.7624, 129.1863]}, output: conv5_3, pool: moment}
    image: {size: [], equalize: false}
    keep: *with-a-face
    protocol: {repeats: 5}
    models: [DeepO2P]
  HDM05:
    use: hdm05
    models: [RSR-SPDML, DCC, GDA, GGDA, PML, SPDNet, GrNet-0Block, GrNet-1Block, GrNet-2Blocks]
  PaSC: {use: pasc, protocol: {repeats: 5}, models: *on-subspaces}
  PaSC-SPD: {use: pasc-spd, protocol: {repeats: 5}, models: [SPDNet]}
  PaSC-fc7:                          # these two start from the videos too
    <<: &whole-pasc-videos {use: pasc-videos, pca: 0, embed_mean: false, clips: {count: 0}, keep: *with-a-face}
    steps: [*faces, onnx: {<<: *vgg, output: fc7}, unit_length]
    models: [VGGDeepFace]
  PaSC-maps: {<<: *whole-pasc-videos, steps: *pooled-maps, models: [DeepO2P]}
models:
  STM-ExpLet: {type: stm-explet}
  RSR-SPDML: {type: rsr-spdml}
  DCC: {type: dcc}
  GDA: {type: gda}
  GGDA: {type: ggda}
  PML: {type: pml}
  VGGDeepFace: {type: vgg-deep-face}
  DeepO2P: {type: deep-o2p, per_dataset: {PaSC-maps: {epochs: 1}}}   # verification does not use the softmax
  SPDNet: {type: spdnet, epochs: 500, rate: 0.01, dims: [200, 100, 50], per_dataset: {HDM05: {dims: [70, 50, 30]}}}
  GrNet-0Block: {type: grnet, epochs: 500, rate: 0.01, dims: []}
  GrNet-1Block: {type: grnet, epochs: 500, rate: 0.01, dims: [100], per_dataset: {HDM05: {dims: [60]}}}
  GrNet-2Blocks: {type: grnet, epochs: 500, rate: 0.01, dims: [300, 100], per_dataset: {HDM05: {dims: [80, 30]}}}
metrics: [accuracy, verification-rate]
published:
  source: Huang, Wu and Van Gool, AAAI 2018, Table 1
  unknown_settings: [RSR-SPDML, DCC, GDA, GGDA, PML, SPDNet]
  accuracy:
    STM-ExpLet: {AFEW-faces: 31.73}
    RSR-SPDML: {AFEW-SPD: 30.12, HDM05: 48.01 ± 3.38}
    DCC: {AFEW: 25.78, HDM05: 41.74 ± 1.92}
    GDA: {AFEW: 29.11, HDM05: 46.25 ± 2.71}
    GGDA: {AFEW: 29.45, HDM05: 46.87 ± 2.19}
    PML: {AFEW: 28.98, HDM05: 47.25 ± 2.78}
    DeepO2P: {AFEW-maps: 28.54}
    SPDNet: {AFEW-SPD: 34.23, HDM05: 61.45 ± 1.12}
    GrNet-0Block: {AFEW: 25.34, HDM05: 51.12 ± 3.55}
    GrNet-1Block: {AFEW: 32.08, HDM05: 57.73 ± 2.24}
    GrNet-2Blocks: {AFEW: 34.23, HDM05: 59.23 ± 1.78}
  verification-rate:
    DCC: {PaSC/control: 75.83, PaSC/handheld: 67.04}
    GDA: {PaSC/control: 71.38, PaSC/handheld: 67.49}
    GGDA: {PaSC/control: 66.71, PaSC/handheld: 68.41}
    PML: {PaSC/control: 73.45, PaSC/handheld: 68.32}
    VGGDeepFace: {PaSC-fc7/control: 78.82, PaSC-fc7/handheld: 68.24}
    DeepO2P: {PaSC-maps/control: 68.76, PaSC-maps/handheld: 60.14}
    SPDNet: {PaSC-SPD/control: 80.12, PaSC-SPD/handheld: 72.83}
    GrNet-0Block: {PaSC/control: 68.52, PaSC/handheld: 63.92}
    GrNet-1Block: {PaSC/control: 80.15, PaSC/handheld: 72.51}
    GrNet-2Blocks: {PaSC/control: 80.52, PaSC/handheld: 72.76}
latex:
  label: tab:grnet
  cite:
    STM-ExpLet: Liu et al. 2014
    RSR-SPDML: Harandi et al. 2014
    DCC: Kim et al. 2007
    GDA: Hamm and Lee 2008
    GGDA: Harandi et al. 2011
    PML: Huang et al. 2015
    VGGDeepFace: Parkhi et al. 2015
    DeepO2P: Ionescu et al. 2015
    SPDNet: Huang and Van Gool 2017
claims:
  - {says: More blocks are better, order: [GrNet-0Block, GrNet-1Block, GrNet-2Blocks], datasets: &grassmann [AFEW, HDM05, PaSC]}
  - {says: GrNet beats DCC, order: [DCC, GrNet-2Blocks], datasets: *grassmann}
  - {says: GrNet beats GDA, order: [GDA, GrNet-2Blocks], datasets: *grassmann}
  - {says: GrNet beats GGDA, order: [GGDA, GrNet-2Blocks], datasets: *grassmann}
  - {says: GrNet beats PML, order: [PML, GrNet-2Blocks], datasets: *grassmann}
  - {says: GrNet beats RSR-SPDML, order: [RSR-SPDML, GrNet-2Blocks], datasets: [HDM05]}
