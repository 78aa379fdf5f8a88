package decode

import (
	"slices"
	"strings"
)

// Header is the names of a table's columns in one piece of text, so that headers can be compared. Case does not count.
type Header string

// HeaderOf joins the names of columns.
func HeaderOf(names []string) Header { return Header(strings.ToLower(strings.Join(names, "\x00"))) }

// Names returns the name of each column, or nil if there is no header.
func (h Header) Names() []string {
	if h == "" {
		return nil
	}
	return strings.Split(string(h), "\x00")
}

// Sorted is the same for headers that differ only in their order.
func (h Header) Sorted() Header { return HeaderOf(slices.Sorted(slices.Values(h.Names()))) }

// Align makes the decoder read each table that has the names of one of these headers in the order of that header.
func (d *Decoder) Align(usual []Header) {
	d.orders = map[Header]Header{}
	for _, h := range usual {
		d.orders[h.Sorted()] = h
	}
}

// aligned brings a table's columns into their usual order. Columns of one name keep their order.
func (d *Decoder) aligned(t table) table {
	if len(d.orders) == 0 {
		return t
	}
	usual, known := d.orders[t.header.Sorted()]
	if !known || usual == t.header {
		return t
	}
	names := t.header.Names()
	var order []int
	for _, name := range usual.Names() {
		order = append(order, slices.Index(names, name))
		names[order[len(order)-1]] = "\x00"
	}
	return t.pick(order)
}
