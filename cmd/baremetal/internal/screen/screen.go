// Package screen writes text, tables and JSON to a terminal or a pipe. It cleans every text that it is given, so the
// only escape sequences that reach a terminal are its own.
package screen

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode"
	"unicode/utf16"

	"github.com/jedib0t/go-pretty/v6/text"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"golang.org/x/term"
)

// Screen collects lines, and writes them all at once.
type Screen struct {
	out io.Writer
	// Width and Height are zero unless the output is a terminal. Nothing is cut or wrapped then.
	Width, Height int
	Colour        bool

	lines []string
}

// New measures the output. A terminal that cannot move its cursor counts as a pipe.
func New(out io.Writer) *Screen {
	s := &Screen{out: out}
	if file, ok := out.(*os.File); ok && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb" {
		s.Colour = os.Getenv("NO_COLOR") == ""
		if s.Width, s.Height, _ = term.GetSize(int(file.Fd())); s.Width <= 0 || s.Height <= 0 {
			s.Width, s.Height = 80, 24 // a serial line, or a container's terminal, may have no size
		}
	}
	return s
}

// IsTerminal reports whether a person reads the output as it is written.
func (s *Screen) IsTerminal() bool { return s.Width > 0 }

// Tone is how a text stands out, where there is colour.
type Tone text.Color

// Tones.
const (
	Plain  Tone = 0
	Strong      = Tone(text.Bold)
	Faint       = Tone(text.Faint)
	Good        = Tone(text.FgGreen)
	Busy        = Tone(text.FgCyan)
	Wary        = Tone(text.FgYellow)
	Bad         = Tone(text.FgRed)
)

// Text is a text in one tone.
type Text struct {
	Words string
	Tone  Tone
}

// Of returns the words in this tone.
func (t Tone) Of(words string) Text { return Text{words, t} }

func (s *Screen) paint(cleaned string, tone Tone) string {
	if !s.Colour || tone == Plain || cleaned == "" {
		return cleaned
	}
	return text.Color(tone).EscapeSeq() + cleaned + text.EscapeReset
}

// Clean makes one line of a text. It spells out each character that a terminal would obey or hide, as in \x1b.
func Clean(raw string) string { return spec.Visible(strings.Join(strings.Fields(raw), " ")) }

// Blank adds an empty line.
func (s *Screen) Blank() { s.lines = append(s.lines, "") }

// Line adds a text that is cut at the terminal's edge.
func (s *Screen) Line(t Text) {
	s.lines = append(s.lines, s.paint(cut(Clean(t.Words), s.Width), t.Tone))
}

// Paragraph adds a text that is wrapped at the terminal's edge.
func (s *Screen) Paragraph(indent int, t Text) {
	for line := range strings.SplitSeq(wrap(Clean(t.Words), s.Width-indent), "\n") {
		s.lines = append(s.lines, strings.Repeat(" ", indent)+s.paint(line, t.Tone))
	}
}

// Lines counts the lines so far.
func (s *Screen) Lines() int { return len(s.lines) }

// Flush writes the lines.
func (s *Screen) Flush() error {
	if len(s.lines) == 0 {
		return nil
	}
	_, err := io.WriteString(s.out, strings.Join(s.lines, "\n")+"\n")
	s.lines = nil
	return err
}

// Redraw puts the lines in the place of all that the terminal shows. The first drawing scrolls that out of sight, so that
// it is not lost. No mode of the terminal is changed, so nothing needs to be restored however the program ends.
func (s *Screen) Redraw(first bool) error {
	const home, clearLine, clearBelow = "\x1b[H", "\x1b[K", "\x1b[J"
	var frame strings.Builder
	if first {
		frame.WriteString(strings.Repeat("\n", s.Height-1))
	}
	frame.WriteString(home)
	for _, line := range s.lines[:min(len(s.lines), s.Height-1)] {
		frame.WriteString(clearLine + line + "\n")
	}
	s.lines = nil
	_, err := io.WriteString(s.out, frame.String()+clearBelow)
	return err
}

// WriteJSON writes one document: indented, or else on one line. It also escapes the characters that JSON allows and a
// terminal would obey or hide.
func WriteJSON[T any](out io.Writer, document T, indented bool) error {
	var encoded, safe strings.Builder
	encoder := json.NewEncoder(&encoded)
	if indented {
		encoder.SetIndent("", "  ")
	}
	if err := encoder.Encode(document); err != nil {
		return err
	}
	for _, r := range encoded.String() {
		if r == '\n' || unicode.IsGraphic(r) {
			safe.WriteRune(r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&safe, `\u%04x`, unit)
		}
	}
	_, err := io.WriteString(out, safe.String())
	return err
}

// cut and wrap leave the text as it is for a width of zero or less.
func cut(cleaned string, width int) string { return text.Snip(cleaned, width, "…") }

func wrap(cleaned string, width int) string {
	if width <= 0 {
		return cleaned
	}
	lines := strings.Split(text.WrapSoft(cleaned, width), "\n")
	for i := range lines {
		lines[i] = strings.TrimRight(lines[i], " ")
	}
	return strings.Join(lines, "\n")
}
