package datasets_test

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	"repro/datasets"
	"repro/datasets/catalogue"
)

// served returns the keys of walks, with a loopback address that sends the body.
func served(t *testing.T, name string, body []byte) (datasets.Spec, datasets.Env, *httptest.Server) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(body) }))
	t.Cleanup(server.Close)
	return must(parse(fmt.Sprintf("{%s, download: {url: %q}}", walkKeys, server.URL+"/"+name)))(t), datasets.Env{DataDir: t.TempDir()}, server
}

func TestFetchThenOpen(t *testing.T) {
	for _, suffix := range []string{".zip", ".tgz"} {
		spec, env, server := served(t, "v2"+suffix, walks().packed(t, suffix))
		_, err := datasets.Open(t.Context(), spec, env)
		if absent, ok := errors.AsType[*datasets.MissingError](err); !ok || !absent.Fetchable {
			t.Fatal(err)
		}
		wantError(t, err, "--fetch")
		check(t, datasets.Fetch(t.Context(), spec, env, nil))
		if d := must(datasets.Open(t.Context(), spec, env))(t); d.Len() != 12 {
			t.Errorf("%d samples", d.Len())
		}
		server.Close()
		check(t, datasets.Fetch(t.Context(), spec, env, nil)) // The data is there, so nothing is asked for.
	}
}

func TestFetchKeepsNoHalfArchive(t *testing.T) {
	for _, suffix := range []string{".zip", ".tgz"} {
		archive := walks().packed(t, suffix)
		spec, env, _ := served(t, "walks"+suffix, archive[:len(archive)/2])
		err := datasets.Fetch(t.Context(), spec, env, nil)
		wantError(t, err, "incomplete", "with a browser and save it as "+filepath.ToSlash(env.DataDir)+"/walks"+suffix, "Expected layout: {label}")
		if _, err := os.Stat(filepath.Join(env.DataDir, "walks"+suffix)); err == nil {
			t.Error("half an archive was kept")
		}
	}
}

func TestFetchWithoutAnAddress(t *testing.T) {
	wantError(t, datasets.Fetch(t.Context(), must(catalogue.Lookup("dthc"))(t), datasets.Env{DataDir: t.TempDir()}, nil), "Ask the authors")
}
