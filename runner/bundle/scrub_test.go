//go:build unix

package bundle

import "testing"

func TestPathsAreMadePortable(t *testing.T) {
	t.Setenv("HOME", "/home/ada")
	s := newScrubber("/home/ada/my paper", "/data", []string{"/home/ada/lib/net.py"}, []string{"/mnt/old sets/clips", "/scratch"})
	for text, want := range map[string]string{
		"path: /home/ada/my paper/clips/all":          "path: clips/all",
		"{path: /data/msr, files: '{label}/{x}.csv'}": "{path: msr, files: '{label}/{x}.csv'}",
		"path: /data":                                     "path: .",
		"path: /database/msr":                             "path: msr",
		`path: "/mnt/old sets/clips"`:                     `path: "clips"`,
		"path: /scratch":                                  "path: scratch",
		"path: ~/sets/msr # or /srv/ada":                  "path: msr # or .",
		"run: [/opt/env/bin/python,/home/ada/lib/net.py]": "run: [python,../lib/net.py]",
		"--weights=/home/ada/w.pt":                        "--weights=w.pt",
		"files: /data/msr/{label}/*.csv":                  "files: msr/{label}/*.csv",
		"path: raw/data/msr":                              "path: raw/data/msr",
		"url: https://example.org/data/a.zip":             "url: https://example.org/data/a.zip",
		"title: train / test, and/or 1/2":                 "title: train / test, and/or 1/2",
		`caption: 'Scores:\emph{new}'`:                    `caption: 'Scores:\emph{new}'`,
	} {
		if got := s.text(text); got != want {
			t.Errorf("%s became %s, want %s", text, got, want)
		}
	}
}
