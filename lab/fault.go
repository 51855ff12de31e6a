package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/sim"
)

const faultParameter = "fault"

// namedFaults are those that a user can give to a server, to practise a recovery.
var namedFaults = map[string]sim.Faults{
	"none": {}, "hung-boot": {StallAgent: true}, "hung-write": {StallWrite: true}, "failed-erase": {FailNextErase: true}, "dead-bmc": {BMCDown: true},
}

func fault(ctx context.Context, arguments []string) error {
	names := strings.Join(slices.Sorted(maps.Keys(namedFaults)), ", ")
	if len(arguments) != 2 {
		return errors.New("name one server, such as server1, and one of " + names)
	}
	if _, known := namedFaults[arguments[1]]; !known {
		return fmt.Errorf("there is no fault %q: choose from %s", arguments[1], names)
	}
	return askAbout(ctx, http.MethodPut, arguments[0], url.Values{faultParameter: {arguments[1]}})
}
