# The papers' datasets, and others of the field. Under `dataset` are the keys that an experiment file may also write.
# `evidence` is for the layout: seen in real files, reported by public loaders, or unknown and assumed.

- &afew
  name: afew
  summary: Facial expressions in films, as the GrNet authors' subspaces on Gr(10, 400)
  citation: Dhall, Goecke, Joshi, Sikka and Gedeon, Emotion recognition in the wild challenge 2014, ICMI 2014
  terms: The features are published by the GrNet authors. AFEW itself is given on request by its organisers.
  evidence: seen
  expect: {classes: 7, features: 400, split: {train: 1747, val: 371}}
  dataset: &afew-keys
    path: AFEW_Gr_data.zip
    download: {url: "https://data.vision.ee.ethz.ch/zzhiwu/ManifoldNetData/GrData/AFEW_Gr_data.zip"}
    files: "grface_400_inter_histeq/{split}/{label}/{clip}_*.mat"
    variable: Y1
    holds: subspace
    subspace: {order: 10}
    group: [split, label, clip]
    protocol: {type: fixed, test: {split: val}}

- <<: *afew
  name: afew-spd
  summary: The same clips as the SPDNet authors' 400×400 covariances
  terms: The features are published by the SPDNet authors. AFEW itself is given on request by its organisers.
  evidence: reported
  dataset:
    <<: *afew-keys
    path: AFEW_SPD_data.zip
    download: {url: "https://data.vision.ee.ethz.ch/zzhiwu/ManifoldNetData/SPDData/AFEW_SPD_data.zip"}
    files: "spdface_400_inter_histeq/{split}/{label}/{clip}_*.mat"
    holds: covariance

- <<: *afew
  name: afew-frames
  summary: AFEW as a folder of face crops for each clip
  terms: Given on request by its organisers.
  evidence: unknown
  obtain: Ask the organisers of the EmotiW challenge for AFEW, and crop the face in each frame with a face detector.
  differs: the face crops are not the authors', and training clips are not cut as theirs were
  expect: {classes: 7}
  dataset: &afew-pictures
    path: AFEW_faces
    files: "{split}/{label}/{clip}/{frame}.*"
    image: {size: [20, 20], equalize: true}
    keep: {full_rank: true}
    subspace: {order: 10}
    protocol: {type: fixed, test: {split: val}}

- <<: *afew
  name: afew-videos
  summary: AFEW as distributed, a video for each clip, from which the faces are cut
  terms: Given on request by its organisers.
  evidence: reported
  obtain: >-
    Ask the organisers of the EmotiW challenge for AFEW. Save the YuNet face detector,
    face_detection_yunet_2023mar.onnx in the OpenCV Zoo, as yunet.onnx in the data folder.
  differs: the face crops are not the authors', and training clips are not cut as theirs were
  expect: {classes: 7}
  dataset:
    <<: *afew-pictures
    path: AFEW
    files: "{split}/{label}/{clip}.*"
    steps: [{faces: {detector: yunet.onnx, template: arcface}}]

- &hdm05
  name: hdm05
  summary: Motion capture of 130 actions, as the SPDNet authors' 93×93 covariances
  citation: Müller, Röder, Clausen, Eberhardt, Krüger and Weber, Documentation Mocap Database HDM05, technical report CG-2007-2, 2007
  terms: CC BY-SA 3.0. The features are published by the SPDNet authors.
  evidence: reported
  expect: {samples: 19491, classes: 130, features: 93}
  dataset: &hdm05-keys
    path: HDM05_SPDData.zip
    download:
      url: "https://data.vision.ee.ethz.ch/zzhiwu/ManifoldNetData/SPDData/HDM05_SPDData.zip"
      sha256: e516cc983f154304f95b1a37a9858fb60f41bfdef8ab432a8d827a92c3b40a58
    files: ["feature/{label}/{take}_{part}.mat", "feature/{label}/{take}.mat"]
    variable: Y1
    holds: covariance
    subspace: {order: 10}
    group: [label, take]
    protocol: {type: random-split, train: 0.5, repeats: 10, train_only: part}

- <<: *hdm05
  name: hdm05-gr
  summary: HDM05 as the GrNet authors' subspaces on Gr(10, 93)
  terms: CC BY-SA 3.0. The features are published by the GrNet authors.
  evidence: unknown
  dataset:
    <<: *hdm05-keys
    path: HDM05_GrData.zip
    download: {url: "https://data.vision.ee.ethz.ch/zzhiwu/ManifoldNetData/GrData/HDM05_GrData.zip"}
    files: ["{label}/{take}_{part}.mat", "{label}/{take}.mat"]
    holds: subspace

- <<: *hdm05
  name: hdm05-amc
  summary: HDM05's cut AMC sequences, for the paper's ten random splits
  terms: CC BY-SA 3.0.
  obtain: Download the cuts in AMC format with a browser from https://resources.mpi-inf.mpg.de/HDM05/cuts/, which is reported to refuse scripts.
  note: the paper gives no rule for sub-clips; the catalogue's is 15 evenly spaced windows of half each training sequence
  expect: {samples: 2337, classes: 130, features: 93}
  dataset:
    path: HDM05_cut_amc.zip
    files: "HDM05_cut_amc/{label}/HDM_{subject}_*.amc"
    subspace: {order: 10, center: true}
    clips: {count: 15, length: 0.5}
    protocol: {type: random-split, train: 0.5, repeats: 10}

- <<: *hdm05
  name: hdm05-117
  summary: The 2,086 HDM05 covariances in 117 classes that later papers use
  terms: CC BY-SA 3.0.
  obtain: Get the NPY files that later papers on SPD networks distribute with their code.
  differs: it has 117 of the paper's 130 classes, and no sub-clips
  expect: {samples: 2086, classes: 117, features: 93}
  dataset:
    path: HDM05_117
    files: "{id}_{frames}_{label}.npy"
    holds: covariance
    subspace: {order: 10}
    protocol: {type: random-split, train: 0.5, repeats: 10}

- &pasc
  name: pasc
  summary: Face verification in videos, as the GrNet authors' subspaces on Gr(10, 401)
  citation: Beveridge and others, The challenge of face recognition from digital point-and-shoot cameras, BTAS 2013
  terms: The features are published by the GrNet authors. PaSC itself is given on request.
  evidence: unknown
  note: the paper does not name its measure; the verification rate at a false-accept rate of 0.01 is the benchmark's custom
  expect: {features: 401, split: {train: 12529, control: 1401, handheld: 1401}}
  dataset: &pasc-keys
    path: PaSC_GrData.zip
    download: {url: "https://data.vision.ee.ethz.ch/zzhiwu/ManifoldNetData/GrData/PaSC_GrData.zip"}
    files: "{split}/{label}/*.mat"
    variable: Y1
    holds: subspace
    subspace: {order: 10}
    protocol: &pasc-protocol {type: verification, test: {split: [control, handheld]}, sets: split}

- <<: *pasc
  name: pasc-spd
  summary: The same videos as the SPDNet authors' 401×401 matrices
  terms: The features are published by the SPDNet authors. PaSC itself is given on request.
  dataset:
    <<: *pasc-keys
    path: PaSC_SPDData.zip
    download: {url: "https://data.vision.ee.ethz.ch/zzhiwu/ManifoldNetData/SPDData/PaSC_SPDData.zip"}
    holds: covariance

- <<: *pasc
  name: pasc-features
  summary: PaSC from its signature sets and your own deep features for each frame
  terms: PaSC and COX are given on request.
  evidence: reported
  obtain: >-
    Ask for PaSC and the COX face videos. Crop the faces, extract VGG-Face features elsewhere, and save an array of
    frames × features for each video, beside pasc_video_control.xml and pasc_video_handheld.xml.
  differs: the face crops and deep features are not the authors'
  expect: {split: {train: 1180, control: 1401, handheld: 1401}}
  dataset: &pasc-from-frames
    path: PaSC_features
    files: ["train/{label}/{video}.*", "test/{video}.*"]
    sigsets: {control: pasc_video_control.xml, handheld: pasc_video_handheld.xml}
    pca: 400
    embed_mean: true
    subspace: {order: 10}
    clips: {count: 11, length: 0.5}
    protocol: *pasc-protocol

- <<: *pasc
  name: pasc-videos
  summary: PaSC and COX as distributed, through face detection and your copy of VGG-Face
  terms: PaSC and COX are given on request. VGG-Face's weights are for research that is not commercial.
  obtain: >-
    Ask for PaSC and the COX face videos, and put pasc_video_control.xml and pasc_video_handheld.xml beside the videos.
    In the data folder, save the YuNet face detector as yunet.onnx, and VGG-Face, converted to ONNX, as vgg-face.onnx.
  note: the face template is this project's, and the network's means and channel order are those that users of its Caffe weights report
  differs: the face crops and deep features are not the authors'
  expect: {split: {train: 1180, control: 1401, handheld: 1401}}
  dataset:
    <<: *pasc-from-frames
    path: PaSC
    steps:
      - faces: {detector: yunet.onnx, template: dlib, size: 224}
      - onnx: {model: vgg-face.onnx, output: fc7, channels: bgr, mean: [93.594, 104.7624, 129.1863]}
    keep: {full_rank: true}

- name: act4
  summary: Daily actions from four cameras, as videos
  citation: Cheng, Qin, Ye, Huang and Tian, Human daily action analysis with multi-view and color-depth data, ECCV Workshops 2012
  terms: No public download is known.
  evidence: unknown
  obtain: Ask the authors of ACT4² for the colour videos, and name them by the layout below or list them in a manifest.
  note: &slides-note the slides state no frame size or subspace order; those of the catalogue are this project's
  expect: {samples: 588, classes: 14, views: 4}
  dataset:
    path: ACT4
    files: "{label}/{clip}_cam{view}.*"
    image: {size: [32, 24]}
    subspace: {order: 10}
    protocol: &ten-clusterings {type: clustering, repeats: 10}

- &nucla
  name: nucla
  summary: Northwestern-UCLA, ten actions from three Kinect cameras, as videos
  citation: Wang, Nie, Xia, Wu and Zhu, Cross-view action modeling, learning and recognition, CVPR 2014
  terms: Public, with no licence seen.
  evidence: reported
  note: *slides-note
  differs: the slides probably used a subset, and do not say which
  expect: {classes: 10, views: 3}
  dataset:
    path: multiview_action_videos.tgz
    download: {url: "http://users.eecs.northwestern.edu/~jwa368/data/multiview_action_videos.tgz"}
    files: "multiview_action_videos/a{label}/v{view}_s{subject}_e{take}.*"
    image: {size: [32, 24]}
    keep: {all_views: true, full_rank: true}
    subspace: {order: 10}
    protocol: *ten-clusterings

- <<: *nucla
  name: nucla-skeletons
  summary: Northwestern-UCLA as 20 joints for each frame
  evidence: seen
  obtain: Get the skeleton release, a folder named all_sqe of 1,484 JSON files.
  note: clips of one name may be different takes in each view, and view 3 repeats view 2 for actions 2 and 3
  differs: the slides used video, not skeletons
  expect: {samples: 428, classes: 10, views: 3, features: 60}
  dataset:
    path: nucla-skeletons.zip
    files: "all_sqe/a{label}_s{subject}_e{take}_v{view}.json"
    variable: skeletons
    keep: {min_frames: 10, all_views: true}
    subspace: {order: 3, center: true}
    protocol: *ten-clusterings

- &ixmas
  name: ixmas
  summary: Eleven actions from five cameras, as whole recordings with a label for each frame
  citation: Weinland, Ronfard and Boyer, Free viewpoint action recognition using motion history volumes, CVIU 2006
  terms: Published by INRIA, with no licence seen.
  evidence: reported
  obtain: Download each recording's pictures and its truth file from INRIA's IXMAS pages, and unpack them into one folder.
  note: *slides-note
  differs: the slides do not say which recordings they used
  expect: {classes: 11, views: 5}
  dataset: &ixmas-keys
    path: IXMAS
    files: "{subject}{take:digits}_png/cam{view}/{frame}.png"
    truth: "{subject}{take}_truth.txt"
    image: {size: [32, 24]}
    keep: {where: {label: [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 12]}, full_rank: true}
    subspace: {order: 10}
    protocol: *ten-clusterings

- <<: *ixmas
  name: ixmas-silhouettes
  summary: The same recordings as silhouettes
  obtain: Download each recording's silhouettes and its truth file from INRIA's IXMAS pages, and unpack them into one folder.
  dataset:
    <<: *ixmas-keys
    files: "{subject}{take:digits}_pbm/cam{view}/{frame}.pbm"

- <<: *ixmas
  name: ixmas-clips
  summary: IXMAS cut into a video for each action and camera
  evidence: seen
  obtain: Get the release whose videos have names like alba1_01_check-watch_cam0_frames_0053_0097.avi.
  dataset:
    path: IXMAS_clips
    files: "{subject}{take:digits}_{action:digits}_{label}_cam{view}_frames_*.*"
    image: {size: [32, 24]}
    keep: {where: {action: [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 12]}, full_rank: true}
    subspace: {order: 10}
    protocol: *ten-clusterings

- name: dthc
  summary: Three levels of crowding at Dongzhimen Transport Hub from three cameras, as videos
  citation: Wang, Hu, Gao, Sun and Yin, Laplacian LRR on product Grassmann manifolds for human activity clustering in multi-camera video surveillance, arXiv 1606.03838
  terms: Not public.
  evidence: unknown
  obtain: Ask the authors for the videos, and name them by the layout below or list them in a manifest.
  note: *slides-note
  expect: {samples: 182, classes: 3, views: 3}
  dataset:
    path: DTHC
    files: "{label}/{clip}_cam{view}.*"
    image: {size: [58, 32]}
    subspace: {order: 10}
    protocol: *ten-clusterings

- name: fpha
  summary: First-person hand actions, as the 63×63 covariances that papers on SPD networks use
  citation: Garcia-Hernando, Yuan, Baek and Kim, First-person hand action benchmark with RGB-D videos and 3D hand pose annotations, CVPR 2018
  terms: The matrices are by Rui Wang and others, with no licence seen.
  evidence: seen
  obtain: Get the folder FPHA of 1,175 MAT files that comes with the code of DreamNet (github.com/GitWR/DreamNet).
  note: val/31/907.mat is all zeros, so 574 of the papers' 575 clips test, which moves a score by less than 0.2 points
  expect: {classes: 45, features: 63, split: {train: 600, val: 574}}
  dataset:
    path: fpha.zip
    files: "FPHA/{split}/{label}/{clip}.mat"
    holds: covariance
    keep: {full_rank: true}
    subspace: {order: 10}
    protocol: {type: fixed, test: {split: val}}

- name: msr-action3d
  summary: Twenty actions as 20 Kinect joints for each frame, tested on the even subjects
  citation: Li, Zhang and Liu, Action recognition based on a bag of 3D points, CVPR Workshops 2010
  terms: Public, with no licence seen.
  evidence: reported
  obtain: Download the skeletons in real-world coordinates with a browser from Wanqing Li's MSR Action3D page.
  note: &skeleton-note the steps and the subspace order of the catalogue are this project's
  differs: papers leave out different sets of faulty clips, and often score three subsets of eight actions
  expect: {classes: 20, features: 60}
  dataset:
    path: MSRAction3DSkeletonReal3D.rar
    files: "a{label}_s{subject}_e{take}_skeleton3D.txt"
    columns: 1-3
    rows_per_frame: 20
    steps: [fill_missing, {root: {joint: 7}}]
    keep: {full_rank: true}
    subspace: {order: 5}
    protocol: &even-subjects {type: fixed, test: {subject: [2, 4, 6, 8, 10]}}

- name: utkinect
  summary: Ten actions as 20 Kinect joints for each frame, tested on the even subjects
  citation: Xia, Chen and Aggarwal, View invariant human action recognition using histograms of 3D joints, CVPR Workshops 2012
  terms: Public, with no licence seen.
  evidence: reported
  obtain: Download joints.zip and actionLabel.txt with a browser from the UTKinect-Action3D page, and put them side by side.
  note: *skeleton-note
  expect: {samples: 199, classes: 10, features: 60}
  dataset:
    path: joints.zip
    files: "joints/joints_s{subject}_e{take}.txt"
    ranges: actionLabel.txt
    frame_numbers: 1
    steps: [{root: {joint: 1}}]
    subspace: {order: 3}
    protocol: *even-subjects

- name: florence3d
  summary: Nine actions as 15 joints for each frame, with each subject left out in turn
  citation: Seidenari, Varano, Berretti, Del Bimbo and Pala, Recognizing actions from depth cameras as weakly aligned multi-part bag-of-poses, CVPR Workshops 2013
  terms: Public, with no licence seen.
  evidence: reported
  obtain: Download Florence 3D Actions with a browser from the pages of MICC, University of Florence.
  note: *skeleton-note
  expect: {samples: 215, classes: 9, features: 45}
  dataset:
    path: Florence_3d_actions.zip
    files: Florence_dataset_WorldCoordinates.txt
    cut: {column: 1}
    fields: {subject: column 2}
    labels: column 3
    steps: [{root: {joint: 3}}]
    subspace: {order: 3}
    protocol: {type: leave-one-out, by: subject}

- &ntu
  name: ntu
  summary: NTU RGB+D, sixty actions as 25 joints for each frame, in its cross-subject split
  citation: Shahroudy, Liu, Ng and Wang, NTU RGB+D, a large scale dataset for 3D human activity analysis, CVPR 2016
  terms: Given on request by the ROSE Lab.
  evidence: reported
  obtain: Ask the ROSE Lab of Nanyang Technological University for the 3D skeletons of setups 1 to 17.
  note: *skeleton-note
  differs: only one body of each clip is read, and the makers' list of faulty clips is not applied
  expect: {classes: 60, features: 75}
  dataset: &ntu-keys
    path: nturgbd_skeletons_s001_to_s017.zip
    files: "S{setup}C{camera}P{subject}R{take}A{label}.skeleton"
    steps: [{root: {joint: 1}}]
    keep: {min_frames: 10, full_rank: true}
    subspace: {order: 10}
    protocol:
      type: fixed
      test: {subject: [3, 6, 7, 10, 11, 12, 20, 21, 22, 23, 24, 26, 29, 30, 32, 33, 36, 37, 39, 40]}

- <<: *ntu
  name: ntu-cross-view
  summary: The same clips, tested on camera 1 and trained on the other two
  dataset:
    <<: *ntu-keys
    protocol: {type: fixed, test: {camera: 1}}

- name: eth80
  summary: Eight kinds of object, as a set of 41 views for each of 80 objects, five of a kind training
  citation: Leibe and Schiele, Analyzing appearance and contour based methods for object categorization, CVPR 2003
  terms: Public, with no licence seen.
  evidence: reported
  note: papers differ in the crops and the subspace order; those of the catalogue are this project's
  expect: {samples: 80, classes: 8, features: 400}
  dataset:
    path: eth80-cropped-close128.tgz
    download: {url: "http://datasets.d2.mpi-inf.mpg.de/eth80/eth80-cropped-close128.tgz"}
    files: ["{label}/{label}{object:digits}/{frame}.png", "{label}{object:digits}/{frame}.png"]
    image: {size: [20, 20]}
    subspace: {order: 10}
    protocol: {type: random-split, train: 0.5, repeats: 10}

- &gbs
  name: 100leaves
  summary: Sixteen leaves of each of 100 plants, as three views of 64 features
  citation: As used by Wang, Yang, Liu and others, A study of graph-based system for multi-view clustering, Knowledge-Based Systems 163, 2019
  terms: Published with that study's code, with no licence seen.
  evidence: seen
  obtain: Get the MAT file that comes with the code of GBS (github.com/cswanghao/gbs).
  expect: {samples: 1600, classes: 100, views: 3}
  dataset: &gbs-keys
    path: 100leaves.mat
    variable: data
    labels: truelabel
    axes: [view, feature, sample]
    protocol: *ten-clusterings

- <<: *gbs
  name: hw
  summary: Handwritten digits, as six kinds of feature
  expect: {samples: 2000, classes: 10, views: 6}
  dataset: {<<: *gbs-keys, path: HW.mat}

- <<: *gbs
  name: hw2sources
  summary: Handwritten digits, each as a pair of pictures from two collections
  expect: {samples: 2000, classes: 10, views: 2}
  dataset: {<<: *gbs-keys, path: HW2sources.mat}

- name: synthetic-actions
  summary: Synthetic clips of eight actions from three cameras; needs no download
  citation: Generated by repro.
  terms: None.
  evidence: seen
  differs: the data is synthetic
  expect: {samples: 240, classes: 8, views: 3, features: 40}
  dataset:
    generate: {seed: 1}
    subspace: {order: 4}
    protocol: {type: random-split, train: 0.5, repeats: 3}
