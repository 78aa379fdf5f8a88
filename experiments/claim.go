package experiments

import (
	"errors"
	"fmt"
	"slices"

	"repro/internal/strictyaml"
)

// Claim states that each of some rows beats the one before it.
type Claim struct {
	Says     string   `yaml:"says" json:"says,omitempty" doc:"The claim in words."`
	Order    []string `yaml:"order" json:"order" doc:"Row labels, from the worst to the best."`
	Metric   string   `yaml:"metric" json:"metric,omitempty" doc:"The metric that decides. Default: each dataset's first."`
	Datasets []string `yaml:"datasets" json:"datasets,omitempty" doc:"The datasets that it is about, by name. Default: all."`
}

// errSwept marks a claim about a model that is several rows.
var errSwept = errors.New("is swept")

func (e *Experiment) resolveClaims(root *strictyaml.Node) error {
	var claims []Claim
	for i, claim := range e.Claims {
		err := e.resolveClaim(&claim)
		// A sweep added on the command line suspends the claim, since that cannot be edited there.
		if errors.Is(err, errSwept) && len(e.Source.Set) > 0 {
			continue
		}
		if err != nil {
			return strictyaml.Under("claims", strictyaml.Blame(strictyaml.Items(strictyaml.Get(root, "claims"))[i], err))
		}
		claims = append(claims, claim)
	}
	e.Claims = claims
	return nil
}

// resolveClaim checks a claim's names and gives them their exact spelling.
func (e *Experiment) resolveClaim(claim *Claim) (err error) {
	if len(claim.Order) < 2 {
		return errors.New("order: a claim needs two rows or more, from the worst to the best")
	}
	labels := distinct(e.Rows, func(r Row) string { return r.Label })
	for i, written := range claim.Order {
		if claim.Order[i], err = chooseName("row", written, labels); err == nil {
			if slices.Contains(claim.Order[:i], claim.Order[i]) {
				return fmt.Errorf("order: %s is listed twice", claim.Order[i])
			}
			continue
		}
		if swept := slices.IndexFunc(e.Rows, func(r Row) bool { return r.Name == written }); swept >= 0 {
			return fmt.Errorf("order: %s %w; name one of its rows, such as %q", written, errSwept, e.Rows[swept].Label)
		}
		return fmt.Errorf("order: %w", err)
	}
	for i, written := range claim.Datasets {
		if claim.Datasets[i], err = chooseName("dataset", written, e.datasetNames); err != nil {
			return fmt.Errorf("datasets: %w", err)
		}
	}
	if claim.Metric == "" {
		return nil
	}
	if claim.Metric, err = chooseMetric(claim.Metric); err != nil {
		return fmt.Errorf("metric: %w", err)
	}
	if !slices.ContainsFunc(e.Datasets, func(d Dataset) bool { return slices.Contains(d.Metrics, claim.Metric) }) {
		return fmt.Errorf("metric: no column shows %s; add it to `metrics`", claim.Metric)
	}
	return nil
}
