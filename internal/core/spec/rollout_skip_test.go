package spec

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"k8s.io/apimachinery/pkg/labels"
)

func TestADrainSkipsOnlyThePodsThatItsSelectorNames(t *testing.T) {
	agent := labels.Set{"app": "agent"}
	for selector, skips := range map[string]bool{"": false, " ": false, "app in (": false, "app=web": false, "app=agent": true, "app": true} {
		assert.Equal(t, skips, Drain{SkipPods: selector}.Skipped().Matches(agent), "%q", selector)
	}
}
