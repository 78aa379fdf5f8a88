package checksum

import (
	"context"
	"errors"
	"strings"
	"testing"
)

func TestTheStandardsExample(t *testing.T) {
	sum, err := Of(t.Context(), strings.NewReader("abc"))
	if want := "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"; sum != want || err != nil {
		t.Errorf("got %s, %v", sum, err)
	}
}

func TestAnInterruptGivesNoChecksum(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	interrupt()
	if sum, err := Of(ctx, strings.NewReader("abc")); sum != "" || !errors.Is(err, context.Canceled) {
		t.Errorf("got %q, %v", sum, err)
	}
}
