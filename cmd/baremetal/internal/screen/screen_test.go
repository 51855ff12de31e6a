package screen

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/jedib0t/go-pretty/v6/text"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// unruly would clear a terminal, retitle it, and reverse what follows.
const unruly = "a\x1b[2J\x1b]0;b\a\u009b\u202ec\r\nd"

func drawn(t *testing.T, s Screen, draw func(*Screen)) string {
	var out strings.Builder
	s.out = &out
	draw(&s)
	require.NoError(t, s.Flush())
	return out.String()
}

func TestControlCharactersAreSpelledOut(t *testing.T) {
	const spelled = `a\x1b[2J\x1b]0;b\a\u009b\u202ec d` + "\n"
	assert.Equal(t, strings.Repeat(spelled, 4), drawn(t, Screen{}, func(s *Screen) {
		s.Line(Bad.Of(unruly))
		s.Paragraph(0, Bad.Of(unruly))
		s.Table([]Column{{}}, [][]Text{{Bad.Of(unruly)}}, map[int]Text{0: Bad.Of(unruly)})
	}))
}

func TestJSONKeepsTextAndHasNoControlCharacter(t *testing.T) {
	var out strings.Builder
	require.NoError(t, WriteJSON(&out, unruly, false))
	assert.Regexp(t, `^[ -~]+\n$`, out.String())
	var decoded string
	require.NoError(t, json.Unmarshal([]byte(out.String()), &decoded))
	assert.Equal(t, unruly, decoded)
}

func TestATableFitsATerminalAndIsWholeInAPipe(t *testing.T) {
	name, note := strings.Repeat("rack-", 12)+"n17", strings.Repeat("機械 word ", 20)+"end"
	table := func(s *Screen) {
		s.Table([]Column{{Title: "HOST", Name: true}, {Title: "STATE"}, {Title: "NOTES", Wraps: true}}, [][]Text{{Bad.Of(name), {}, Plain.Of(note)}}, nil)
	}
	for _, width := range []int{20, 40, 80, 200} {
		out := drawn(t, Screen{Width: width, Colour: true}, table)
		for line := range strings.Lines(out) {
			assert.LessOrEqual(t, text.StringWidthWithoutEscSequences(strings.TrimSuffix(line, "\n")), width, out)
		}
		assert.Contains(t, out, "n17")
		assert.Contains(t, out, "end")
	}
	assert.Equal(t, name+"  -      "+note, strings.Split(drawn(t, Screen{}, table), "\n")[1])
}
