package render_test

import (
	"bytes"
	"slices"
	"testing"

	"repro/internal/must"
	"repro/reports/render"
	"repro/reports/results"
	"repro/runner/record"
)

func TestEveryFormatForProgramsIsRecognized(t *testing.T) {
	report := must.Get(results.Build(record.Open(t.TempDir()), &record.Manifest{Experiment: "mine"}))
	for _, format := range render.Formats {
		var file bytes.Buffer
		must.Succeed(t, render.Write(&file, report, format, render.Options{}))
		want := !slices.Contains([]string{"table", "markdown", "latex"}, format)
		for _, text := range [][]byte{file.Bytes(), bytes.ReplaceAll(file.Bytes(), []byte("\n"), []byte("\r\n"))} {
			if render.IsReport(text) != want || render.IsHistory(text) || render.IsCheck(text) {
				t.Errorf("the %s is mistaken: %.200q", format, text)
			}
		}
	}
}

func TestAUsersFileIsNotTakenForOurs(t *testing.T) {
	for _, text := range []string{
		"dataset,test,model,accuracy\n",
		"dataset,test,model,split,epoch,losses\n",
		"{\n  \"experiment\": \"mine\",\n  \"runs\": [\n    {\"id\": 1}\n  ]\n}",
		"<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<title>History of art</title>",
	} {
		if file := []byte(text); render.IsReport(file) || render.IsHistory(file) || render.IsCheck(file) {
			t.Errorf("%q would be replaced", text)
		}
	}
}
