package stream_test

import (
	"bufio"
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"repro/datasets/internal/stream"
	"repro/internal/formats/frames"
)

// TestMain lets the test binary be the program, which answers a picture with its first byte unless told to misbehave.
func TestMain(m *testing.M) {
	behaviour := os.Getenv("STREAM_TEST_PROGRAM")
	if behaviour == "" {
		os.Exit(m.Run())
	}
	var held []byte
	for in := bufio.NewReader(os.Stdin); ; {
		var request struct {
			ID    int
			Shape [4]int
		}
		line, err := in.ReadBytes('\n')
		if err != nil || json.Unmarshal(line, &request) != nil {
			return
		}
		pixels := make([]byte, request.Shape[1]*request.Shape[2]*3)
		_, _ = io.ReadFull(in, pixels)
		answer := func(keys string, numbers any) []byte {
			text, _ := binary.Append([]byte("{"+keys+"}\n"), binary.LittleEndian, numbers)
			return append(text, '\n')
		}
		const usual = `"shape": [1, 1], "dtype": "float32"`
		reply := answer(usual, float32(pixels[0]))
		switch behaviour {
		case "float64":
			reply = answer(`"shape": [1, 1], "dtype": "float64"`, float64(pixels[0]))
		case "swap":
			if reply = answer(fmt.Sprint(usual, `, "id": `, request.ID), float32(pixels[0])); held == nil {
				held, reply = reply, nil
			} else {
				held, reply = nil, append(reply, held...)
			}
		case "crash":
			fmt.Fprintln(os.Stderr, "CUDA out of memory")
			os.Exit(3)
		case "quit":
			return
		case "chat":
			fmt.Println("Downloading weights")
		case "refuse":
			reply = []byte(`{"error": "too dark"}` + "\n")
		case "too wide":
			reply = answer(usual, 1.0/3)
		case "integers":
			reply = answer(`"shape": [1, 1], "dtype": "int64"`, int64(1))
		case "no rows":
			reply = answer(`"shape": [2], "dtype": "float32"`, []float32{1, 2})
		case "huge":
			reply = answer(`"shape": [1, 4294967296, 4294967296], "dtype": "float32"`, float32(1))
		case "silent":
			reply = nil
		}
		_, _ = os.Stdout.Write(reply)
	}
}

func start(t *testing.T, behaviour string, patience time.Duration) *stream.Process {
	cmd := exec.Command(os.Args[0])
	cmd.Env = append(cmd.Environ(), "STREAM_TEST_PROGRAM="+behaviour)
	p, err := stream.Start(stream.Program{Name: "describe", Cmd: cmd, Patience: patience})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(p.Close)
	return p
}

// ask sends a picture that is larger than a pipe holds.
func ask(ctx context.Context, p *stream.Process, level byte) error {
	picture := frames.NewColour(600, 600)
	picture.Pix[0] = level
	a, err := p.AskAbout(ctx, nil, []*frames.Colour{picture})
	if err == nil && a.Data[0] != float32(level) {
		err = fmt.Errorf("%d was answered with %v", level, a)
	}
	return err
}

func TestEachAskerGetsItsOwnAnswer(t *testing.T) {
	for _, behaviour := range []string{"in order", "float64", "swap"} {
		p := start(t, behaviour, 0)
		var askers errgroup.Group
		for level := range byte(20) {
			askers.Go(func() error { return ask(t.Context(), p, level) })
		}
		if err := askers.Wait(); err != nil {
			t.Errorf("%s: %v", behaviour, err)
		}
	}
}

func TestAFaultIsNamed(t *testing.T) {
	for behaviour, want := range map[string]string{
		"crash":    "describe failed: exit status 3; its error output ends:\nCUDA out of memory",
		"quit":     "describe ended without answering",
		"chat":     `describe printed "Downloading weights" in place of`,
		"refuse":   "describe: too dark",
		"too wide": "no newline after 1 numbers of float32",
		"integers": `dtype "int64"`,
		"no rows":  "shape [2], which has no row",
		"huge":     "more than 2^28",
	} {
		p := start(t, behaviour, 0)
		for range 2 { // A later request hears the same cause.
			if err := ask(t.Context(), p, 1); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%s: got %v", behaviour, err)
			}
		}
	}
}

func TestASilentProgramIsNotWaitedForWithoutEnd(t *testing.T) {
	if err := ask(t.Context(), start(t, "silent", 50*time.Millisecond), 1); err == nil || !strings.Contains(err.Error(), "raise timeout") {
		t.Errorf("got %v", err)
	}
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	if err := ask(ctx, start(t, "silent", 0), 1); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v", err)
	}
}
