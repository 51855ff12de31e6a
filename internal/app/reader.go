package app

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/suitability"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/ironic"
)

// readerPatience is how long a Reader waits for Ironic's first answer.
const readerPatience = 20 * time.Second

// Reader answers a person's questions about an Ironic. It has no operation that writes. Unlike an apply, it does not wait
// for an Ironic that is down.
type Reader struct{ app *App }

// NewReader makes a Reader. A host that is given by its bare name is looked for in the namespace.
func NewReader(connection ironic.Config, namespace string) Reader {
	return Reader{New(Config{Ironic: &connection, Namespace: namespace})}
}

// begin makes one attempt to connect, and limits the time of the reads that follow.
func (r Reader) begin(ctx context.Context) (context.Context, context.CancelFunc, error) {
	connecting, stop := context.WithTimeout(ctx, readerPatience)
	defer stop()
	_, err := r.app.client.Probe(connecting)
	ctx, cancel := context.WithTimeout(ctx, ReadLimit().Total)
	return ctx, cancel, err
}

// Check judges whether the Ironic suits the provider.
func (r Reader) Check(ctx context.Context) (suitability.Verdict, error) {
	ctx, cancel, err := r.begin(ctx)
	defer cancel()
	if refusal, ok := errors.AsType[*ironic.Error](err); ok && refusal.Kind == ironic.TooOld {
		return suitability.TooOld(r.app.client.Endpoint(), refusal.Reason, refusal.Advice()), nil
	} else if err != nil {
		return suitability.Verdict{}, err
	}
	facts, err := r.app.client.Survey(ctx)
	if err != nil {
		return suitability.Verdict{}, err
	}
	return suitability.Judge(facts), nil
}

// Host finds a host by its id, its bare name, or its node's name or UUID.
func (r Reader) Host(ctx context.Context, text string) (*node.Node, error) {
	ctx, cancel, err := r.begin(ctx)
	defer cancel()
	if err != nil {
		return nil, err
	}
	n, err := r.app.lookUpHost(ctx, text)
	if n == nil && err == nil {
		err = fmt.Errorf("there is no host %q in Ironic. Give its id as namespace/name, in lower case, or the name or UUID of its node", text)
	}
	return n, err
}
