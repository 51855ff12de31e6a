package spec

import (
	"strconv"
	"strings"
	"unicode"
)

// Visible spells out each character that a terminal would obey or hide, as in \x1b. Line breaks and tabs stay.
func Visible(text string) string {
	var visible strings.Builder
	for _, r := range text {
		if unicode.IsGraphic(r) || r == '\n' || r == '\t' {
			visible.WriteRune(r)
		} else {
			visible.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	return visible.String()
}
