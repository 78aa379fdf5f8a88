package cli_test

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"repro/datasets/datasettest"
	"repro/experiments"
	"repro/internal/testenv"
)

var (
	codeBlock = regexp.MustCompile("(?ms)^```(\\w+) ?(\\S*)\n(.*?)^```")
	prompt    = regexp.MustCompile(`(?m)^\$ `)
	exitsWith = regexp.MustCompile(`^.*# exits with (\d+)$`)
	link      = regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`)
	heading   = regexp.MustCompile(`(?m)^#+ (.*)`)
	// needsMore matches commands that need real data, a cluster, or a name in place of a capitalised word.
	needsMore = regexp.MustCompile(`--data |--executor slurm|examples/|\b(EXPERIMENT|NAME|PATH)\b`)
)

func eachPage(t *testing.T, test func(t *testing.T, path, text string)) {
	root := checkout(t).dir
	pages, _ := filepath.Glob(filepath.Join(root, "docs", "*.md"))
	nested, _ := filepath.Glob(filepath.Join(root, "docs", "*", "*.md"))
	for _, path := range slices.Concat(pages, nested, []string{filepath.Join(root, "README.md")}) {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		t.Run(filepath.Base(path), func(t *testing.T) { test(t, path, string(text)) })
	}
}

// Each page starts in a folder that holds `clips`, and its code blocks are taken in order:
//
//   - A block that names a file after its language, as in "csv list.csv", is saved as that file.
//   - A yaml block that starts with `name: X` is validated and saved as X.yaml.
//   - In an sh block, each repro command must succeed. A block that needs Python is skipped without it.
//   - In a console block, each command follows "$ ", and must print the lines below it.
func TestTheManualWorks(t *testing.T) {
	testenv.Program(t, "sh")
	eachPage(t, func(t *testing.T, _, text string) {
		f := newFolder(t)
		f.must(datasettest.Save(filepath.Join(f.dir, "clips"), clipFiles()))
		for _, block := range codeBlock.FindAllStringSubmatch(text, -1) {
			switch language, file, code := block[1], block[2], block[3]; {
			case file != "":
				f.write(file, code)
			case language == "yaml" && strings.HasPrefix(code, "name:"):
				e, err := experiments.Source{File: "the block", Text: []byte(code), Dir: filepath.Join(checkout(t).dir, "examples", "python")}.Parse()
				f.must(err)
				f.write(e.Name+".yaml", code)
			case language == "sh" && strings.Contains(code, "init --python"):
				t.Run("python", func(t *testing.T) {
					usePython(t, "numpy")
					folder{t, f.dir}.runCommandsOf(code)
				})
			case language == "sh":
				f.runCommandsOf(code)
			case language == "console":
				for _, exchange := range prompt.Split(code, -1)[1:] {
					line, shown, _ := strings.Cut(exchange, "\n")
					f.compareOutput(line, shown)
				}
			}
		}
	})
}

func (f folder) runCommandsOf(script string) {
	for line := range strings.Lines(strings.ReplaceAll(script, "\\\n", "")) {
		line, _, _ = strings.Cut(strings.TrimSpace(strings.TrimPrefix(line, "go run ./cmd/")), " #")
		if !strings.HasPrefix(line, "repro ") {
			continue
		}
		if needsMore.MatchString(line) {
			line += " --help" // which still refuses unknown flags and values
		}
		f.run("sh", "-c", line)
	}
}

// compareOutput checks all that a command prints besides its progress. The command must succeed,
// unless it ends in a comment such as "# exits with 2".
func (f folder) compareOutput(line, shown string) {
	if needsMore.MatchString(line) {
		f.runCommandsOf(line)
		return
	}
	want := "0"
	if match := exitsWith.FindStringSubmatch(line); match != nil {
		want = match[1]
	}
	command := f.command("sh", "-c", `repro() { command repro --quiet "$@"; }; `+line)
	output, err := command.CombinedOutput()
	if strconv.Itoa(command.ProcessState.ExitCode()) != want || !abridges(shown, string(output)) {
		f.Errorf("%s (error: %v) printed\n%s\nbut the page shows\n%s", line, err, output, shown)
	}
}

// abridges reports whether shown is the output, where "..." stands for any text within a line, or
// on a line of its own for any lines.
func abridges(shown, output string) bool {
	var pattern strings.Builder
	for line := range strings.Lines(shown) {
		if strings.TrimSpace(line) == "..." {
			pattern.WriteString(`(?:.*\n)*`)
		} else {
			pattern.WriteString(strings.ReplaceAll(regexp.QuoteMeta(line), `\.\.\.`, `.*`))
		}
	}
	return regexp.MustCompile(`\A` + pattern.String() + `\z`).MatchString(output)
}

func TestOnlyDotsAbridgeAnOutput(t *testing.T) {
	for shown, want := range map[string]bool{
		"a 1.5\nb\nc\n": true, "a ...\nb\nc\n": true, "...\nc\n": true, "a 1.5\n...\n": true,
		"a 1.6\nb\nc\n": false, "a 1.5\nb\n": false, "b\nc\n": false, "a ...\nc\n": false, "a 1..\nb\nc\n": false, "": false,
	} {
		if got := abridges(shown, "a 1.5\nb\nc\n"); got != want {
			t.Errorf("%q: got %v", shown, got)
		}
	}
}

func TestTheManualsLinksLeadSomewhere(t *testing.T) {
	punctuation := regexp.MustCompile(`[^\pL\pN _-]`)
	eachPage(t, func(t *testing.T, path, text string) {
		for _, match := range link.FindAllStringSubmatch(codeBlock.ReplaceAllString(text, ""), -1) {
			target := path
			if match[1] != "" {
				target = filepath.Join(filepath.Dir(path), match[1])
			}
			_, err := os.Stat(target)
			page, _ := os.ReadFile(target)
			anchored := slices.ContainsFunc(heading.FindAllStringSubmatch(string(page), -1), func(h []string) bool {
				return strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(h[1]), ""), " ", "-") == match[2]
			})
			if err != nil || match[2] != "" && !anchored {
				t.Errorf("%s leads nowhere", match[0])
			}
		}
	})
}
