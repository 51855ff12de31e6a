package cluster

import (
	"bytes"
	"context"
	"fmt"
	"os/exec"
	"runtime"
	"syscall"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/tools"
)

// program is a running server. Its output may be read once done is closed.
type program struct {
	name   string
	output bytes.Buffer
	done   chan struct{}
}

// run starts a server that ends with Close, or with this process.
func (c *Cluster) run(ctx context.Context, name string, arguments ...string) error {
	path, err := tools.Path(ctx, name)
	if err != nil {
		return err
	}
	running, kill := context.WithCancel(context.WithoutCancel(ctx))
	p, command := &program{name: name, done: make(chan struct{})}, exec.CommandContext(running, path, arguments...)
	command.Dir, command.Stdout, command.Stderr = c.dir, &p.output, &p.output
	// The user's ETCD_ and proxy variables must not redirect anything. Rarer collections save CPU.
	command.Env = []string{"GOGC=400"}
	command.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	started := make(chan error)
	go func() {
		// The kernel's "parent" is the thread that forked, so keep that one alive.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		defer close(p.done)
		started <- command.Start()
		_ = command.Wait() // waitUntil reports an early end
	}()
	c.programs, c.cleanups = append(c.programs, p), append(c.cleanups, func() { kill(); <-p.done })
	return <-started
}

// waitUntil gives up at once if a server has ended.
func (c *Cluster) waitUntil(ctx context.Context, ready func(context.Context) bool) error {
	return wait.PollUntilContextTimeout(ctx, 100*time.Millisecond, startTimeout, true, func(ctx context.Context) (bool, error) {
		for _, p := range c.programs {
			select {
			case <-p.done:
				return false, fmt.Errorf("%s has ended:\n%s", p.name, p.output.Bytes()[max(0, p.output.Len()-4000):])
			default:
			}
		}
		return ready(ctx), nil
	})
}
