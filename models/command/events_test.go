package command

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"repro/internal/must"
	"repro/models"
	"repro/models/modeltest"
)

func hearEvents(t *testing.T, text string) (*modeltest.Recorder, error) {
	heard := new(modeltest.Recorder)
	r := &reporter{task: &task{env: models.Env{Observer: heard}}, folder: t.TempDir(), ended: true}
	must.Do(os.WriteFile(filepath.Join(r.folder, eventsFile), []byte(text), 0o600))
	return heard, r.poll(t.Context())
}

func TestEventsAsOtherLanguagesWriteThem(t *testing.T) {
	heard, err := hearEvents(t, "\uFEFFepoch 1 3 5e-1\r\n\r\nepoch\t2  3 .25 \nnote chose  k = 3\nepoch 3 3 0")
	if err != nil || !slices.Equal(heard.Losses, []float64{0.5, 0.25, 0}) || !slices.Equal(heard.Notes, []string{"chose k = 3"}) {
		t.Errorf("heard %v and %q, with the error %v", heard.Losses, heard.Notes, err)
	}
}

func TestBadEvents(t *testing.T) {
	for text, want := range map[string]string{
		"epoch 1 3 0,5":            `the line "epoch 1 3 0,5"`,
		"1 3 0.5":                  `not like "epoch 3 50 0.72"`,
		"epoch 1 9 1\nepoch 5 9 1": "epoch 5 of 9 where epoch 2 was due",
		"epoch 1 1 1\nepoch 2 1 1": "epoch 2 of 1, which is past the last",
	} {
		_, err := hearEvents(t, text)
		wantError(t, err, want)
	}
}
