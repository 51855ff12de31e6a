package rootfs

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// WorkDir is where commands see Sandbox.Dir. A fixed path keeps the host's own,
// which may hold any character, out of configuration files.
const WorkDir = "/srv"

// Sandbox runs commands in a read-only root folder, on the host's network.
type Sandbox struct {
	Root Root
	// Dir is the one host folder that commands can write to.
	Dir string
	// Replacements maps the path of a file or folder in the root to the host's to show instead.
	Replacements map[string]string
	// Unprivileged takes root's capabilities from commands that root starts. Other users' commands never have any.
	Unprivileged bool
}

// Process is a running command. It dies with the process that started it.
type Process struct {
	cmd  *exec.Cmd
	done chan struct{}
	err  error
}

// Run runs a command to its end. An error quotes the end of its output.
func (s Sandbox) Run(ctx context.Context, command ...string) error {
	var output bytes.Buffer
	process, err := s.Start(&output, command...)
	if err != nil {
		return err
	}
	select {
	case <-ctx.Done():
		process.Kill()
		return ctx.Err()
	case <-process.done:
	}
	if process.err != nil {
		return fmt.Errorf("running %s under bubblewrap: %w\n%s", command[0], process.err, lastLines(output.String()))
	}
	return nil
}

// Start starts a command that runs until it ends or is killed.
func (s Sandbox) Start(output io.Writer, command ...string) (*Process, error) {
	cmd := exec.CommandContext(context.Background(), "bwrap", append(s.arguments(), command...)...)
	// Hiding that output is a file makes exec copy through a pipe, so that Wait
	// returns only when the sandbox's last process, not just bubblewrap, is gone.
	cmd.Stdout = struct{ io.Writer }{output}
	cmd.Stderr = cmd.Stdout
	// In a process group of its own, bubblewrap is spared a terminal's Ctrl-C, so the caller decides how the command ends.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}

	process := &Process{cmd: cmd, done: make(chan struct{})}
	started := make(chan error)
	go func() {
		// The kernel's "parent" is the thread that forked, so keep that one alive.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		defer close(process.done)
		err := cmd.Start()
		started <- err
		if err == nil {
			process.err = cmd.Wait()
		}
	}()
	if err := <-started; err != nil {
		return nil, fmt.Errorf("starting bubblewrap: %w", err)
	}
	return process, nil
}

func (s Sandbox) arguments() []string {
	arguments := []string{
		"--die-with-parent", "--unshare-pid", "--new-session",
		"--unshare-uts", "--hostname", "localhost",
		"--ro-bind", s.Root.Dir, "/",
		"--dev", "/dev", "--proc", "/proc", "--tmpfs", "/tmp", "--tmpfs", "/run",
		"--bind", s.Dir, WorkDir, "--chdir", WorkDir,
		// The user's proxy and OpenStack variables must not redirect anything.
		"--clearenv",
		"--setenv", "PATH", "/usr/sbin:/usr/bin",
		"--setenv", "HOME", "/tmp",
		"--setenv", "LANG", "C.UTF-8",
	}
	if s.Unprivileged {
		arguments = append(arguments, "--cap-drop", "ALL")
	}
	for path, replacement := range s.Replacements {
		arguments = append(arguments, "--ro-bind", replacement, path)
	}
	return append(arguments, "--")
}

// Done is closed when the command has ended.
func (p *Process) Done() <-chan struct{} {
	return p.done
}

// Kill ends the command and all its children, and waits for that.
func (p *Process) Kill() {
	_ = p.cmd.Process.Kill() // It fails only if the command has ended already.
	<-p.done
}

// Stop asks the command to end, and kills it if it has not ended within the grace period.
func (p *Process) Stop(grace time.Duration) {
	select {
	case <-p.done:
		return
	default:
	}
	// Bubblewrap passes no signal on. Its child is the sandbox's first process, whose child is the command.
	for _, first := range children(p.cmd.Process.Pid) {
		for _, command := range children(first) {
			_ = syscall.Kill(command, syscall.SIGTERM) // It fails only if the command has ended already.
		}
	}
	select {
	case <-p.done:
	case <-time.After(grace):
		p.Kill()
	}
}

// children lists the child processes of a process with one thread. One that has ended has none.
func children(pid int) (found []int) {
	list, _ := os.ReadFile(fmt.Sprintf("/proc/%[1]d/task/%[1]d/children", pid))
	for field := range strings.FieldsSeq(string(list)) {
		if child, err := strconv.Atoi(field); err == nil {
			found = append(found, child)
		}
	}
	return found
}
