package slurm_test

import (
	"crypto/rand"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"repro/internal/testenv"
)

const configuration = `ClusterName=test
SlurmctldHost=HOST(127.0.0.1)
SlurmctldPort=CONTROLLER_PORT
SlurmdPort=NODE_PORT
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=root
SlurmdUser=root
AuthType=auth/munge
AuthInfo=socket=FOLDER/munge.sock
StateSaveLocation=FOLDER/state
SlurmdSpoolDir=FOLDER/spool
SlurmctldPidFile=FOLDER/slurmctld.pid
SlurmdPidFile=FOLDER/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
ReturnToService=2
GresTypes=gpu
NodeName=node NodeHostname=HOST NodeAddr=127.0.0.1 CPUs=2 RealMemory=4096 Gres=gpu:1
PartitionName=main Nodes=ALL Default=YES State=UP
`

// startCluster runs a one-node Slurm on loopback until the test ends, and points SLURM_CONF at it.
func startCluster(t *testing.T) {
	t.Helper()
	munged, controller, node := testenv.Program(t, "munged"), testenv.Program(t, "slurmctld"), testenv.Program(t, "slurmd")
	if os.Geteuid() != 0 {
		t.Skip("needs root, to start Slurm")
	}
	dir := t.TempDir()
	host, err := os.Hostname()
	must(t, err)
	host, _, _ = strings.Cut(host, ".")
	text := strings.NewReplacer("HOST", host, "FOLDER", dir, "CONTROLLER_PORT", freePort(t), "NODE_PORT", freePort(t)).Replace(configuration)
	must(t, os.WriteFile(filepath.Join(dir, "slurm.conf"), []byte(text), 0o644))
	must(t, os.WriteFile(filepath.Join(dir, "munge.key"), []byte(strings.Repeat(rand.Text(), 4)), 0o400))
	// Slurm counts a card only if it has a file. With a plain one it schedules the card, but sets no CUDA_VISIBLE_DEVICES.
	must(t, os.WriteFile(filepath.Join(dir, "card0"), nil, 0o644))
	must(t, os.WriteFile(filepath.Join(dir, "gres.conf"), []byte("Name=gpu File="+dir+"/card0\n"), 0o644))
	t.Setenv("SLURM_CONF", filepath.Join(dir, "slurm.conf"))

	daemon(t, munged, "--foreground", "--force", "--key-file="+dir+"/munge.key", "--socket="+dir+"/munge.sock", "--pid-file="+dir+"/munge.pid", "--seed-file="+dir+"/munge.seed")
	until(t, "munge listens", func() bool { _, err := os.Stat(dir + "/munge.sock"); return err == nil })
	daemon(t, controller, "-D")
	daemon(t, node, "-D", "-N", "node")
	until(t, "the node is idle", func() bool { return output("sinfo", "--noheader", "--format=%T") == "idle" })
}

// onCluster runs a subtest and then empties the queue. A run ends once its records are stored,
// which may be before Slurm sees its last task end, and that task must not show in the next subtest.
func onCluster(t *testing.T, name string, test func(t *testing.T)) {
	t.Run(name, test)
	output("scancel", "--me")
	until(t, "the queue is empty", func() bool { return output("squeue", "--noheader") == "" })
}

func freePort(t *testing.T) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer listener.Close()
	return fmt.Sprint(listener.Addr().(*net.TCPAddr).Port)
}

func daemon(t *testing.T, program string, args ...string) {
	log, err := os.Create(filepath.Join(t.TempDir(), "log"))
	must(t, err)
	command := exec.Command(program, args...)
	command.Stdout, command.Stderr = log, log
	must(t, command.Start())
	t.Cleanup(func() {
		_ = command.Process.Signal(syscall.SIGTERM)
		_ = command.Wait()
		log.Close()
		if text, _ := os.ReadFile(log.Name()); t.Failed() {
			t.Logf("%s:\n%s", program, text)
		}
	})
}

func output(program string, args ...string) string {
	text, _ := exec.Command(program, args...).Output()
	return strings.TrimSpace(string(text))
}

func until(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(3 * time.Minute); !holds(); time.Sleep(200 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
