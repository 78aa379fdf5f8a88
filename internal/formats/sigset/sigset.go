// Package sigset reads the XML signature sets that list the videos of PaSC.
package sigset

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strings"

	"repro/internal/formats/array"
	"repro/internal/formats/text"
)

// Entry is one recording of one subject.
type Entry struct {
	Subject string // the name of the biometric-signature
	File    string // the file-name of the presentation
}

// Read returns every presentation in the file's order.
func Read(data []byte) ([]Entry, error) {
	source, err := text.Decode(data)
	if err != nil {
		return nil, err
	}
	decoder := xml.NewDecoder(strings.NewReader(source))
	// The text is UTF-8 by now whatever it declares; the decoder refuses bytes that are not.
	decoder.CharsetReader = func(_ string, r io.Reader) (io.Reader, error) { return r, nil }
	var p parser
	for {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return nil, err
		}
		if err := p.handle(token); err != nil {
			line, _ := decoder.InputPos()
			return nil, fmt.Errorf("line %d: %w", line, err)
		}
	}
	if len(p.entries) == 0 {
		return nil, errors.New(`not a sigset: it has no <biometric-signature name="…"> with a <presentation file-name="…"/>`)
	}
	return p.entries, nil
}

type parser struct {
	entries []Entry
	depth   int
	subject string // of the open signature
	before  int    // entries before it
}

func (p *parser) handle(token xml.Token) (err error) {
	switch element := token.(type) {
	case xml.StartElement:
		p.depth++
		switch {
		case isSignature(element.Name):
			p.before = len(p.entries)
			p.subject, err = attribute(element, "name")
		case strings.EqualFold(element.Name.Local, "presentation"):
			err = p.addPresentation(element)
		}
		return errors.Join(err, array.CheckDepth(p.depth))
	case xml.EndElement:
		p.depth--
		if isSignature(element.Name) {
			if len(p.entries) == p.before {
				return fmt.Errorf("subject %s has no presentation", text.Quote(p.subject))
			}
			p.subject = ""
		}
	}
	return nil
}

func isSignature(name xml.Name) bool {
	return strings.EqualFold(name.Local, "biometric-signature") || strings.EqualFold(name.Local, "complex-biometric-signature")
}

func (p *parser) addPresentation(element xml.StartElement) error {
	if p.subject == "" {
		return errors.New("a presentation is outside any biometric-signature")
	}
	file, err := attribute(element, "file-name")
	p.entries = append(p.entries, Entry{p.subject, file})
	return err
}

func attribute(element xml.StartElement, name string) (string, error) {
	for _, a := range element.Attr {
		if value := strings.TrimSpace(a.Value); strings.EqualFold(a.Name.Local, name) && value != "" {
			return value, nil
		}
	}
	return "", fmt.Errorf("<%s> has no %s", element.Name.Local, name)
}
