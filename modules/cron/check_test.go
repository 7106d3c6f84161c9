package cron

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

// The verdicts are those of the crontab of Debian 12.
func TestLinesAreRefusedAsByCrontab(t *testing.T) {
	for complaint, lines := range map[string][]string{
		"": {
			"* * * * 7 x", "50-10 * * * * x", "*/90 * * * * x", "*-5 * * * * x", "** * * * * x", "5.5 * * * * x",
			"* * * jan-mar mon-fri x", "* * * * mon,wed x", "* * * * 1#2 x", "0~30 * * * * x", "1-5/2,*/7 * * * * x",
			"007 * * * * x", "@midnight x", "* * * * *", "A = b", `"A B"=c`, "* * * * * " + strings.Repeat("x", 998),
		},
		"bad minute": {
			"60 * * * * x", "5-70 * * * * x", "*/0 * * * * x", "5/10 * * * * x", "1,2, * * * * x", "1,,2 * * * * x",
			"1- * * * * x", "5x * * * * x", "*/a * * * * x", "-5 * * * * x", "foo", "A B=c",
		},
		"bad hour":           {"* 24 * * * x"},
		"bad day-of-month":   {"* * 0 * * x", "* * 32 * * x", "* * L * * x", "* * ? * * x"},
		"bad month":          {"* * * 0 * x", "* * * 13 * x", "* * * january * x"},
		"bad day-of-week":    {"* * * * 8 x", "* * * * tues x", "* * * * mo x"},
		"bad time specifier": {"@dayly x", "@DAILY x"},
		"bad command":        {"* * * * * * x"},
		"bad variable":       {"A=", `A="b`, "A='b' c"},
		"command too long":   {"* * * * * " + strings.Repeat("x", 999)},
	} {
		for _, line := range lines {
			err := checker{debian: true}.line(line)
			if complaint == "" {
				assert.NoError(t, err, line)
			} else {
				assert.ErrorContains(t, err, complaint, line)
			}
		}
	}
}

func TestCronieTakesMore(t *testing.T) {
	for _, line := range []string{"A=", "~ * * * * x", "-5 * * * * x"} {
		assert.NoError(t, checker{}.line(line), line)
	}
}
