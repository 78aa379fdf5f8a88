package spec

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"repro/internal/strictyaml"
	"repro/internal/words"
)

// Step is a pointer to the options of one of a dataset's steps. Package steps says what it must do.
type Step any

// StepKinds is the registry that gives each entry of steps its type. Package steps fills it.
var StepKinds = strictyaml.NewUnion[Step]("step")

// Steps is the value of the key steps. In YAML and JSON, each entry is a name, or a name with options.
type Steps []Step

// MarshalYAML names each step's kind.
func (s Steps) MarshalYAML() (any, error) { return strictyaml.Plain([]Step(s)), nil }

// MarshalJSON names each step's kind, and spells out its defaults.
func (s Steps) MarshalJSON() ([]byte, error) { return json.Marshal(strictyaml.Plain([]Step(s))) }

// UnmarshalJSON checks the options as an experiment file's are checked.
func (s *Steps) UnmarshalJSON(text []byte) error { return strictyaml.Unmarshal(text, (*[]Step)(s)) }

// Keyed returns each step's name and options, less those that cannot change a result.
func (s Steps) Keyed() []any {
	keyed := make([]any, len(s))
	for i, step := range s {
		keyed[i] = map[string]any{StepKinds.Name(step): strictyaml.Keyed(step)}
	}
	return keyed
}

// PictureStep is a step of package pictures, which works on a clip before it is numbers.
type PictureStep interface {
	// Gives returns GivesPictures, HoldsFrames or HoldsMoment.
	Gives() string
}

// GivesPictures is what a step gives that another [PictureStep] may follow.
const GivesPictures = "pictures"

// OnPictures returns the leading steps that work on pictures.
func (s Steps) OnPictures() (leading []PictureStep) {
	for _, step := range s {
		onPictures, ok := step.(PictureStep)
		if !ok {
			break
		}
		leading = append(leading, onPictures)
	}
	return leading
}

// Program returns the command line of the user's own program that a step runs, or nil.
func (s Steps) Program() []string {
	for _, step := range s {
		if outside, ok := step.(interface{ Program() []string }); ok {
			return outside.Program()
		}
	}
	return nil
}

func (s Steps) give(what string) bool {
	return slices.ContainsFunc(s.OnPictures(), func(step PictureStep) bool { return step.Gives() == what })
}

// WithStepContent returns the keys with holds set, if a step pools each clip to a moment.
func (s Spec) WithStepContent() Spec {
	if s.Steps.give(HoldsMoment) {
		s.Holds = cmp.Or(s.Holds, HoldsMoment)
	}
	return s
}

// CheckSteps reports steps on pictures that are out of order, or that other keys do not fit.
func (s Spec) CheckSteps() error {
	pictures := true
	for i, step := range s.Steps {
		onPictures, ok := step.(PictureStep)
		crops := ok && onPictures.Gives() == GivesPictures
		if ok && !pictures || crops && i > 0 {
			return errors.New("steps: faces must come first, then at most one of onnx, command, hog and lbp, and then the steps on numbers")
		}
		pictures = crops
	}
	if s.Steps.OnPictures() == nil {
		return nil
	}
	holds := s.Content()
	forArrays := words.Given(map[string]bool{
		"variable": s.Variable != "", "axes": len(s.Axes) > 0, "cut": s.Cut != Cut{}, "frame_numbers": s.FrameNumbers != "", "generate": s.Generate != nil,
		"holds": s.Steps.give(HoldsMoment) != (holds == HoldsMoment) || holds != HoldsFrames && holds != HoldsVector && holds != HoldsMoment,
	})
	switch {
	case len(forArrays) > 0:
		return fmt.Errorf("%s: does not fit steps that read pictures or video; leave it out", forArrays[0])
	case s.Truth != "" && s.Steps.give(GivesPictures):
		return errors.New("truth: labels every frame, but faces drops some; list each sample's first and last frame in a manifest")
	}
	return nil
}
