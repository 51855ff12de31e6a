package simulate

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Scenario is one history. Its text form has a line "site key=value ...", and then a line for each step.
type Scenario struct {
	// Site has the number of hosts, Ironic's settings, the seed, and the first attributes of every host.
	Site  Arguments
	Steps []Step
}

// Step is one thing that somebody does, such as "alice set claim.a image=v2".
type Step struct {
	// Who is an actor, "person" or "world".
	Who  string
	Verb string
	// Target is a resource's address or a machine's name, for the verbs that take one.
	Target string
	Arguments
}

// Arguments are the key=value words of a line.
type Arguments map[string]string

// The two who take steps and have no Terraform state.
const (
	person = "person"
	world  = "world"
)

// Parse reads the text form. It leaves out empty lines, and comments from "#" to the end of the line.
func Parse(text string) (Scenario, error) {
	scenario := Scenario{Site: Arguments{}}
	for i, line := range strings.Split(text, "\n") {
		line, _, _ = strings.Cut(line, "#")
		var words []string
		arguments := Arguments{}
		for word := range strings.FieldsSeq(line) {
			if key, value, isArgument := strings.Cut(word, "="); isArgument {
				arguments[key] = value
			} else {
				words = append(words, word)
			}
		}
		var err error
		switch {
		case len(words)+len(arguments) == 0:
		case slices.Equal(words, []string{"site"}):
			scenario.Site, err = arguments, arguments.allow(siteArguments+" "+attributesOf["host"])
		case len(words) == 2 || len(words) == 3:
			step := Step{Who: words[0], Verb: words[1], Target: strings.Join(words[2:], ""), Arguments: arguments}
			scenario.Steps, err = append(scenario.Steps, step), step.check()
		default:
			err = fmt.Errorf("expected WHO VERB [TARGET] [KEY=VALUE ...], and found %q", line)
		}
		if err != nil {
			return Scenario{}, fmt.Errorf("line %d: %w", i+1, err)
		}
	}
	return scenario, nil
}

const siteArguments = "hosts seed profile history fast-track forbid-disabling forbid-wipe-step accepts-power enrolled disks kubernetes large"

var (
	siteWideVerbs = []string{"wait", "join", "backup", "restore", "lose-database", "cut-cluster"}
	validPosition = regexp.MustCompile(`^[rw][1-9][0-9]*\+?$`)
)

// check finds the mistakes that would otherwise make a step do nothing.
func (s Step) check() error {
	_, isActor := cast[s.Who]
	switch {
	case s.Target == "" && (s.Who == person || s.Who == world && !slices.Contains(siteWideVerbs, s.Verb)):
		return fmt.Errorf("%q names no machine", s)
	case s.Who == person && personVerbs[s.Verb] != nil:
		return s.allow("bind drive")
	case s.Who == world && (worldVerbs[s.Verb] != nil || s.Verb == "wait" || s.Verb == "join"):
		return s.allow("work with for key value")
	case isActor && s.Verb == "set" && attributesOf[kindOf(s.Target)] != "":
		return s.allow(attributesOf[kindOf(s.Target)] + " " + commonAttributes)
	case isActor && s.Verb != "set" && actorVerbs[s.Verb] != nil:
		for _, mishap := range mishaps {
			if position, named := s.Arguments[mishap]; named && !validPosition.MatchString(position) {
				return fmt.Errorf("%q names no request, as r7, w3 or w3+ would", position)
			}
		}
		return s.allow("replace target adopt replan " + strings.Join(mishaps, " "))
	}
	return fmt.Errorf("%q is not a step", s)
}

func (a Arguments) allow(keys string) error {
	for key := range a {
		if !slices.Contains(strings.Fields(keys), key) {
			return fmt.Errorf("%q is not one of: %s", key, keys)
		}
	}
	return nil
}

func (s Scenario) String() string {
	var text strings.Builder
	fmt.Fprintln(&text, strings.Join(append([]string{"site"}, s.Site.words()...), " "))
	for _, step := range s.Steps {
		fmt.Fprintln(&text, step)
	}
	return text.String()
}

func (s Step) String() string {
	return strings.Join(append(strings.Fields(s.Who+" "+s.Verb+" "+s.Target), s.words()...), " ")
}

// Machines names the scenario's machines. Each has a host of the same name.
func (s Scenario) Machines() []string {
	names := make([]string, s.Site.number("hosts", 1))
	for i := range names {
		names[i] = "h" + strconv.Itoa(i+1)
	}
	return names
}

func (a Arguments) words() (words []string) {
	for _, key := range slices.Sorted(maps.Keys(a)) {
		words = append(words, key+"="+a[key])
	}
	return words
}

func (a Arguments) yes(key string) bool { return a[key] == "yes" }

func (a Arguments) number(key string, otherwise int) int {
	if number, err := strconv.Atoi(a[key]); err == nil {
		return number
	}
	return otherwise
}

func (a Arguments) duration(key string, otherwise time.Duration) time.Duration {
	if duration, err := time.ParseDuration(a[key]); err == nil {
		return duration
	}
	return otherwise
}

// with returns a copy with the changes made. An empty value removes its key.
func (a Arguments) with(changes Arguments) Arguments {
	merged := Arguments{}
	maps.Copy(merged, a)
	maps.Copy(merged, changes)
	maps.DeleteFunc(merged, func(_, value string) bool { return value == "" })
	return merged
}

// kindOf is the first half of an address: "claim" for "claim.a".
func kindOf[S ~string](address S) string {
	kind, _, _ := strings.Cut(string(address), ".")
	return kind
}

// nameOf is the second half of an address.
func nameOf[S ~string](address S) string {
	_, name, _ := strings.Cut(string(address), ".")
	return name
}
