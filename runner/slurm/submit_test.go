package slurm

import (
	"fmt"
	"strings"
	"testing"
)

func TestAUsersThrottleIsKept(t *testing.T) {
	for options, want := range map[string]string{
		"--account=lab":           "[--account=lab] ",
		"--array=%4 --hold":       "[--hold] %4",
		"--hold --array=0-99%12":  "[--hold] %12",
		"--array 1-5%2 --hold":    "[--hold] %2",
		"-a %3":                   "[] %3",
		"-a0-9%3 -A lab":          "[-A lab] %3",
		"--array=0-9 --comment=%": "[--comment=%] ",
	} {
		if others, throttle := withoutArray(strings.Fields(options)); fmt.Sprint(others, " ", throttle) != want {
			t.Errorf("%s gave %q and %q", options, others, throttle)
		}
	}
}

func TestGrantedMemory(t *testing.T) {
	for _, c := range []struct {
		perNode, perCPU string
		megabytes       int64
	}{{"", "", 0}, {"8000", "", 8000}, {"", "500", 2000}} {
		t.Setenv("SLURM_CPUS_ON_NODE", "4")
		t.Setenv("SLURM_MEM_PER_NODE", c.perNode)
		t.Setenv("SLURM_MEM_PER_CPU", c.perCPU)
		if got := grantedMemory() >> 20; got != c.megabytes {
			t.Errorf("%+v gave %d", c, got)
		}
	}
}
