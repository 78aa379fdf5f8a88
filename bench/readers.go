package main

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/jpeg"
	"image/png"
	"io"
	"math"
	"os"
	"os/exec"
	"path/filepath"

	"repro/datasets/datasettest"
	"repro/internal/seed"
)

// reading times `repro plan` on an empty store: the whole process, with hashing and caching.
// The peer, given by the words for load_numpy.py, is timed without its start and imports.
func (h *harness) reading(name, words string, input func() (path, keys string)) benchmark {
	return benchmark{name: name, prepare: func() (timer, []timer) {
		path, keys := input()
		h.experiment(fmt.Sprintf("path: %q, %s", path, keys), "type: nearest-subspace")
		ours := func() float64 { h.forget(""); return h.repro("plan") }
		if words == "" {
			return ours, nil
		}
		return ours, h.onEachPython(func(p *python) float64 { return p.askAlone("load_numpy.py", "--order 10 "+words, path).Seconds })
	}}
}

// realReadings returns rows for the files under REPRO_DATA, or none without it.
func (h *harness) realReadings() (rows []benchmark) {
	root, err := filepath.Abs(os.Getenv("REPRO_DATA"))
	check(err)
	for _, set := range [][4]string{
		{"ETH-80, 3,280 PNGs of 32×32", "--size 20 20 images", "eth80-32px.zip", `files: "{label}/{object}/{frame}.png", image: {size: [20, 20]}`},
		{"HDM05, 288 AMC files", "amc", "hdm05-subset.zip", `files: "HDM05_cut_amc/{label}/*.amc", subspace: {center: true}`},
		{"DSA, 608 text files", "", "dsa-subset.zip", `files: "a{label}/*/*.txt"`},
		{"NUCLA, 1,484 JSON files", "", "nucla-skeletons.zip", "use: nucla-skeletons"},
		{"ETH-80, one MAT v5 file", "", "eth80-20px.mat", "variable: X, axes: [feature, frame, sample], labels: y"},
		{"ETH-80, one MAT v7.3 file", "", "eth80-20px-v73.mat", "variable: ETH_train, axes: [sample, feature, frame], per_class: 5"},
	} {
		if os.Getenv("REPRO_DATA") != "" {
			rows = append(rows, h.reading(set[0], set[1], func() (string, string) { return filepath.Join(root, set[2]), set[3] }))
		}
	}
	return rows
}

func (h *harness) syntheticReadings() []benchmark {
	pictures := func(extension string, encode func(io.Writer, image.Image) error) benchmark {
		return h.reading("1,200 "+extension+" files of 320×240", "--size 32 24 images", func() (string, string) {
			return h.writePictures(extension, encode), `files: "{label}/{clip}/{frame}.*", image: {size: [32, 24]}`
		})
	}
	hdm05 := func() (string, string) {
		path := h.path("hdm05.zip")
		if _, err := os.Stat(path); err != nil {
			check(datasettest.WriteHDM05Sized(path))
		}
		return path, "use: hdm05"
	}
	cached := h.reading("the same, cached", "", hdm05)
	cold := cached.prepare
	cached.prepare = func() (timer, []timer) {
		fill, _ := cold()
		fill()
		return func() float64 { return h.repro("plan") }, nil
	}
	return []benchmark{
		pictures("png", png.Encode),
		pictures("jpg", func(w io.Writer, m image.Image) error { return jpeg.Encode(w, m, nil) }),
		h.reading("19,491 MAT files of 93×93", "mat", hdm05),
		cached,
		h.reading("one NPZ file of 2,000 clips", "", func() (string, string) {
			return h.path("points.npz"), points{2000, 1, 400, 10, 7}.save(h.path("points.npz"))
		}),
		h.reading("40 videos of 50 frames of 320×240", "", func() (string, string) {
			return h.writeVideos(), `files: "{label}/*.avi", image: {size: [32, 24]}`
		}),
	}
}

// writePictures makes a zip of drifting waves with a little noise, which compress about as photographs do.
func (h *harness) writePictures(extension string, encode func(io.Writer, image.Image) error) string {
	rng, files := seed.Rand(1), map[string][]byte{}
	picture := image.NewRGBA(image.Rect(0, 0, 320, 240))
	for i := range 1200 {
		across, down := 0.1*rng.Float64(), 0.1*rng.Float64()
		for y := range 240 {
			for x := range 320 {
				level := uint8(110 + 90*math.Sin(across*float64(x)+down*float64(y)) + 8*rng.Float64())
				picture.SetRGBA(x, y, color.RGBA{level, level/2 + uint8(y/3), 255 - level, 255})
			}
		}
		var file bytes.Buffer
		check(encode(&file, picture))
		files[fmt.Sprintf("%d/%d/%d.%s", i/300, i/30, i%30, extension)] = file.Bytes()
	}
	check(datasettest.Save(h.path("pictures.zip"), files))
	return h.path("pictures.zip")
}

func (h *harness) writeVideos() string {
	for i := range 40 {
		dir := h.path(fmt.Sprint("videos/", i%4))
		check(os.MkdirAll(dir, 0o777))
		execute(exec.Command("ffmpeg", "-f", "lavfi", "-i", "testsrc2=duration=2", "-vf", fmt.Sprint("noise=alls=9:allf=t:all_seed=", i), filepath.Join(dir, fmt.Sprint(i, ".avi"))))
	}
	return h.path("videos")
}
