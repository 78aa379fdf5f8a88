package formats_test

import (
	"archive/zip"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"io"
	"io/fs"
	"math"
	"os"
	"path"
	"slices"
	"strings"
	"testing"

	"repro/internal/formats/amc"
	"repro/internal/formats/array"
	"repro/internal/formats/delimited"
	"repro/internal/formats/formattest"
	"repro/internal/formats/frames"
	"repro/internal/formats/jsonarray"
	"repro/internal/formats/matfile"
	"repro/internal/testenv"
)

type member struct {
	name string
	data []byte
}

func readFile(tb testing.TB, name string) []byte {
	data, err := os.ReadFile(testenv.Data(tb, name))
	if err != nil {
		tb.Fatal(err)
	}
	return data
}

func readZip(tb testing.TB, name string) []member {
	archive, err := zip.OpenReader(testenv.Data(tb, name))
	if err != nil {
		tb.Fatal(err)
	}
	defer archive.Close()
	members := make([]member, len(archive.File))
	for i, file := range archive.File {
		members[i].name = file.Name
		if members[i].data, err = fs.ReadFile(archive, file.Name); err != nil {
			tb.Fatal(err)
		}
	}
	return members
}

func decode(tb testing.TB, m member) array.Value {
	switch path.Ext(m.name) {
	case ".txt":
		return array.Value{Array: formattest.Must(tb, delimited.Read, m.data)}
	case ".png":
		g := formattest.Must(tb, frames.Decode, m.data)
		return array.NewNumeric([]int{g.Height, g.Width}, g.Pix)
	case ".json":
		return formattest.Must(tb, jsonarray.Read, m.data)
	}
	return formattest.Must(tb, matfile.Read, m.data)
}

// flatten serialises a value as flatten in testdata/checksums.py does.
func flatten(w io.Writer, v array.Value) {
	switch v.Kind {
	case array.Struct:
		for _, name := range slices.Sorted(slices.Values(v.Names)) {
			_, _ = io.WriteString(w, name)
			flatten(w, v.Items[slices.Index(v.Names, name)])
		}
	case array.List:
		for _, item := range v.Items {
			flatten(w, item)
		}
	case array.Numeric:
		for _, n := range v.Shape {
			_ = binary.Write(w, binary.LittleEndian, int64(n))
		}
		_ = binary.Write(w, binary.LittleEndian, v.Data)
	default:
		_, _ = io.WriteString(w, v.Text)
	}
}

func TestRealFilesEqualPython(t *testing.T) {
	var files map[string]struct {
		Entries int
		Shapes  map[string]string
		SHA256  string
	}
	if err := json.Unmarshal(formattest.Fixture(t, "checksums.json"), &files); err != nil {
		t.Fatal(err)
	}
	for name, want := range files {
		t.Run(name, func(t *testing.T) {
			root := array.NewStruct(nil, nil)
			if path.Ext(name) == ".zip" {
				for _, m := range readZip(t, name) {
					root.Names, root.Items = append(root.Names, m.name), append(root.Items, decode(t, m))
				}
			} else {
				root = decode(t, member{name, readFile(t, name)})
			}
			for variable, shape := range want.Shapes {
				if v := lookup(t, root, variable); array.FormatShape(v.Shape) != shape {
					t.Errorf("%s is %s, want %s", variable, v.Describe(), shape)
				}
			}
			digest := sha256.New()
			flatten(digest, root)
			if got := hex.EncodeToString(digest.Sum(nil)); got != want.SHA256 || len(root.Items) != want.Entries {
				t.Errorf("%d entries with checksum %s, want %d with %s", len(root.Items), got, want.Entries, want.SHA256)
			}
		})
	}
}

func lookup(tb testing.TB, root array.Value, path string) array.Value {
	v, err := root.Lookup(path)
	if err != nil {
		tb.Fatal(err)
	}
	return v
}

// motions yields each AMC file of the HDM05 subset with its actor's skeleton.
func motions(tb testing.TB, members []member) func(func(member, *amc.Skeleton) bool) {
	actor := func(m member) string { return path.Base(m.name)[:len("HDM_bd")] }
	skeletons := map[string]*amc.Skeleton{}
	for _, m := range members {
		if path.Ext(m.name) == ".asf" {
			skeletons[actor(m)] = formattest.Must(tb, amc.ReadSkeleton, m.data)
		}
	}
	return func(yield func(member, *amc.Skeleton) bool) {
		for _, m := range members {
			if strings.EqualFold(path.Ext(m.name), ".amc") && !yield(m, skeletons[actor(m)]) {
				return
			}
		}
	}
}

func TestForwardKinematicsEqualsMATLAB(t *testing.T) {
	references := []string{"HDM_bd_hopBothLegs1hops_005_120.amc", "HDM_tr_rotateArmsBothBackward1Reps_015_120.amc"}
	read, compared := 0, 0
	for m, skeleton := range motions(t, readZip(t, "hdm05-subset.zip")) {
		positions := formattest.Must(t, skeleton.Positions, m.data)
		if read++; !slices.Contains(references, path.Base(m.name)) {
			continue
		}
		compared++
		mat := formattest.Must(t, matfile.Read, readFile(t, "hdm05-joints/"+path.Base(m.name)+".mat"))
		names, worst := lookup(t, mat, "mot.jointNames").Items, 0.0
		for joint, trajectory := range lookup(t, mat, "mot.jointTrajectories").Items {
			length := trajectory.Shape[1]
			if name := skeleton.JointNames()[joint]; !strings.HasSuffix(names[joint].Text, name) || !slices.Equal(positions.Shape, []int{length, 93}) {
				t.Fatalf("joint %s of %v, want %s of %d frames", name, positions.Shape, names[joint].Text, length)
			}
			for i, want := range trajectory.Data {
				worst = max(worst, math.Abs(positions.Data[i%length*93+3*joint+i/length]-want))
			}
		}
		if t.Logf("%s: largest difference %.2g", m.name, worst); worst > 1e-4 || math.IsNaN(worst) {
			t.Fail()
		}
	}
	if read != 288 || compared != len(references) {
		t.Errorf("read %d motions and compared %d, want 288 and %d", read, compared, len(references))
	}
}

func BenchmarkRealFiles(b *testing.B) {
	for _, name := range []string{"dsa-subset.zip", "eth80-32px.zip", "nucla-skeletons.zip", "eth80-20px.mat", "eth80-20px-v73.mat", "multiview/handwritten.mat"} {
		b.Run(name, func(b *testing.B) {
			members := []member{{name, readFile(b, name)}}
			if path.Ext(name) == ".zip" {
				members = readZip(b, name)
			}
			for b.Loop() {
				for _, m := range members {
					decode(b, m)
				}
			}
		})
	}
	b.Run("hdm05-subset.zip", func(b *testing.B) {
		all := motions(b, readZip(b, "hdm05-subset.zip"))
		for b.Loop() {
			for m, skeleton := range all {
				formattest.Must(b, skeleton.Positions, m.data)
			}
		}
	})
}
