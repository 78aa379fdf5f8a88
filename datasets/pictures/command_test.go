package pictures_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"repro/datasets"
	"repro/internal/testenv"
	"repro/samples"
)

// programProject has three clips, and the example's program, changed to take a gain from a module
// that it imports late, and to fail on the last clip if its card is full.
func programProject(t *testing.T) (p *project, keys string) {
	python := testenv.Python(t, "numpy")
	p = newProject(t)
	example, err := os.ReadFile("../../examples/faces/describe.py")
	p.must(err)
	p.write("describe.py", bytes.Replace(example, []byte("    return np.asarray(frames.mean(axis=2) / 255)"), []byte(`    import os, helper
    if frames.max() == 3 and os.environ.get("CUDA_VISIBLE_DEVICES") == "full":
        raise MemoryError("the card is full")
    return frames.mean(axis=2) * helper.GAIN`), 1))
	p.write("helper.py", []byte("GAIN = 2"))
	for level := range byte(3) {
		p.clip(fmt.Sprint(level+1), plain(1, [3]byte{level + 1, 0, 0}))
	}
	return p, inClips + fmt.Sprintf("steps: [command: {run: [%q, -B, describe.py]", python)
}

func TestACrashIsNamedAndTheNextRunGoesOn(t *testing.T) {
	p, keys := programProject(t)
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1)) // The clips then come one after another.
	t.Setenv("CUDA_VISIBLE_DEVICES", "full")
	p.refuses(keys+"}]", "clips/3/*.ppm", "failed: exit status 1", "MemoryError: the card is full")
	t.Setenv("CUDA_VISIBLE_DEVICES", "free")
	d := p.open(keys + ", timeout: 1h}]")
	if want := (datasets.Extraction{Done: 2, Total: 3}); len(p.extracted) != 2 || p.extracted[0] != want {
		t.Errorf("the progress was %v", p.extracted)
	}
	for i, item := range p.view(d, samples.Frames).Items {
		p.wantMatrix("a clip", item, 1, float64(2*i+2), 0, 0)
	}
}

func TestWhatTheProgramReadsIsInTheKeys(t *testing.T) {
	p, keys := programProject(t)
	t.Parallel()
	first := p.open(keys + "}]")
	p.write("unrelated.py", []byte("GAIN = 9"))
	if again := p.open(keys + "}]"); p.extracted != nil || again.Hash() != first.Hash() {
		t.Errorf("with nothing changed, the progress was %v, and the hashes are %s and %s", p.extracted, first.Hash(), again.Hash())
	}
	p.write("helper.py", []byte("GAIN = 5"))
	edited := p.open(keys + "}]")
	if p.wantMatrix("a clip", p.view(edited, samples.Frames).Items[0], 1, 5, 0, 0); edited.Hash() == first.Hash() {
		t.Error("another gain gave the same hash")
	}
}

func TestAStrictRunDoesNotTrustWhatItCannotSee(t *testing.T) {
	p, keys := programProject(t)
	t.Parallel()
	p.write("helper.py", []byte("import subprocess; GAIN = int(subprocess.check_output(['cat', 'gain.txt']))"))
	p.write("gain.txt", []byte("2"))
	first := p.open(keys + "}]")
	p.write("gain.txt", []byte("5"))
	spec, err := parse(keys + "}]")
	p.must(err)
	env := p.env()
	env.Strict = true
	strict, err := datasets.Open(p.run(), spec, env)
	if p.must(err); strict.Hash() == first.Hash() {
		t.Error("another gain gave the same hash")
	}
}

func TestARecipeRunsAProgramOnlyIfTrusted(t *testing.T) {
	p, keys := programProject(t)
	t.Parallel()
	d := p.open(keys + "}]")
	recipe, err := d.Recipe(p.run(), everything(d))
	p.must(err)
	read := func() (samples.Samples, error) {
		_, set, err := recipe.Read(p.run(), filepath.Join(p.dir, "clips", "2"), "", samples.Frames)
		return set, err
	}
	_, err = read()
	p.wantError(err, "describe.py", "--trust")
	recipe.Trusted = true
	set, err := read()
	p.must(err)
	p.wantMatrix("the new clip", set.Views[0].Items[0], 1, 4, 0, 0)
	p.write("describe.py", nil)
	_, err = read()
	p.wantError(err, "not those that the model was trained with")
}
