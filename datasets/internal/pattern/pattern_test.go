package pattern

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"repro/internal/property"
)

func TestMatch(t *testing.T) {
	type fields = map[string]string
	for _, c := range []struct {
		pattern, path string
		want          fields
	}{
		{"{label}/HDM_{subject}_*.amc", "walk/HDM_bd_walk_001_120.AMC", fields{"label": "walk", "subject": "bd"}},
		{"{a}_{b}.csv", "x_y_z.csv", fields{"a": "x", "b": "y_z"}},
		{"{name}{take:digits}_png", "alba12_png", fields{"name": "alba", "take": "12"}},
		{"{a}/{a}_{b}.csv", "x_y/X_Y_z.csv", fields{"a": "x_y", "b": "z"}},
		{`.\{Label}\{clip}.*`, "é/a.b.avi", fields{"label": "é", "clip": "a.b"}},
		{"{a}{b}", "éa", fields{"a": "é", "b": "a"}},
		{"a*.csv", "a.csv", fields{}},
		{"{a}/{a}.csv", "x/y.csv", nil},
		{"{a}.csv", "x/y.csv", nil},
		{"a{b}.csv", "a.csv", nil},
		{"{a:digits}.csv", "1a.csv", nil},
		{"x_{a:b|bc}.csv", "x_BC.csv", fields{"a": "BC"}},
		{"x_{a:b|bc}.csv", "x_c.csv", nil},
		{"{a}.*", "README", nil},
	} {
		p, err := Parse(c.pattern)
		if err != nil {
			t.Fatal(err)
		}
		if m, ok := p.Match(c.path); ok != (c.want != nil) || !maps.Equal(m.Fields, c.want) {
			t.Errorf("%s on %s: got %v %v, want %v", c.pattern, c.path, m.Fields, ok, c.want)
		}
	}
}

func TestFilesOfOneSampleShareAKey(t *testing.T) {
	p, _ := Parse("{label}/*/cam{view}/{frame}.*")
	a, _ := p.Match("run/t1/cam0/1.png")
	b, _ := p.Match("run/t1/CAM1/2.JPG")
	other, _ := p.Match("run/t2/cam0/1.png")
	if a.Key != b.Key || a.Key == other.Key || a.Sample != "run/t1/cam*/*.png" {
		t.Errorf("got %+v, %+v and %+v", a, b, other)
	}
}

func TestParseRefuses(t *testing.T) {
	for text, want := range map[string]string{
		"": "empty", "/a": "empty", "../a": "inside path", "{a": "where a field", "a}": "where a field", "{}": "where a field",
		"{a:b}": "where a field", "**/a": "never crosses", "{a}_{A}": "twice", strings.Repeat("a", maxLength+1): "longer",
	} {
		if _, err := Parse(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.20q: got %v, want %q", text, err, want)
		}
	}
}

// Plain backtracking would not finish this.
func TestManyWildcardsFail(t *testing.T) {
	p, _ := Parse(strings.Repeat("*a", 100) + "b")
	if _, ok := p.Match(strings.Repeat("a", 255)); ok {
		t.Error("it matched")
	}
}

func TestMatchUndoesFill(t *testing.T) {
	p, _ := Parse("{a}/x{b}_{c:digits}-{a}.csv")
	property.Check(t, func(t *rapid.T) {
		word := rapid.StringMatching(`[a-zA-Zé0-9 .]{1,8}`)
		want := map[string]string{"a": word.Draw(t, "a"), "b": word.Draw(t, "b"), "c": rapid.StringMatching(`[0-9]{1,4}`).Draw(t, "c")}
		path, err := p.Fill(want)
		if m, _ := p.Match(path); err != nil || !maps.Equal(m.Fields, want) {
			t.Fatalf("%q gives %v, %v", path, m.Fields, err)
		}
	})
}

func TestCompare(t *testing.T) {
	want := []string{"", "01", "1", "2", "10", "99999999999999999999998", "99999999999999999999999", "a", "a2", "a2b", "a10", "B", "b", "c"}
	for i, a := range want {
		for j, b := range want {
			if got := Compare(a, b); got < 0 != (i < j) || got > 0 != (i > j) {
				t.Errorf("Compare(%q, %q) = %d", a, b, got)
			}
		}
	}
}

func TestCompareIsATotalOrder(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		words := rapid.SliceOf(rapid.StringMatching(`[aAb_/0129]{0,4}`)).Draw(t, "words")
		slices.SortFunc(words, Compare)
		for i, a := range words {
			if slices.ContainsFunc(words[i:], func(b string) bool { return Compare(a, b) > 0 }) {
				t.Fatalf("%q is out of place in %q", a, words)
			}
		}
	})
}

func TestNamesInLatin1StayApart(t *testing.T) {
	p, err := Parse("{subject}/{subject}.csv")
	if err != nil {
		t.Fatal(err)
	}
	_, same := p.Match("M\xfcller/M\xfcller.csv")
	if _, other := p.Match("M\xfcller/M\xf6ller.csv"); !same || other {
		t.Errorf("the same name matches: %t; another: %t", same, other)
	}
}

func FuzzPattern(f *testing.F) {
	f.Add("\xc8{A}", "\xbd\xbd")
	f.Add("{label}/s{subject:digits}_{view}.csv", "run/s1_a.csv")
	f.Add("top/*/{frame}.*", "top/a/1.png")
	f.Fuzz(func(t *testing.T, text, path string) {
		p, err := Parse(text)
		if err != nil || len(path) > 255 {
			return
		}
		if p.Extension(); p.Folder() != "" {
			p.Below().Match(path)
		}
		m, ok := p.Match(path)
		if !ok {
			return
		}
		for _, field := range p.Fields() {
			if value := m.Fields[field]; value == "" || strings.Contains(value, "/") || !strings.Contains(path, value) {
				t.Fatalf("%s is %q", field, value)
			}
		}
		if filled, err := p.Fill(m.Fields); err != nil || !strings.Contains(text, "*") && !strings.EqualFold(filled, path) {
			t.Fatalf("filled in, it is %q, %v", filled, err)
		}
	})
}
