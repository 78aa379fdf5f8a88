package datasettest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"image"
	"image/png"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"testing"

	"gonum.org/v1/gonum/mat"

	"repro/internal/formats/array"
	"repro/internal/formats/matfile/mattest"
	"repro/internal/formats/npy"
	"repro/internal/linalg"
	"repro/internal/seed"
	"repro/internal/testenv"
)

const (
	frames        = 24
	order         = 10
	width, height = 40, 32
	pixels        = width * height
	bones         = 30
)

// clip is a sequence that moves along its class's directions, with noise that its name seeds.
type clip struct {
	name            string
	class, features int
}

func uniform(stream uint64, rows, cols int) *mat.Dense {
	rng := seed.Rand(stream)
	data := make([]float64, rows*cols)
	for i := range data {
		data[i] = 2*rng.Float64() - 1
	}
	return mat.NewDense(rows, cols, data)
}

func (c clip) frames(n int) *mat.Dense {
	directions := uniform(seed.Derive(0, "class", c.class), order, c.features)
	m := linalg.Mul(uniform(seed.Derive(1, c.name), n, order), directions)
	m.Add(m, uniform(seed.Derive(2, c.name), n, c.features))
	return m
}

// covariance has full rank, as the authors' matrices do.
func (c clip) covariance() *mat.Dense {
	m := linalg.Gram(c.frames(frames))
	for i := range c.features {
		m.Set(i, i, m.At(i, i)+1)
	}
	return m
}

func (c clip) pictures() [][]byte {
	grey := make([]byte, frames*pixels)
	for i, x := range c.frames(frames).RawMatrix().Data {
		grey[i] = byte(min(255, max(0, 128+32*x)))
	}
	return slices.Collect(slices.Chunk(grey, pixels))
}

func encodeMAT(m *mat.Dense, options mattest.Options) []byte {
	raw := mat.DenseCopyOf(m).RawMatrix()
	return mattest.Encode(array.NewStruct([]string{"Y1"}, []array.Value{array.NewNumeric([]int{raw.Rows, raw.Cols}, raw.Data)}), options)
}

func basisMAT(c clip) []byte {
	basis, _ := linalg.QR(linalg.Transposed(c.frames(order)))
	return encodeMAT(basis, mattest.Options{})
}

func covarianceMAT(c clip) []byte { return encodeMAT(c.covariance(), mattest.Options{Single: true}) }

func encodeNPY(m *mat.Dense) []byte {
	var file bytes.Buffer
	raw := m.RawMatrix()
	_ = npy.Write(&file, npy.Floats([]int{raw.Rows, raw.Cols}, raw.Data)) // A buffer takes every write.
	return file.Bytes()
}

func covarianceNPY(c clip) []byte { return encodeNPY(c.covariance()) }

func skeletonsJSON(c clip) []byte {
	joints := slices.Collect(slices.Chunk(c.frames(frames).RawMatrix().Data, 3))
	content, _ := json.Marshal(map[string]any{"file_name": c.name, "label": c.class, "skeletons": slices.Collect(slices.Chunk(joints, c.features/3))})
	return content
}

// skeletonASF is a chain of bones, each free to turn.
func skeletonASF() []byte {
	text := []byte(":version 1.10\n:units\n  length 0.45\n  angle deg\n:root\n  order TX TY TZ RX RY RZ\n  axis XYZ\n  position 0 0 0\n  orientation 0 0 0\n:bonedata\n")
	for b := 1; b <= bones; b++ {
		text = fmt.Appendf(text, "  begin\n    id %[1]d\n    name bone%[1]d\n    direction 0 1 0\n    length 2\n    axis 0 0 0 XYZ\n    dof rx ry rz\n  end\n", b)
	}
	text = append(text, ":hierarchy\n  begin\n    root bone1\n"...)
	for b := 1; b < bones; b++ {
		text = fmt.Appendf(text, "    bone%d bone%d\n", b, b+1)
	}
	return append(text, "  end\n"...)
}

func motionAMC(c clip) []byte {
	text, angles := []byte(":FULLY-SPECIFIED\r\n:DEGREES\r\n"), c.frames(2*frames)
	for i := range 2 * frames {
		text = fmt.Appendf(text, "%d\r\nroot 0 0 0 0 0 0\r\n", i+1)
		for b := range bones {
			turn := angles.RawRowView(i)[3*b:]
			text = fmt.Appendf(text, "bone%d %.4f %.4f %.4f\r\n", b+1, 10*turn[0], 10*turn[1], 10*turn[2])
		}
	}
	return text
}

func encodePNG(grey []byte) []byte {
	var file bytes.Buffer
	encoder := png.Encoder{CompressionLevel: png.NoCompression}
	_ = encoder.Encode(&file, &image.Gray{Pix: grey, Stride: width, Rect: image.Rect(0, 0, width, height)}) // A buffer takes every write.
	return file.Bytes()
}

func encodePBM(grey []byte) []byte {
	bits := make([]byte, pixels/8)
	for i, level := range grey {
		bits[i/8] |= level >> 7 << (7 - i%8)
	}
	return append(fmt.Appendf(nil, "P4\n%d %d\n", width, height), bits...)
}

// encodeVideos has one run of ffmpeg cut all clips from one stream, since starting it is what takes time.
func encodeVideos(tb testing.TB, clips []clip) map[string][]byte {
	tb.Helper()
	var stream bytes.Buffer
	for _, c := range clips {
		stream.Write(bytes.Join(c.pictures(), nil))
	}
	command := exec.CommandContext(tb.Context(), testenv.Program(tb, "ffmpeg"), "-v", "error",
		"-f", "rawvideo", "-pixel_format", "gray", "-video_size", fmt.Sprintf("%dx%d", width, height), "-framerate", strconv.Itoa(frames), "-i", "-",
		"-c:v", "mjpeg", "-q:v", "2", "-pix_fmt", "yuvj420p", "-f", "segment", "-segment_time", "1", "-reset_timestamps", "1", "%d.avi")
	command.Dir, command.Stdin = tb.TempDir(), &stream
	if output, err := command.CombinedOutput(); err != nil {
		tb.Fatalf("ffmpeg: %v\n%s", err, output)
	}
	files := map[string][]byte{}
	for i, c := range clips {
		content, err := os.ReadFile(filepath.Join(command.Dir, strconv.Itoa(i)+".avi"))
		if err != nil {
			tb.Fatal(err)
		}
		files[c.name] = content
	}
	return files
}
