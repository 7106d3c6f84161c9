package main

import (
	"fmt"
	"html"
	"math"
	"slices"
	"strconv"
	"strings"
)

// isPeer is false for the floors, and for gosalt's own earlier version.
func isPeer(name string) bool {
	return slices.Contains([]string{"Salt", "reclass", "CFEngine", "Ansible"}, name)
}

// chart draws gosalt's lead over each peer in a table of rows, on a logarithmic scale from 1 to 1,000.
func chart(table string) string {
	const left, decade, step = 440, 130, 24
	var bars strings.Builder
	y, work := step, ""
	for line := range strings.Lines(table) {
		cells := strings.Split(line, "|")
		if len(cells) < 9 {
			continue
		}
		if name := strings.TrimSpace(cells[1]); name != "" {
			work = name
		}
		if lead, err := strconv.ParseFloat(strings.Trim(cells[7], " x"), 64); err == nil && isPeer(strings.TrimSpace(cells[2])) {
			width := max(decade*math.Log10(lead), 1)
			fmt.Fprintf(&bars, `<text x="%d" y="%d" text-anchor="end">%s</text><rect x="%d" y="%d" width="%.0f" height="16" fill="#2a7ab0"/><text x="%.0f" y="%[2]d">%[8]sx</text>`+"\n",
				left-8, y+13, html.EscapeString(work+" ·"+cells[2]), left, y, width, left+width+6, strings.Trim(cells[7], " x"))
			y += step
		}
	}
	var grid strings.Builder
	for power := range 4 {
		fmt.Fprintf(&grid, `<line x1="%d" x2="%[1]d" y1="18" y2="%d" stroke="#ccc"/><text x="%[1]d" y="12" text-anchor="middle">%[3]dx</text>`+"\n",
			left+power*decade, y, int(math.Pow10(power)))
	}
	return fmt.Sprintf(`<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" font-family="sans-serif" font-size="13">`+
		"\n"+`<rect width="100%%" height="100%%" fill="white"/>`+"\n%s%s</svg>\n", left+3*decade+110, y, &grid, &bars)
}
