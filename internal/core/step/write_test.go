package step

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
)

var everyWrite = []Write{
	CreateNode{}, DeleteNode{}, UpdateNode{}, SetState{}, SetPower{}, SetRAIDTarget{}, SetBootDevice{}, StartMaintenance{}, EndMaintenance{},
	AddTrait{}, RemoveTrait{}, CreatePort{}, EnablePXE{}, UpdatePort{}, DeletePort{}, CreatePortGroup{}, UpdatePortGroup{}, DeletePortGroup{},
	AttachVIF{}, DetachVIF{}, InsertMedium{}, EjectMedium{},
}

// declaredWrites finds each type in the package's source that embeds write.
func declaredWrites(t *testing.T) (names []string) {
	t.Helper()
	files, err := filepath.Glob("*.go")
	require.NoError(t, err)
	for _, file := range files {
		source, err := os.ReadFile(file)
		require.NoError(t, err)
		for _, match := range regexp.MustCompile(`(\w+) struct ?\{\s*write\b`).FindAllSubmatch(source, -1) {
			names = append(names, string(match[1]))
		}
	}
	return names
}

func TestEveryWriteHasAWholeDescription(t *testing.T) {
	var listed []string
	for _, w := range everyWrite {
		name, d := reflect.TypeOf(w).Name(), w.describe()
		listed = append(listed, name)
		assert.NotNil(t, d.effect, "%s lacks its effect", name)
		assert.NotNil(t, d.model, "%s lacks its model", name)
		assert.NotNil(t, d.outdates, "%s does not say what it outdates", name)
		assert.NotNil(t, d.words, "%s lacks its words", name)
		assert.NotZero(t, d.reply, "%s does not say how Ironic replies", name)
	}
	assert.ElementsMatch(t, declaredWrites(t), listed, "add the new write to everyWrite")
}

func TestWhatIsNotListedAsHarmlessCountsAsAnErase(t *testing.T) {
	n := &node.Node{State: node.Manageable}
	assert.Equal(t, ErasesAllDisks, EffectOf(SetState{Verb: "a verb of the future"}, n))

	for field := range reflect.TypeFor[spec.DriverSteps]().Fields() {
		var steps spec.DriverSteps
		switch value := reflect.ValueOf(&steps).Elem().FieldByIndex(field.Index); value.Kind() {
		case reflect.Bool:
			value.SetBool(true)
		case reflect.String:
			value.SetString("some")
		case reflect.Slice:
			value.Set(reflect.MakeSlice(field.Type, 1, 1))
		case reflect.Struct:
			value.Field(0).SetString("some")
		default:
			value.Set(reflect.New(field.Type.Elem()))
		}
		want := ErasesAllDisks
		if slices.Contains([]string{"Flash", "Settings", "StandBy"}, field.Name) {
			want = Reboots
		}
		for _, verb := range []node.Verb{node.Clean, node.Service} {
			assert.Equal(t, want, EffectOf(SetState{Verb: verb, Steps: steps}, n), fmt.Sprint(verb, " with ", field.Name))
		}
	}
}
