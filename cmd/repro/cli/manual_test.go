package cli_test

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"repro/datasets/datasettest"
	"repro/experiments"
	"repro/internal/testenv"
)

var (
	codeBlock = regexp.MustCompile("(?ms)^```(\\w+)\n(.*?)^```")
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

// Each page starts in a folder that holds `clips`. Its YAML blocks that start with `name: X` are
// validated and saved as X.yaml, and its repro commands run in order.
func TestTheManualWorks(t *testing.T) {
	testenv.Program(t, "sh")
	eachPage(t, func(t *testing.T, _, text string) {
		f := newFolder(t)
		f.must(datasettest.Save(filepath.Join(f.dir, "clips"), clipFiles()))
		for _, block := range codeBlock.FindAllStringSubmatch(text, -1) {
			switch language, code := block[1], block[2]; {
			case language == "yaml" && strings.HasPrefix(code, "name:"):
				e, err := experiments.Source{File: "the block", Text: []byte(code), Dir: filepath.Join(checkout(t).dir, "examples", "python")}.Parse()
				f.must(err)
				f.write(e.Name+".yaml", code)
			case language == "sh":
				f.runCommandsOf(code)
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
