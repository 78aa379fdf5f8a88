package video_test

import (
	"context"
	"errors"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"repro/internal/formats/frames"
	"repro/internal/formats/video"
	"repro/internal/testenv"
)

const width, height, length = 32, 16, 12

// encode makes a video in which frame i is all of level 20·i.
func encode(t *testing.T, name string, options ...string) string {
	var pixels strings.Builder
	for i := range length * width * height {
		pixels.WriteByte(byte(i / (width * height) * 20))
	}
	path := filepath.Join(t.TempDir(), name)
	arguments := strings.Fields("-loglevel error -f rawvideo -pix_fmt gray -s 32x16 -r 50 -i pipe:0 -pix_fmt yuv420p")
	command := exec.Command(testenv.Program(t, "ffmpeg"), append(append(arguments, options...), "file:"+path)...)
	command.Stdin = strings.NewReader(pixels.String())
	if output, err := command.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	return path
}

func contents(t *testing.T, path string) []byte {
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func ignore(*frames.Grey) error { return nil }

func TestEveryFrameComesOnce(t *testing.T) {
	unevenTimes := []string{"-vf", "setpts=N*N", "-fps_mode", "passthrough", "-codec:v", "mpeg4", "-bf", "2", "-q:v", "2"}
	for _, name := range []string{"clip.avi", "clip.mp4"} {
		count := 0
		err := video.Read(t.Context(), contents(t, encode(t, name, unevenTimes...)), func(g *frames.Grey) error {
			if g.Width != width || g.Height != height || math.Abs(g.Pix[100]-float64(20*count)) > 3 {
				t.Errorf("%s: frame %d is %d×%d at level %g", name, count, g.Width, g.Height, g.Pix[100])
			}
			count++
			return nil
		})
		if err != nil || count != length {
			t.Errorf("%s: %d frames, %v", name, count, err)
		}
	}
}

func TestNamesStoppingAndDamage(t *testing.T) {
	path := encode(t, "-i a%d b.avi", "-codec:v", "rawvideo")
	t.Chdir(filepath.Dir(path))
	enough := errors.New("enough")
	if err := video.ReadFile(t.Context(), filepath.Base(path), func(*frames.Grey) error { return enough }); !errors.Is(err, enough) {
		t.Errorf("stopping at the first frame: %v", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	if err := video.ReadFile(ctx, path, func(*frames.Grey) error { cancel(); return nil }); !errors.Is(err, context.Canceled) {
		t.Errorf("cancelling: %v", err)
	}
	cancel()

	data := contents(t, path)
	if err := video.Read(t.Context(), data[:len(data)-2000], ignore); err == nil {
		t.Error("a video cut short was accepted")
	}
	playlist := "ffconcat version 1.0\nfile plain.avi\n"
	if err := errors.Join(os.WriteFile("plain.avi", data, 0o600), os.WriteFile("list.avi", []byte(playlist), 0o600)); err != nil {
		t.Fatal(err)
	}
	if err := video.ReadFile(t.Context(), "list.avi", ignore); err == nil || !strings.Contains(err.Error(), "cannot decode") {
		t.Errorf("a playlist: %v", err)
	}
}

func TestWithoutFFmpeg(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	if err := video.Read(t.Context(), nil, ignore); !errors.Is(err, video.ErrNoFFmpeg) {
		t.Errorf("got %v", err)
	}
}
