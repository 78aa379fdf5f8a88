package runner

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"repro/experiments"
	"repro/models"
)

type needy struct{ needs models.Needs }

func (needy) Accepts() []models.Form { return nil }
func (needy) Program() []string      { return nil }
func (n needy) Needs() models.Needs  { return n.needs }

func TestTrialsWaitForWhatTheyNeed(t *testing.T) {
	plain, card, half := models.Needs{}, models.Needs{AtOnce: 1}, models.Needs{AtOnce: 2}
	for name, c := range map[string]struct {
		needs []models.Needs
		// hours is how long four cores take, at an hour for each trial.
		hours time.Duration
	}{
		"one core each":             {[]models.Needs{plain, plain, plain, plain, plain}, 2},
		"two cores each":            {[]models.Needs{{Cores: 2}, {Cores: 2}, {Cores: 2}}, 2},
		"more cores than there are": {[]models.Needs{{Cores: 9}, plain}, 2},
		"one at once":               {[]models.Needs{card, card, card}, 3},
		"two at once":               {[]models.Needs{half, half, half, half}, 2},
		"methods share the card":    {[]models.Needs{half, card}, 2},
		"others go ahead":           {[]models.Needs{card, card, plain, plain, plain, plain}, 2},
	} {
		synctest.Test(t, func(t *testing.T) {
			var trials []*Trial
			for _, needs := range c.needs {
				trials = append(trials, &Trial{choices: []choice{{Candidate: experiments.Candidate{Options: needy{needs}}}}})
			}
			start := time.Now()
			err := schedule(t.Context(), trials, 4, func(context.Context, *Trial, func()) error {
				time.Sleep(time.Hour)
				return nil
			})
			if took := time.Since(start); err != nil || took != c.hours*time.Hour {
				t.Errorf("%s: took %v, with the error %v", name, took, err)
			}
		})
	}
}
