package inspect

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"repro/datasets/internal/pattern"
	"repro/internal/formats/array"
	"repro/internal/formats/formattest"
	"repro/internal/property"
)

func TestAnyValuesCanBeGuessedAt(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		values := []array.Value{formattest.AnyValue(t, 2), formattest.AnyValue(t, 2), array.NewNumeric([]int{4}, []float64{1, 1, 2, 2})}
		entries := leaves(array.NewStruct([]string{"X", "X2", "y"}, values), "")
		if b, ok := findCollection(entries, false); ok {
			new(proposal).proposeCollection(b)
		}
		if b, ok := findUnlabelled(entries); ok {
			new(proposal).proposeCollection(b)
		}
	})
}

// expand returns every name that the lists in braces give.
func expand(text string) (names []string) {
	before, rest, found := strings.Cut(text, "{")
	if !found {
		return []string{text}
	}
	choices, after, _ := strings.Cut(rest, "}")
	for choice := range strings.SplitSeq(choices, ",") {
		names = append(names, expand(before+choice+after)...)
	}
	return names
}

func TestPatterns(t *testing.T) {
	for names, want := range map[string]string{
		"a{01,02}/p{1,2}/s{01,02}.txt":                       "a{label}/p{subject}/s*.txt by subject",
		"S001C00{1,2}P00{1,2}R001A00{1,2}.npy":               "S{setup}C{camera}P{subject}R{take}A{label}.npy by subject",
		"x{01,02}_s{1,2}_e01.txt":                            "x{label}_s{subject}_e{take}.txt by subject",
		"{sit_down,stand_up}/{1,2,3}.csv":                    "{label}/*.csv",
		"c{1,2}/{1,2,3}_cam{0,1}.avi":                        "c{label}/*_cam{view}.avi",
		"{run,walk}/{ann,bob}_{1,2}.csv":                     "{label}/{subject}_*.csv by subject",
		"{run/7,run/8,walk/5,walk/6}/part{1,2}.csv":          "{label}/{group}/part*.csv",
		"{run,sit_down}_{1,2,10}.csv":                        "{label}_{number1:digits}.csv",
		"{run,walk}/{1,2}_c{1,2}.csv":                        "{label}/{subject}_c{camera}.csv by subject",
		"{run,walk}{1,2}.csv":                                "{label}{number1:digits}.csv",
		"person{01,02}_{boxing,running}_d{1,2}_uncomp.avi":   "person{subject}_{label}_d*_uncomp.avi by subject",
		"{Train,Val,Test}/{a,b}/{1,2}.mat":                   "{split}/{label}/*.mat",
		"faces/s{1,2,3}/{1,2}.pgm":                           "faces/s{label}/*.pgm",
		"{train,test}/{cat,dog}/{1,2}.png":                   "{split}/{label}/*.png",
		"{cup/cup1,cup/cup2,cow/cow1,cow/cow2}/0-{0,45}.png": "{label}/*/{frame}.png",
		"{a,b,c}.csv": "*.csv",
	} {
		var p proposal
		p.proposePattern(expand(names))
		if got := strings.TrimSuffix(p.Files[0]+" by "+p.Protocol.By, " by "); got != want {
			t.Errorf("%s gives %s, want %s", names, got, want)
		}
	}
}

func TestAProposedPatternFitsEveryName(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		names := rapid.SliceOfNDistinct(rapid.StringMatching(`[asp{][_ ]?[12]?/[asv*]{1,2}[12_]{0,2}[aé]?[1-3]?\.(csv)`), 1, 8, rapid.ID).Draw(t, "names")
		var p proposal
		p.proposePattern(names)
		proposed, err := pattern.Parse(p.Files[0])
		if err != nil {
			t.Fatal(err)
		}
		for _, name := range names {
			if _, ok := proposed.Match(name); !ok {
				t.Fatalf("%s does not fit %s", name, proposed)
			}
		}
	})
}
