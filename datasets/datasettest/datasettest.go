// Package datasettest generates synthetic stand-ins for the catalogue's datasets, for tests.
// They have the real layouts, file formats and feature sizes, but few and meaningless samples.
package datasettest

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"repro/datasets/catalogue"
	"repro/internal/formats/array"
	"repro/internal/formats/matfile/mattest"
	"repro/internal/formats/onnx/onnxtest"
	"repro/internal/testenv"
)

// Size is the number of classes (at most 7), and of recordings of each (at least 2).
// A layout that has its own split has that many on each side, and one whose split lists subjects
// has a recording by each of them.
type Size struct{ Classes, PerClass int }

// Write is [WriteSized] for three classes of four recordings.
func Write(tb testing.TB, dir, entry string) {
	tb.Helper()
	WriteSized(tb, dir, entry, Size{Classes: 3, PerClass: 4})
}

// WriteSized puts a copy of a catalogue entry's layout where the entry's unchanged keys find it,
// with dir as the data folder. Videos need ffmpeg, and faces ONNX Runtime, without which the test is skipped.
func WriteSized(tb testing.TB, dir, entry string, size Size) {
	tb.Helper()
	spec, err := catalogue.Lookup(entry)
	if err != nil {
		tb.Fatal(err)
	}
	if spec.Generate != nil {
		return
	}
	layout, ok := layouts[spec.Use]
	if !ok {
		tb.Fatalf("no layout is known for %s", entry)
	}
	w := &writer{tb: tb, dir: dir, Size: size, files: map[string][]byte{}}
	layout(w)
	if len(w.videos) > 0 {
		maps.Copy(w.files, encodeVideos(tb, w.videos))
	}
	// No free program writes RAR, and the folder of an archive's name serves as well.
	path := filepath.Join(dir, strings.TrimSuffix(spec.Path, ".rar"))
	if _, single := w.files[spec.Path]; single {
		path = dir
	}
	if err := Save(path, w.files); err != nil {
		tb.Fatal(err)
	}
}

// writer gathers a dataset's files.
type writer struct {
	tb  testing.TB
	dir string
	Size
	files  map[string][]byte
	videos []clip
}

// each visits every recording, with numbers that count from 1.
func (w *writer) each(visit func(class, take int)) {
	for class := 1; class <= w.Classes; class++ {
		for take := 1; take <= w.PerClass; take++ {
			visit(class, take)
		}
	}
}

func (w *writer) add(encode func(clip) []byte, class, features int, format string, args ...any) {
	name := fmt.Sprintf(format, args...)
	w.files[name] = encode(clip{name, class, features})
}

func (w *writer) addVideos(class, firstView, views int, name func(view int) string) {
	for view := firstView; view < firstView+views; view++ {
		w.videos = append(w.videos, clip{name(view), class, pixels})
	}
}

var (
	emotions = []string{"Angry", "Disgust", "Fear", "Happy", "Neutral", "Sad", "Surprise"}
	actions  = []string{"check-watch", "cross-arms", "scratch-head", "sit-down", "get-up", "turn-around", "walk"}
	motions  = []string{"cartwheel", "clap1Reps", "depositFloorR", "hopBothLegs1hops", "kickLFront1Reps", "punchLFront1Reps", "squat1Reps"}
	objects  = []string{"apple", "car", "cow", "cup", "dog", "horse", "pear"}
	actors   = []string{"bd", "bk", "dg", "mm", "tr"}
)

var layouts = map[string]func(*writer){
	"afew":     func(w *writer) { w.afew("grface_400_inter_histeq", basisMAT) },
	"afew-spd": func(w *writer) { w.afew("spdface_400_inter_histeq", covarianceMAT) },
	"afew-frames": func(w *writer) {
		w.eachAFEWClip(func(class int, name string) {
			for i, frame := range (clip{name, class, pixels}).pictures() {
				w.files[fmt.Sprintf("%s/%d.png", name, i+1)] = encodePNG(frame)
			}
		})
	},
	"afew-videos": func(w *writer) {
		w.networks()
		w.eachAFEWClip(func(class int, name string) { w.addVideos(class, 0, 1, func(int) string { return name + ".avi" }) })
	},
	"hdm05":    func(w *writer) { w.hdm05(covarianceMAT) },
	"hdm05-gr": func(w *writer) { w.hdm05(basisMAT) },
	"hdm05-amc": func(w *writer) {
		for _, actor := range actors {
			w.files["HDM05_cut_amc/HDM_"+actor+".asf"] = skeletonASF()
		}
		w.each(func(class, take int) {
			w.add(motionAMC, class, 3*bones, "HDM05_cut_amc/%[1]s/HDM_%s_%[1]s_%03[3]d_120.amc", motions[class-1], actors[take%len(actors)], take)
		})
	},
	"hdm05-117": func(w *writer) {
		w.each(func(class, take int) {
			w.add(covarianceNPY, class, 93, "%d_%d_%d.npy", class*w.PerClass+take, frames, class)
		})
	},
	"pasc":          func(w *writer) { w.pasc(basisMAT) },
	"pasc-spd":      func(w *writer) { w.pasc(covarianceMAT) },
	"pasc-features": (*writer).pascFeatures,
	"pasc-videos":   (*writer).pascVideos,
	"fpha": func(w *writer) {
		w.each(func(class, take int) {
			w.add(covarianceMAT, class, 63, "FPHA/train/%d/%d.mat", class, 2*take)
			w.add(covarianceMAT, class, 63, "FPHA/val/%d/%d.mat", class, 2*take+1)
		})
	},
	"msr-action3d": func(w *writer) {
		w.PerClass = 10
		w.each(func(class, take int) { w.add(jointRows, class, 60, "a%02d_s%02d_e01_skeleton3D.txt", class, take) })
	},
	"utkinect":       (*writer).utkinect,
	"florence3d":     (*writer).florence,
	"ntu":            (*writer).ntu,
	"ntu-cross-view": (*writer).ntu,
	"eth80": func(w *writer) {
		w.each(func(class, take int) {
			object := fmt.Sprint(objects[class-1], take)
			for i, frame := range (clip{object, class, pixels}).pictures() {
				w.files[fmt.Sprintf("eth80-cropped-close128/%[1]s/%[1]s-090-%03d.png", object, i)] = encodePNG(frame)
			}
		})
	},
	"100leaves":  func(w *writer) { w.viewCells("100leaves.mat", 3) },
	"hw":         func(w *writer) { w.viewCells("HW.mat", 6) },
	"hw2sources": func(w *writer) { w.viewCells("HW2sources.mat", 2) },
	"act4":       func(w *writer) { w.cameras(4) },
	"dthc":       func(w *writer) { w.cameras(3) },
	"nucla": func(w *writer) {
		w.each(func(class, take int) {
			w.addVideos(class, 1, 3, func(view int) string {
				return fmt.Sprintf("multiview_action_videos/a%02d/v%02d_s%02d_e01.avi", class, view, take)
			})
		})
	},
	"nucla-skeletons": func(w *writer) {
		w.each(func(class, take int) {
			for view := 1; view <= 3; view++ {
				w.add(skeletonsJSON, class, 60, "all_sqe/a%02d_s%02d_e00_v%02d.json", class, take, view)
			}
		})
	},
	"ixmas":             func(w *writer) { w.ixmas("png", encodePNG) },
	"ixmas-silhouettes": func(w *writer) { w.ixmas("pbm", encodePBM) },
	"ixmas-clips": func(w *writer) {
		w.each(func(class, take int) {
			w.addVideos(class, 0, 5, func(view int) string {
				return fmt.Sprintf("alba%d_%02d_%s_cam%d_frames_%04d_%04d.avi", take, class, actions[class-1], view, class*frames, (class+1)*frames-1)
			})
		})
	},
}

func (w *writer) afew(folder string, encode func(clip) []byte) {
	w.each(func(class, take int) {
		w.add(encode, class, 400, "%s/train/%d/%d_1.mat", folder, class, take)
		w.add(encode, class, 400, "%s/train/%d/%d_2.mat", folder, class, take)
		w.add(encode, class, 400, "%s/val/%d/%d_1.mat", folder, class, take)
	})
}

func (w *writer) eachAFEWClip(visit func(class int, name string)) {
	w.each(func(class, take int) {
		for _, side := range []string{"Train", "Val"} {
			visit(class, fmt.Sprintf("%s/%s/%09d", side, emotions[class-1], 100*class+take))
		}
	})
}

// hdm05 writes one fixed split: sub-clips of the even recordings, and the odd ones whole.
func (w *writer) hdm05(encode func(clip) []byte) {
	w.each(func(class, take int) {
		w.add(encode, class, 93, "feature/%s/%d.mat", motions[class-1], 2*take-1)
		w.add(encode, class, 93, "feature/%s/%d_1.mat", motions[class-1], 2*take)
		w.add(encode, class, 93, "feature/%s/%d_2.mat", motions[class-1], 2*take)
	})
}

func (w *writer) pasc(encode func(clip) []byte) {
	w.each(func(class, take int) {
		w.add(encode, class, 401, "train/%d/%d.mat", class, take)
		w.add(encode, 100+class, 401, "control/%d/%d.mat", 100+class, take)
		w.add(encode, 100+class, 401, "handheld/%d/%d.mat", 100+class, take)
	})
}

func (w *writer) pascFeatures() {
	const features, components = 4096, 400
	long := func(c clip) []byte { return encodeNPY(c.frames(max(frames, components/(w.Classes*w.PerClass)+2))) }
	w.each(func(class, take int) { w.add(long, class, features, "train/cox%d/c%d_%d.npy", class, class, take) })
	w.pascTests(func(class int, video string) {
		w.add(func(c clip) []byte { return encodeNPY(c.frames(frames)) }, class, features, "test/%s.npy", video)
	})
}

// pascVideos has as many training videos as it takes for the frames to fill 400 principal components.
func (w *writer) pascVideos() {
	testenv.Slow(w.tb)
	w.networks()
	for i := range max(w.Classes*w.PerClass, 400/frames+2) {
		w.videos = append(w.videos, clip{fmt.Sprintf("train/cox%d/c%d.avi", i%w.Classes, i), i % w.Classes, pixels})
	}
	w.pascTests(func(class int, video string) {
		w.videos = append(w.videos, clip{"test/" + video + ".avi", class, pixels})
	})
}

// networks saves stand-ins for YuNet, which sees a face everywhere, and for VGG-Face, whose layers average squares.
func (w *writer) networks() {
	testenv.ONNXRuntime(w.tb)
	vgg := onnxtest.New(onnxtest.Float, 0, 3, 224, 224)
	means := vgg.Node("means", "AveragePool", onnxtest.Square(14), "pictures")
	vgg.Node("conv5_3", "SpaceToDepth", onnxtest.Attributes{"blocksize": 4}, means)
	vgg.Node("fc7", "Flatten", nil, "conv5_3")
	for name, content := range map[string][]byte{"yunet.onnx": onnxtest.Detector(1), "vgg-face.onnx": vgg.File(vgg.Node("prob", "Softmax", nil, "fc7"))} {
		if err := os.WriteFile(filepath.Join(w.dir, name), content, 0o666); err != nil {
			w.tb.Fatal(err)
		}
	}
}

// pascTests writes the two signature sets, and has add write each video that they list.
func (w *writer) pascTests(add func(class int, video string)) {
	for s, set := range []string{"control", "handheld"} {
		var sigset strings.Builder
		sigset.WriteString("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<biometric-signature-set>\n")
		w.each(func(class, take int) {
			video := fmt.Sprintf("%05dd%d", 6000+class, 100*s+take)
			add(100+class, video)
			fmt.Fprintf(&sigset, "<biometric-signature name=\"nd1S%05d\"><presentation file-name=\"%s.mp4\"/></biometric-signature>\n", 6000+class, video)
		})
		w.files["pasc_video_"+set+".xml"] = []byte(sigset.String() + "</biometric-signature-set>\n")
	}
}

func (w *writer) cameras(views int) {
	w.each(func(class, take int) {
		w.addVideos(class, 1, views, func(view int) string { return fmt.Sprintf("class%d/clip%d_cam%d.avi", class, take, view) })
	})
}

// viewCells writes one MAT file, with a cell of features × samples for each view, and the labels once for each.
func (w *writer) viewCells(name string, views int) {
	const features = 8
	var data, labels []array.Value
	for view := range views {
		var rows, classes []float64
		w.each(func(class, take int) {
			rows = append(rows, clip{fmt.Sprint(view, class, take), class, features}.frames(1).RawRowView(0)...)
			classes = append(classes, float64(class))
		})
		columns := array.Array{Shape: []int{len(classes), features}, Data: rows}.Permute(1, 0)
		data, labels = append(data, array.NewNumeric(columns.Shape, columns.Data)), append(labels, array.NewNumeric([]int{len(classes), 1}, classes))
	}
	cells := []array.Value{array.NewList([]int{1, views}, data), array.NewList([]int{1, views}, labels)}
	w.files[name] = mattest.Encode(array.NewStruct([]string{"data", "truelabel"}, cells), mattest.Options{})
}

// ixmas writes recordings that hold every action in turn, each after one idle frame.
func (w *writer) ixmas(kind string, encode func([]byte) []byte) {
	for take := 1; take <= w.PerClass; take++ {
		var labels []byte
		for class := 1; class <= w.Classes; class++ {
			labels = append(labels, "0 "+strings.Repeat(fmt.Sprint(class, " "), frames-1)...)
			for view := range 5 {
				folder := fmt.Sprintf("alba%d_%s/cam%d", take, kind, view)
				for i, frame := range (clip{fmt.Sprint(folder, class), class, pixels}).pictures() {
					w.files[fmt.Sprintf("%s/img%04d.%s", folder, (class-1)*frames+i, kind)] = encode(frame)
				}
			}
		}
		w.files[fmt.Sprintf("alba%d_truth.txt", take)] = append(labels, '\n')
	}
}
