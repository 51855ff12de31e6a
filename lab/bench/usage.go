package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// usage is of a CLI's provider processes: their CPU time in all, and the highest resident memory of any.
type usage struct {
	cpu       time.Duration
	megabytes int
}

// watchChildren samples /proc, since the CLI and not this process waits for the provider.
func watchChildren(parent int) (stop func() usage) {
	stopped, result := make(chan struct{}), make(chan usage)
	go func() {
		seen := map[string]usage{}
		for {
			for _, pid := range children(parent) {
				if now, alive := usageOf(pid); alive {
					seen[pid] = now
				}
			}
			select {
			case <-time.After(50 * time.Millisecond):
			case <-stopped:
				var total usage
				for _, u := range seen {
					total = usage{total.cpu + u.cpu, max(total.megabytes, u.megabytes)}
				}
				result <- total
				return
			}
		}
	}()
	return func() usage { close(stopped); return <-result }
}

// cpuOfDescendants is of those that still run.
func cpuOfDescendants(parent int) (total time.Duration) {
	for _, pid := range children(parent) {
		used, _ := usageOf(pid)
		child, _ := strconv.Atoi(pid) // the kernel writes only digits there
		total += used.cpu + cpuOfDescendants(child)
	}
	return total
}

func children(parent int) (pids []string) {
	threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", parent)) // the pattern is valid
	for _, file := range threads {
		content, _ := os.ReadFile(file) // a thread that has ended has no children
		pids = append(pids, strings.Fields(string(content))...)
	}
	return pids
}

func usageOf(pid string) (u usage, alive bool) {
	status, statusErr := os.ReadFile("/proc/" + pid + "/status")
	stat, statErr := os.ReadFile("/proc/" + pid + "/stat")
	_, peak, hasPeak := strings.Cut(string(status), "VmHWM:")
	if statusErr != nil || statErr != nil || !hasPeak {
		return usage{}, false
	}
	number := func(text string) int {
		n, _ := strconv.Atoi(text) // the kernel writes only digits here
		return n
	}
	// After the command's name come the state, ten other fields, and the user and system time in hundredths of a second.
	fields := strings.Fields(string(stat[strings.LastIndex(string(stat), ")")+1:]))
	return usage{
		cpu:       time.Duration(number(fields[11])+number(fields[12])) * 10 * time.Millisecond,
		megabytes: number(strings.Fields(peak)[0]) * 1024 / 1e6,
	}, true
}
