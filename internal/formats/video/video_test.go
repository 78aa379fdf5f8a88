package video_test

import (
	"context"
	"errors"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"runtime"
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
		err := video.ReadFile(t.Context(), encode(t, name, unevenTimes...), func(g *frames.Grey) error {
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

func countFrames(t *testing.T, path string) (count int) {
	t.Helper()
	if err := video.ReadFile(t.Context(), path, func(*frames.Grey) error { count++; return nil }); err != nil {
		t.Error(err)
	}
	return count
}

func TestEveryExtensionReads(t *testing.T) {
	for _, extension := range video.Extensions {
		if count := countFrames(t, encode(t, "clip"+extension)); count != length {
			t.Errorf("%s: %d frames", extension, count)
		}
	}
}

func TestSlowVideoDoesNotRepeatItsFirstFrame(t *testing.T) {
	if count := countFrames(t, encode(t, "slow.avi", "-vf", "setpts=10*PTS", "-r", "5", "-codec:v", "mpeg4")); count != length {
		t.Errorf("%d frames", count)
	}
}

func TestClipCutWithoutReencoding(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, arguments := range []string{
		"-f lavfi -i testsrc2=s=64x48:r=25 -t 3 -codec:v libx264 -x264-params open-gop=1:keyint=20:scenecut=0:b-adapt=0 whole.mp4",
		"-ss 1 -i whole.mp4 -codec copy cut.mp4",
	} {
		if output, err := exec.Command(testenv.Program(t, "ffmpeg"), strings.Fields(arguments)...).CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, output)
		}
	}
	if count := countFrames(t, "cut.mp4"); count != 50 {
		t.Errorf("%d frames", count)
	}
}

func TestVersionNamesTheLibraries(t *testing.T) {
	testenv.Program(t, "ffmpeg")
	version, err := video.Version(t.Context())
	if err != nil || !strings.HasPrefix(version, "ffmpeg version ") || !strings.Contains(version, "libswscale") || strings.Contains(version, "\n") {
		t.Errorf("got %q, %v", version, err)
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
	cut := filepath.Join(t.TempDir(), "cut")
	if err := os.WriteFile(cut, data[:len(data)-2000], 0o666); err != nil {
		t.Fatal(err)
	}
	if err := video.ReadFile(t.Context(), cut, ignore); err == nil {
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
	if err := video.ReadFile(t.Context(), "clip.avi", ignore); !errors.Is(err, video.ErrNoFFmpeg) {
		t.Errorf("got %v", err)
	}
}

func TestColourIsRedGreenBlueInSquarePixels(t *testing.T) {
	count := 0
	err := video.ReadColour(t.Context(), encode(t, "clip.avi", "-vf", "lutrgb=r=200:g=100:b=30,setsar=3/2", "-codec:v", "ffv1"), func(c *frames.Colour) error {
		for i, want := range []float64{200, 100, 30} {
			if c.Width != width*3/2 || c.Height != height || math.Abs(float64(c.Pix[i])-want) > 3 {
				t.Errorf("frame %d is %d×%d and starts with %v", count, c.Width, c.Height, c.Pix[:3])
			}
		}
		count++
		return nil
	})
	if err != nil || count != length {
		t.Errorf("%d frames, %v", count, err)
	}
}

func TestVideosReadTogetherGiveWhatEachGivesAlone(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows reads one video at a time")
	}
	paths := []string{
		encode(t, "short.mpg", "-frames:v", "3"),
		encode(t, "large.mp4", "-vf", "scale=640:480,setsar=3/2", "-codec:v", "mpeg4", "-bf", "2"),
		encode(t, "slow.avi", "-vf", "setpts=10*PTS", "-r", "5", "-codec:v", "mpeg4"),
		encode(t, "late.mkv", "-output_ts_offset", "30", "-codec:v", "ffv1"),
	}
	alone, together := make([][]*frames.Colour, len(paths)), make([][]*frames.Colour, len(paths))
	keepIn := func(kept *[]*frames.Colour) func(*frames.Colour) error {
		return func(c *frames.Colour) error { *kept = append(*kept, c); return nil }
	}
	keep := func(i int, stream video.Stream[frames.Colour]) error { return stream(keepIn(&together[i])) }
	err := video.ReadTogether(t.Context(), paths, keep)
	for i, path := range paths {
		if err = errors.Join(err, video.ReadColour(t.Context(), path, keepIn(&alone[i]))); err != nil || !reflect.DeepEqual(together[i], alone[i]) {
			t.Errorf("%s: %d frames together and %d alone, %v", path, len(together[i]), len(alone[i]), err)
		}
	}

	refusal := errors.New("refused")
	err = video.ReadTogether(t.Context(), paths, func(i int, stream video.Stream[frames.Colour]) error {
		if i == 1 {
			return refusal
		}
		return keep(i, stream)
	})
	if !errors.Is(err, refusal) {
		t.Errorf("when one reader fails: %v", err)
	}
}
