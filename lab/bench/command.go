package main

import (
	"bytes"
	"context"
	"fmt"
	"log"
	"os/exec"
	"slices"
	"time"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/cache"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/faultproxy"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/tfcli"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/tools"
)

// clientVersion is that of python-ironicclient, Ironic's own client.
const clientVersion = "6.3.0"

// status times `baremetal status` and Ironic's own `node list --long` by turns, and takes the middle run of each.
func (b *bench) status(ctx context.Context) ([]figure, error) {
	f, err := b.installedFleet(ctx)
	if err != nil {
		return nil, err
	}
	python, packages, err := installClient(ctx)
	if err != nil {
		return nil, err
	}
	own, theirs := make([]time.Duration, planRounds), make([]time.Duration, planRounds)
	for i := range planRounds {
		if own[i], err = b.timeListing(b.command.Command(ctx, b.dir, "status", "--endpoint", f.Endpoint), ownSite+"/host"); err != nil {
			return nil, err
		}
		client := tfcli.CLI{Path: python}.Command(ctx, b.dir, "-c", "import sys; from ironicclient.shell import main; sys.exit(main())", "node", "list", "--long")
		client.Env = append(client.Env, "PYTHONPATH="+packages, "OS_AUTH_TYPE=none", "OS_ENDPOINT="+f.Endpoint, "XDG_CACHE_HOME="+b.dir)
		if theirs[i], err = b.timeListing(client, ownSite+"~host"); err != nil {
			return nil, err
		}
	}
	log.Printf("  status: %v; Ironic's client: %v", own, theirs)
	slices.Sort(own)
	slices.Sort(theirs)
	work := fmt.Sprintf("`baremetal status`, %d hosts", b.hosts)
	return []figure{ratio(work, "the time", "that of Ironic's `node list --long`", own[planRounds/2], theirs[planRounds/2], 0.5)}, nil
}

// timeListing fails unless the output names as many hosts as the fleet has.
func (b *bench) timeListing(command *exec.Cmd, namePrefix string) (time.Duration, error) {
	began := time.Now()
	output, err := command.CombinedOutput()
	took := time.Since(began)
	if listed := bytes.Count(output, []byte(namePrefix)); err == nil && listed < b.hosts {
		err = fmt.Errorf("it has listed only %d hosts", listed)
	}
	if err != nil {
		return 0, fmt.Errorf("%s: %w\n%s", command, err, output[max(0, len(output)-3000):])
	}
	return took, nil
}

// installClient returns an interpreter, and the folder in the cache that has Ironic's client for it.
func installClient(ctx context.Context) (python, packages string, err error) {
	uv, err := tools.Path(ctx, "uv")
	if err != nil {
		return "", "", err
	}
	if python, err = tools.Path(ctx, "python3.13"); err != nil {
		return "", "", err
	}
	packages, err = cache.Ensure(ctx, "ironicclient-"+clientVersion, func(staging string) error {
		output, err := exec.CommandContext(ctx, uv, "pip", "install", "--quiet", "--python", python, "--target", staging,
			"--no-cache", "--only-binary", ":all:", "--compile-bytecode", "python-ironicclient=="+clientVersion).CombinedOutput()
		if err != nil {
			return fmt.Errorf("uv could not install Ironic's client: %w\n%s", err, output)
		}
		return nil
	})
	return python, packages, err
}

// startWatch runs `baremetal watch` behind a proxy of its own, until stop is called.
func (b *bench) startWatch(ctx context.Context, endpoint string) (proxy *faultproxy.Proxy, stop func(), err error) {
	proxy = faultproxy.Start(endpoint)
	watch := b.command.Command(ctx, b.dir, "watch", "--endpoint", proxy.URL)
	if err := watch.Start(); err != nil {
		proxy.Close()
		return nil, nil, err
	}
	return proxy, func() {
		_ = watch.Process.Kill() // it fails only if the watch has ended already
		_ = watch.Wait()         // it reports the kill
		proxy.Close()
	}, nil
}

// watchCost compares the requests of a watch with those of the apply that it has watched.
func watchCost(installs int, watch, apply traffic) figure {
	return figure{
		fmt.Sprintf("`baremetal watch` beside those %d installs", installs), "no more requests or bytes than the apply's polls",
		fmt.Sprintf("%d requests and %d kB, against %d and %d kB", len(watch), watch.kilobytes(), len(apply), apply.kilobytes()),
		len(watch) > 0 && len(watch) <= len(apply) && watch.kilobytes() <= apply.kilobytes(),
	}
}
