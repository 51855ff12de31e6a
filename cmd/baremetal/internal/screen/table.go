package screen

import (
	"cmp"
	"slices"
	"strings"

	"github.com/jedib0t/go-pretty/v6/table"
	"github.com/jedib0t/go-pretty/v6/text"
	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"
)

const (
	gap = "  "
	// narrowest is the width below which no column is cut, unless its title is longer.
	narrowest = 8
	// narrowestYielded is the width from which a column that yields is treated as any other.
	narrowestYielded = 14
)

// Column is one column of a table. A table whose first column has no title has no row of titles.
type Column struct {
	Title string
	// Yields says that the column is cut before the others, when the table is too wide.
	Yields bool
	// Wraps says that a long cell goes on in the next line, and is not cut.
	Wraps bool
	// Name says that a long cell loses its middle, since names mostly differ at their ends.
	Name bool
	// Whole says that the column is cut only if nothing else will do.
	Whole bool
}

// Table adds a table that fits the terminal. An empty cell shows as a dash, so that each line has every field. headings are
// lines to put before rows, by the row's index.
func (s *Screen) Table(columns []Column, rows [][]Text, headings map[int]Text) {
	hasTitles := columns[0].Title != ""
	var cells [][]Text
	if hasTitles {
		cells = append(cells, nil)
		for _, column := range columns {
			cells[0] = append(cells[0], Strong.Of(Clean(column.Title)))
		}
	}
	titleRows := len(cells)
	for _, row := range rows {
		cleaned := make([]Text, len(row))
		for i, cell := range row {
			if cleaned[i] = cell.Tone.Of(Clean(cell.Words)); hasTitles {
				cleaned[i].Words = cmp.Or(cleaned[i].Words, "-")
			}
		}
		cells = append(cells, cleaned)
	}

	widths := s.fit(columns, cells)
	writer, heights := table.NewWriter(), make([]int, len(cells))
	writer.SetStyle(table.Style{Box: table.BoxStyle{PaddingRight: gap}})
	writer.SuppressTrailingSpaces()
	for r, row := range cells {
		drawn := make(table.Row, len(row))
		for i, cell := range row {
			lines := strings.Split(columns[i].shorten(cell.Words, widths[i]), "\n")
			for l := range lines {
				lines[l] = s.paint(lines[l], cell.Tone)
			}
			drawn[i], heights[r] = strings.Join(lines, "\n"), max(heights[r], len(lines))
		}
		writer.AppendRow(drawn)
	}
	lines := strings.Split(writer.Render(), "\n")
	for r, height := range heights {
		if heading, ok := headings[r-titleRows]; ok {
			s.Line(heading)
		}
		height = min(height, len(lines))
		s.lines, lines = append(s.lines, lines[:height]...), lines[height:]
	}
}

// fit returns the width of each column. It narrows the widest of those that yield, and then the widest of all.
func (s *Screen) fit(columns []Column, cells [][]Text) []int {
	widths, excess := make([]int, len(columns)), len(gap)*(len(columns)-1)-s.Width
	for i := range columns {
		for _, row := range cells {
			widths[i] = max(widths[i], text.StringWidth(row[i].Words))
		}
		excess += widths[i]
	}
	for ; s.IsTerminal() && excess > 0; excess-- {
		spare := make([]int, len(columns))
		for i, column := range columns {
			if spare[i] = widths[i] - max(narrowest, len(column.Title)); column.Whole {
				spare[i] = 0
			} else if widths[i] > narrowestYielded && (column.Yields || column.Wraps) {
				spare[i] += s.Width * len(columns)
			}
		}
		if slices.Max(spare) <= 0 {
			spare = widths // on a very narrow terminal every column must give way
		}
		if widest := slices.Index(spare, slices.Max(spare)); widths[widest] > 1 {
			widths[widest]--
		}
	}
	return widths
}

func (c Column) shorten(cleaned string, width int) string {
	switch {
	case text.StringWidth(cleaned) <= width:
		return cleaned
	case c.Wraps:
		return wrap(cleaned, width)
	case c.Name:
		end := []rune(cleaned)
		for end = end[max(0, len(end)-width):]; text.StringWidth(string(end)) > width*2/3; {
			end = end[1:]
		}
		return cut(cleaned, width-text.StringWidth(string(end))) + string(end)
	}
	return cut(cleaned, width)
}

// Bar draws a progress bar that is filled to a share between 0 and 1.
func Bar(share float64, width int) string {
	const total = 1000
	var bar strings.Builder
	_ = mpb.BarStyle().Build().Fill(&bar, decor.Statistics{AvailableWidth: width, Total: total, Current: int64(share * total)}) // a Builder cannot fail
	return bar.String()
}

// Shuttle draws a bar for work whose end is not known. Its mark moves one place at each tick.
func Shuttle(tick, width int) string {
	const mark = "<>"
	room := width - len("[]") - len(mark)
	place := max(tick, 0) % (2 * room)
	place = min(place, 2*room-place)
	return "[" + strings.Repeat("-", place) + mark + strings.Repeat("-", room-place) + "]"
}
