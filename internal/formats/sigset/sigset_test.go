package sigset_test

import (
	"fmt"
	"html"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"repro/internal/formats/formattest"
	"repro/internal/formats/sigset"
	"repro/internal/property"
)

const example = `<?xml version="1.0" encoding="ISO-8859-1"?>
<biometric-signature-set xmlns="urn:sigset">
  <biometric-signature name="s1">
    <presentation name="r1" modality="face-video" file-name="1a.mp4"/>
    <presentation file-name="1b.mp4"></presentation>
  </biometric-signature>
  <!-- <biometric-signature name="s9"/> -->
  <biometric-signature name="s2"><presentation file-name="2.mp4"/></biometric-signature>
</biometric-signature-set>`

func TestRead(t *testing.T) {
	want := []sigset.Entry{{Subject: "s1", File: "1a.mp4"}, {Subject: "s1", File: "1b.mp4"}, {Subject: "s2", File: "2.mp4"}}
	if got := formattest.Must(t, sigset.Read, []byte(example)); !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}

func TestRoundTrip(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		names := rapid.StringMatching(`[a-zé<>&"'/]{1,6}`)
		want := make([]sigset.Entry, rapid.IntRange(1, 5).Draw(t, "count"))
		file := []byte("<set>")
		for i := range want {
			want[i] = sigset.Entry{Subject: names.Draw(t, "subject"), File: names.Draw(t, "file")}
			file = fmt.Appendf(file, `<biometric-signature name="%s"><presentation file-name="%s"/></biometric-signature>`,
				html.EscapeString(want[i].Subject), html.EscapeString(want[i].File))
		}
		if got := formattest.Must(t, sigset.Read, append(file, "</set>"...)); !slices.Equal(got, want) {
			t.Fatalf("got %v", got)
		}
	})
}

func TestRefusals(t *testing.T) {
	for _, c := range [][3]string{
		{example, "<html></html>", "not a sigset"},
		{example, strings.Repeat("<a>", 1e6), "nesting"},
		{example, `<presentation file-name="a"/>`, "outside"},
		{"</biometric-signature-set>", "", "line 9"},
		{` name="s1"`, "", "line 3: <biometric-signature> has no name"},
		{` file-name="1b.mp4"`, "", "line 5: <presentation> has no file-name"},
		{`<presentation file-name="2.mp4"/>`, "", `subject "s2" has no presentation`},
		{"1a.mp4", "\xe9.mp4", "UTF-8"},
	} {
		formattest.Refused(t, sigset.Read, []byte(strings.Replace(example, c[0], c[1], 1)), c[2])
	}
}

func FuzzRead(f *testing.F) {
	f.Add([]byte(example))
	f.Fuzz(func(t *testing.T, data []byte) {
		entries, _ := sigset.Read(data)
		if slices.ContainsFunc(entries, func(e sigset.Entry) bool { return e.Subject == "" || e.File == "" }) {
			t.Fatalf("got %v", entries)
		}
	})
}
