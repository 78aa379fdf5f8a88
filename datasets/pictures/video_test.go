package pictures_test

import (
	"archive/zip"
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"

	"gonum.org/v1/gonum/mat"

	"repro/datasets"
	"repro/internal/formats/frames"
	"repro/internal/testenv"
	"repro/samples"
)

// video writes pictures of noise without loss.
func (p *project) video(name string, pictures ...*frames.Colour) {
	var raw bytes.Buffer
	for _, c := range pictures {
		raw.Write(c.Pix)
	}
	p.write(name, nil)
	encode := exec.Command(testenv.Program(p.T, "ffmpeg"), "-y", "-f", "rawvideo", "-pix_fmt", "rgb24", "-s", "24x16", "-i", "-", "-codec:v", "png", filepath.Join(p.dir, name))
	encode.Stdin = &raw
	p.must(encode.Run())
}

func (p *project) cutShort(name string) {
	content, err := os.ReadFile(filepath.Join(p.dir, name))
	p.must(err)
	p.write(name, content[:len(content)-600])
}

func (p *project) wantSameFrames(got, want *datasets.Dataset) {
	p.Helper()
	items := p.view(got, samples.Frames).Items
	for i, item := range p.view(want, samples.Frames).Items {
		if !mat.Equal(items[i], item) {
			p.Errorf("clip %d differs", i+1)
		}
	}
}

// countDecodings wraps ffmpeg, and returns a function that tells how often it has been started on videos.
func (p *project) countDecodings() func() int {
	if runtime.GOOS == "windows" {
		p.Skip("it wraps ffmpeg in a shell script")
	}
	tally := filepath.Join(p.dir, "tally")
	p.write("bin/ffmpeg", fmt.Appendf(nil, "#!/bin/sh\ncase \"$*\" in *file:*) echo >>%q;; esac\nexec %q \"$@\"\n", tally, testenv.Program(p.T, "ffmpeg")))
	p.must(os.Chmod(filepath.Join(p.dir, "bin", "ffmpeg"), 0o777))
	p.Setenv("PATH", filepath.Join(p.dir, "bin"))
	return func() int {
		lines, _ := os.ReadFile(tally)
		return len(lines)
	}
}

func TestAListedRangeOfAVideoIsItsFrames(t *testing.T) {
	p, pictures := newProject(t), noise(9)
	p.video("film.avi", pictures...)
	p.write("list.csv", []byte("file,label,first,last\nfilm.avi,a,2,4\nfilm.avi,b,7,9\n"))
	p.clip("a", pictures[1:4]...)
	p.clip("b", pictures[6:]...)
	const listed = "manifest: list.csv, steps: [lbp]"
	p.wantSameFrames(p.open(listed), p.open(inClips+"steps: [lbp]"))
	p.write("list.csv", []byte("file,label,first,last\nfilm.avi,a,2,4\nfilm.avi,b,7,10\n"))
	p.refuses(listed, "asks for frame 10, but there are only 9")
	p.cutShort("film.avi")
	p.refuses(listed, "film.avi", "ffmpeg cannot decode")
}

func TestShortVideosShareAStartOfFFmpeg(t *testing.T) {
	const count = 9
	p, pictures := newProject(t), noise(5*count)
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1)) // The first clip then comes alone, and the others together.
	for i := range count {
		p.video(fmt.Sprintf("videos/%d.avi", i), pictures[i:5*i+2]...)
		p.clip(fmt.Sprint(i), pictures[i:5*i+2]...)
	}
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	p.must(archive.AddFS(os.DirFS(filepath.Join(p.dir, "videos"))))
	p.must(archive.Close())
	p.write("videos.zip", packed.Bytes())
	decodings, want := p.countDecodings(), p.open(inClips+"steps: [lbp]")

	const keys = `files: "{label}.avi", steps: [lbp], path: videos`
	for _, keys := range []string{keys + ".zip", keys} {
		p.must(os.RemoveAll(p.env().CacheDir))
		before := decodings()
		got := p.open(keys)
		if last := p.extracted[len(p.extracted)-1]; last.Done != count {
			t.Errorf("%s: the progress ended at %+v", keys, last)
		}
		if p.wantSameFrames(got, want); decodings()-before >= count {
			t.Errorf("%s: ffmpeg was started %d times for %d videos", keys, decodings()-before, count)
		}
	}

	p.must(os.RemoveAll(p.env().CacheDir))
	whole, err := os.ReadFile(filepath.Join(p.dir, "videos", "4.avi"))
	p.must(err)
	p.cutShort("videos/4.avi")
	p.refuses(keys, "videos/4.avi", "ffmpeg cannot decode")
	p.write("videos/4.avi", whole)
	mended := p.open(keys)
	if first := p.extracted[0]; first.Done != 4 {
		t.Errorf("after the damaged video was replaced, the progress began at %+v", first)
	}
	p.wantSameFrames(mended, want)
}
