package reports_test

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"html"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/mattn/go-runewidth"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"

	"repro/experiments"
	"repro/internal/testenv"
	"repro/reports"
	"repro/reports/internal/fixture"
	"repro/runner/record"
)

// shownNames holds awkwardNames as a reader should see them.
var shownNames = slices.Concat(awkwardNames[:3], []string{"two lines", `\x1b[31mred\a`}, awkwardNames[5:])

func command(t *testing.T, dir, program string, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), testenv.Program(t, program), args...)
	var stderr bytes.Buffer
	cmd.Dir, cmd.Stderr = dir, &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s%s", program, err, out, &stderr)
	}
	return string(out)
}

func writeFile(t *testing.T, path, content string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(content), 0o666); err != nil {
		t.Fatal(err)
	}
}

func TestNoFormatPassesControlCharacters(t *testing.T) {
	report := build(t, awkwardScene(t))
	for _, format := range reports.Formats {
		text := render(t, report, format, reports.Options{})
		if i := strings.IndexFunc(text, func(r rune) bool { return unicode.IsControl(r) && r != '\n' && r != '\t' }); i >= 0 {
			t.Errorf("%s has %q", format, text[i])
		}
	}
}

func TestTerminalFitsAndColourChangesNothingElse(t *testing.T) {
	codes := regexp.MustCompile("\x1b\\[[0-9;]+m")
	words := func(text string) []string {
		return strings.Fields(strings.NewReplacer("*", "", "─", "", "Bold", "").Replace(text))
	}
	for name, scene := range scenes {
		report := build(t, scene(t))
		for _, width := range []int{80, 100, 160} {
			text := render(t, report, "table", reports.Options{Width: width, Color: true})
			for line := range strings.Lines(codes.ReplaceAllString(text, "")) {
				if runewidth.StringWidth(line) > width {
					t.Errorf("%s is wider than %d: %s", name, width, line)
				}
			}
			if width == 160 && !slices.Equal(words(codes.ReplaceAllString(text, "")), words(render(t, report, "table", reports.Options{Width: width}))) {
				t.Errorf("%s says something else in colour", name)
			}
		}
	}
}

func TestMarkdownKeepsText(t *testing.T) {
	var page bytes.Buffer
	source := render(t, build(t, awkwardScene(t)), "markdown", reports.Options{})
	if err := goldmark.New(goldmark.WithExtensions(extension.GFM)).Convert([]byte(source), &page); err != nil {
		t.Fatal(err)
	}
	var cells []string
	for _, match := range regexp.MustCompile(`<td>([^<]*)</td>`).FindAllStringSubmatch(page.String(), -1) {
		cells = append(cells, html.UnescapeString(match[1]))
	}
	for _, name := range shownNames {
		if !slices.Contains(cells, name) {
			t.Errorf("no cell is %q", name)
		}
	}
	if markup := regexp.MustCompile(`<a |<!--|<code|<del`).FindString(page.String()); markup != "" || !strings.Contains(page.String(), "<p>- &lt;/svg") {
		t.Errorf("text became markup (%q):\n%s", markup, &page)
	}
}

func TestCSVKeepsTextAndNumbers(t *testing.T) {
	rows, err := csv.NewReader(strings.NewReader(render(t, build(t, awkwardScene(t)), "csv", reports.Options{}))).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range shownNames {
		want := strings.Replace(name, "=1+1", "'=1+1", 1)
		if !slices.ContainsFunc(rows, func(row []string) bool { return row[2] == want }) {
			t.Errorf("no model is %q", want)
		}
	}
	if want := []string{"../../up", "'=1+1", awkwardNames[0], "verification-rate", "measured", "0.5", "", "1", "2"}; !slices.Equal(rows[1][:9], want) {
		t.Errorf("the first row is %q", rows[1])
	}
	paper := render(t, build(t, paperScene(t)), "csv", reports.Options{})
	for _, want := range []string{",-0.027", "pairs,control,VGGDeepFace,verification-rate,quoted,,,,,0.756,"} {
		if !strings.Contains(paper, want) {
			t.Errorf("no %q in:\n%s", want, paper)
		}
	}
}

func TestDataFrames(t *testing.T) {
	run := fixture.New(t)
	walks := fixture.Fixed(run.Dataset("walks[order=2]", 2), 2, 1)
	walks.Name, walks.Params, walks.Classes = "walks", []record.Param{{Key: "order", Value: 2}}, []string{"-1", "=A1", "c"}
	*run.Row("N") = record.Row{Name: "Net", Label: "N", Params: []record.Param{{Key: "metric", Value: -0.5}}}
	run.Answer("N", func(split, i int) bool { return i <= split })
	run.Edit = func(*record.Record, int) map[record.Side]any {
		return map[record.Side]any{record.CurvesSide: record.Curves{Loss: []float64{2, 1}, Tests: []record.TestCurve{{Metric: "accuracy", Values: []float64{0.25, 0.5}}}}}
	}
	run.Score("Curved", walks.Label, 0.5, fixture.Absent)
	for format, want := range map[string]string{
		"scores": `dataset,test,model,metric,split,value,seconds,model.metric,order
walks,,Net,accuracy,0,0.5,0.5,-0.5,2
walks,,Net,accuracy,1,1,0.5,-0.5,2
walks,,Curved,accuracy,0,0.5,0,,2
`,
		"predictions": `dataset,test,model,split,sample,label,predicted,metric,order
walks,,Net,0,clip0,-1,-1,-0.5,2
walks,,Net,0,clip1,'=A1,c,-0.5,2
walks,,Net,1,clip0,-1,-1,-0.5,2
walks,,Net,1,clip1,'=A1,'=A1,-0.5,2
`,
		"curves": `dataset,test,model,split,epoch,loss,accuracy,metric,order
walks,,Curved,0,1,2,0.25,,2
walks,,Curved,0,2,1,0.5,,2
`,
	} {
		if got := render(t, build(t, run), format, reports.Options{}); got != want {
			t.Errorf("%s:\n%s", format, got)
		}
	}
}

func TestLaTeXFitsThePaper(t *testing.T) {
	run := fixedScene(t)
	style := &run.Shown.LaTeX
	style.Caption, style.Label, style.Digits = "Emotions & 50%", "tab:faces", new(1)
	text := render(t, build(t, run), "latex", reports.Options{})
	requireAll(t, text, `\caption{Emotions \& 50\%.}\label{tab:faces}`, `\label{tab:faces-2}`, `GDA~\cite{a:2008,b_c} & 50.0 & 46.1 & +3.9 & above`, `Rival (Roe \& Doe 2014)`)
	style.Bare = true
	bare := render(t, build(t, run), "latex", reports.Options{})
	if code := regexp.MustCompile(`(?m)^%.*\n`).ReplaceAllString(bare, ""); !regexp.MustCompile(`(?s)^\\begin{tabular}.*\\end{tabular}\n$`).MatchString(code) || strings.Count(code, `\begin`) != 1 {
		t.Errorf("not a tabular alone:\n%s", bare)
	}
	if strings.Contains(text+bare, "unread") {
		t.Error("a diagnostic reached the paper")
	}
}

func TestEachPanelOfAWideTableExplainsItsOwnMarks(t *testing.T) {
	run := fixture.New(t)
	run.Shown.LaTeX.Caption = "Many sets."
	for i := range 6 {
		name := fmt.Sprint("a dataset with a long name ", i)
		run.Dataset(name, 1)
		run.Score("GrNet", name, 0.5)
	}
	run.Quote("accuracy", "Rival", run.Datasets[0].Label, 0.4)
	first, rest, _ := strings.Cut(render(t, build(t, run), "latex", reports.Options{}), `\caption{Many sets, continued.}`)
	if !strings.Contains(first, "Not measured here") || rest == "" || strings.Contains(rest, "Not measured here") {
		t.Errorf("%s\n%s", first, rest)
	}
}

func TestLaTeXCompiles(t *testing.T) {
	t.Parallel()
	dir, inputs := t.TempDir(), ""
	for name, scene := range scenes {
		report := build(t, scene(t))
		for _, orientation := range []experiments.Orientation{experiments.ModelsDown, experiments.ModelsAcross} {
			file := name + string(orientation)
			writeFile(t, filepath.Join(dir, file+".tex"), render(t, report, "latex", reports.Options{Orientation: orientation}))
			inputs += `\input{` + file + `}\clearpage`
		}
	}
	writeFile(t, filepath.Join(dir, "long.tex"), render(t, build(t, largeRun(t, 200, 1)), "latex", reports.Options{}))
	for _, packages := range []string{"booktabs", "booktabs,graphicx"} {
		writeFile(t, filepath.Join(dir, "paper.tex"), `\documentclass{article}\usepackage{`+packages+`}\begin{document}`+inputs+`\input{long}\end{document}`)
		log := command(t, dir, "pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape", "paper.tex")
		if warning := regexp.MustCompile(`Overfull.*|Float too large.*`).FindString(log); warning != "" {
			t.Errorf("with %s: %s", packages, warning)
		}
	}
	// The default fonts draw the underscore as a rule.
	printed := strings.Join(strings.Fields(command(t, dir, "pdftotext", "paper.pdf", "-")), "")
	for _, want := range []string{"&<i>50%</i>", "=1+1", "x|y", `[a](b)*c*\d{e}`, "α±M", "[U+4E2D]", "61.20±1.20"} {
		if !strings.Contains(printed, want) {
			t.Errorf("the PDF does not show %q", want)
		}
	}
}

func TestPageInChromium(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	page := render(t, build(t, awkwardScene(t)), "html", reports.Options{})
	writeFile(t, filepath.Join(dir, "page.html"), page)
	args := []string{
		"--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
		"--disable-component-update", "--disable-sync", "--user-data-dir=" + filepath.Join(dir, "profile"), "--dump-dom",
	}
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox")
	}
	// Chromium writes back the tree that it built, in which a < is markup only if it began an element.
	dom := command(t, dir, "chromium", append(args, filepath.Join(dir, "page.html"))...)
	dom = regexp.MustCompile(`aria-label="[^"]*"`).ReplaceAllString(dom, "")
	if element := regexp.MustCompile(`<(i|script|link|img|iframe)[ >]|href="[^#d]`).FindString(dom); element != "" {
		t.Errorf("the page has %s", element)
	}
	if got, want := strings.Count(dom, "</svg>\n</div><figcaption>"), strings.Count(page, "<figure"); got != want || want < 10 {
		t.Errorf("%d of %d figures are whole", got, want)
	}
	text := html.UnescapeString(dom)
	for _, name := range shownNames {
		if !strings.Contains(text, ">"+name+"</td>") {
			t.Errorf("no cell is %q", name)
		}
	}
	for _, want := range []string{"<title>" + awkwardNames[0] + "</title>", ">" + awkwardNames[8] + "</text>", `'a_b & <i>50%</i>' =1+1 'x|y'`, "dims=[60]"} {
		if !strings.Contains(text, want) {
			t.Errorf("the page lacks %q", want)
		}
	}
}
