package slurm_test

import (
	"os"
	"path/filepath"
	"testing"

	"repro/internal/testenv"
	"repro/runner/record"
)

// One node can show neither a slow network disk nor a second cluster, so scripts stand in for Slurm here.
// The task runs only after the second look at the queue, which is as if its records showed that late.
func TestLateRecordsOnAnotherCluster(t *testing.T) {
	testenv.Program(t, "sh")
	dir := t.TempDir()
	for name, script := range map[string]string{
		"sbatch": `for a; do case $a in --job-name=*) echo "${a#*=}" >name;; esac; done; cp "$a" task.sh; echo "7;other"`,
		"squeue": `case "$*" in *--user=*--clusters=other) ;; *) echo "$*" >wrong;; esac
			[ -e looked ] || { touch looked; echo "$(cat name) 0 TIMEOUT"; exit; }
			[ -e again ] || { touch again; exit; }
			SLURM_ARRAY_TASK_ID=0 sh task.sh`,
	} {
		must(t, os.WriteFile(filepath.Join(dir, name), []byte("#!/bin/sh\ncd \"${0%/*}\"\n"+script), 0o777))
	}
	t.Setenv("PATH", dir+":"+os.Getenv("PATH"))
	p := newProject(t)
	p.expect(p.run(t.Context(), "--executor", "slurm", "--slurm-tasks", "1", "--set", "models.Net.rate=0.1"), 0, record.Counts{Ran: 3}, "")
	if args, err := os.ReadFile(filepath.Join(dir, "wrong")); err == nil {
		t.Errorf("asked squeue %s", args)
	}
}
