// Package strictyaml decodes YAML into tagged structs, refusing what it does not understand.
// Its errors give the line, the path of keys, and the nearest valid key. The same tags,
// described in package models, also yield a JSON Schema.
package strictyaml

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"
)

// Limits on a document. Nodes are counted with every alias expanded.
const (
	MaxBytes = 4 << 20
	maxNodes = 500_000
	maxDepth = 64
)

// Parse reads one document and returns its root, with aliases and merge keys (<<) expanded.
// The file name only labels errors.
func Parse(file string, data []byte) (*Node, error) {
	root, err := parse(data)
	return root, InFile(file, err)
}

// versionDirective matches a leading %YAML 1.2. The library accepts only 1.1 there, though it changes nothing in the tree.
var versionDirective = regexp.MustCompile(`\A(\x{feff}?(?:[ \t]*(?:#.*|%TAG.*)?\r?\n)*%YAML[ \t]+)1\.2\b`)

func parse(data []byte) (*Node, error) {
	if len(data) > MaxBytes {
		return nil, fmt.Errorf("the file is larger than the limit of %d MiB", MaxBytes>>20)
	}
	var root *Node
	decoder := yaml.NewDecoder(bytes.NewReader(versionDirective.ReplaceAll(data, []byte("${1}1.1"))))
	for {
		var document yaml.Node
		err := decoder.Decode(&document)
		switch {
		case errors.Is(err, io.EOF) && root == nil:
			return nil, errors.New("the file is empty")
		case errors.Is(err, io.EOF):
			budget := maxNodes
			return expand(root, 0, &budget)
		case err != nil:
			return nil, syntaxError(data, err)
		case IsNull(document.Content[0]):
		case root != nil:
			return nil, Errorf(&document, "a second document starts here; remove the --- line")
		default:
			root = document.Content[0]
		}
	}
}

var yamlErrorPrefix = regexp.MustCompile(`^yaml: (?:line (\d+): )?`)

// slips are the usual causes of syntax errors, whose own messages do not name them.
var slips = []struct {
	line *regexp.Regexp
	cure string
}{
	{regexp.MustCompile(`^ *\t\s*[^#\s]`), "the line is indented with a tab; use spaces"},
	{regexp.MustCompile(`^ *\x{a0}`), "the line is indented with non-breaking spaces; use plain ones"},
	{regexp.MustCompile(`\w:\x{a0}`), "a non-breaking space follows the colon; use a plain one"},
	{regexp.MustCompile("^```"), "remove the Markdown fence"},
	{regexp.MustCompile(`: +(\{\w+\}|\*[^\w\s])`), "put quotes around a value that starts with { or *"},
	{regexp.MustCompile(`: +"[^"]*\\[^"\\][^"]*"`), `a backslash in double quotes starts an escape; use / or single quotes`},
}

func syntaxError(data []byte, err error) error {
	problem := &Error{Err: errors.New(yamlErrorPrefix.ReplaceAllString(err.Error(), ""))}
	if match := yamlErrorPrefix.FindStringSubmatch(err.Error()); match != nil {
		problem.Line, _ = strconv.Atoi(match[1])
	}
	if strings.Contains(err.Error(), "UTF-8") {
		problem.Err = fmt.Errorf("%w: save the file as UTF-8", problem.Err)
		return problem
	}
	// The parser may blame the start of the enclosing block, or the line after the slip, so look from just before there.
	for i, line := range strings.Split(string(data), "\n") {
		for _, slip := range slips {
			if i+2 >= problem.Line && slip.line.MatchString(line) {
				return &Error{Line: i + 1, Err: fmt.Errorf("%w: %s", problem.Err, slip.cure)}
			}
		}
	}
	return problem
}

// expand copies a tree without its aliases and merge keys.
func expand(node *Node, depth int, budget *int) (*Node, error) {
	if *budget--; *budget < 0 || depth > maxDepth {
		return nil, Errorf(node, "with its aliases expanded, the file exceeds %d values or %d levels", maxNodes, maxDepth)
	}
	if node.Kind == yaml.AliasNode {
		return expand(node.Alias, depth+1, budget)
	}
	plain := &Node{Kind: node.Kind, Style: node.Style, Tag: node.Tag, Value: node.Value, Line: node.Line}
	for _, child := range node.Content {
		child, err := expand(child, depth+1, budget)
		if err != nil {
			return nil, err
		}
		plain.Content = append(plain.Content, child)
	}
	if plain.Kind == yaml.MappingNode {
		return plain, applyMergeKeys(plain)
	}
	return plain, nil
}

// applyMergeKeys replaces each << by the keys that it brings and the mapping lacks.
func applyMergeKeys(mapping *Node) error {
	lines := map[string]int{}
	var own, sources []*Node
	for key, value := range Pairs(mapping) {
		first, repeated := lines[key.Value]
		switch {
		case key.Kind != yaml.ScalarNode:
			return Errorf(key, "a key must be plain text")
		case key.ShortTag() == "!!merge":
			sources = append(sources, Items(value)...)
		case repeated:
			return Errorf(key, "%q is already set on line %d", key.Value, first)
		default:
			lines[key.Value] = key.Line
			own = append(own, key, value)
		}
	}
	var inherited []*Node
	for _, source := range sources {
		if source.Kind != yaml.MappingNode {
			return Errorf(source, "<< needs a mapping, such as *name")
		}
		for key, value := range Pairs(source) {
			if _, present := lines[key.Value]; !present {
				lines[key.Value] = key.Line
				inherited = append(inherited, key, value)
			}
		}
	}
	mapping.Content = slices.Concat(inherited, own)
	return nil
}
