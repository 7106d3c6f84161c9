package http

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"gosalt/internal/host"
	"gosalt/internal/py/pattern"
	"gosalt/modules/http"
	"gosalt/states"
)

type Query struct {
	Check
	Limit time.Duration `salt:"wait_for" doc:"For how many seconds to try; by default there is one attempt."`
}

func (q *Query) Plan(_ context.Context, env *states.Env) (states.Plan, error) {
	return q.plan(env, q.Limit)
}

// Check holds a request, and what its answer must be.
type Check struct {
	Name       string   `salt:"name,required" doc:"The http or https URL."`
	Match      *string  `salt:"match" doc:"Text that the body must hold."`
	MatchType  string   `salt:"match_type" default:"string" doc:"Set to pcre if match is a regular expression."`
	Status     []string `salt:"status" doc:"The status that the answer must have, or a list of those allowed."`
	StatusType string   `salt:"status_type" default:"string" doc:"Set to pcre if status is a regular expression."`
	http.Request
	http.Reading
	http.Patience
}

func (c *Check) Validate() error {
	switch {
	case c.Match == nil && len(c.Status) == 0:
		return errors.New("either match text (match) or a status code (status) is required")
	case c.MatchType != "string" && c.MatchType != "pcre":
		return errors.New("match_type must be string or pcre")
	case !slices.Contains([]string{"string", "list", "pcre"}, c.StatusType):
		return errors.New("status_type must be string, list or pcre")
	}
	if err := c.CheckFor(c.Name); err != nil {
		return err
	}
	_, _, err := c.judge(http.Answer{})
	return err
}

func (c *Check) plan(env *states.Env, limit time.Duration) (states.Plan, error) {
	request, err := c.Build(env.Env, c.Name)
	if err != nil {
		return states.Plan{}, err
	}
	// The state reports no change, so a plan would make a preview promise one.
	if !env.View().RunMode().IsReal() {
		return states.Plan{}, fmt.Errorf("%s would be requested; %w", host.PublicURL(c.Name), host.ErrDeferred)
	}
	return states.Plan{
		Apply: func(ctx context.Context, h host.Host) (states.Report, error) {
			answer, err := c.Poll(ctx, h, request, limit, func(answer http.Answer) bool {
				_, good, _ := c.judge(answer)
				return good
			})
			if err != nil {
				return states.Report{}, err
			}
			comment, good, err := c.judge(answer)
			if !good {
				return states.Report{}, cmp.Or(err, fmt.Errorf("%s The answer was: %s", comment, cmp.Or(c.Failure(answer), fmt.Sprint("HTTP ", answer.Status))))
			}
			return states.Report{Comment: comment}, c.Save(h, answer)
		},
	}, nil
}

// judge says in Salt's words whether an answer is the one wanted.
func (c *Check) judge(answer http.Answer) (comment string, good bool, err error) {
	var remarks []string
	good = true
	note := func(what string, found bool, failure error) {
		verdict := " was found."
		if !found {
			good = false
			verdict = " was not found."
		}
		remarks = append(remarks, what+verdict)
		err = cmp.Or(err, failure)
	}
	body := string(answer.Body)
	status := strconv.Itoa(answer.Status)
	if c.Failure(answer) != "" {
		body = ""
	}
	if c.Match != nil && c.MatchType == "pcre" {
		found, failure := search(*c.Match, body)
		note(`Match pattern "`+*c.Match+`"`, found && answer.Err == nil, failure)
	} else if c.Match != nil {
		note(`Match text "`+*c.Match+`"`, strings.Contains(body, *c.Match) && answer.Err == nil, nil)
	}
	switch {
	case len(c.Status) == 0:
	case c.StatusType == "pcre":
		expression := strings.Join(c.Status, "|")
		found, failure := search(expression, status)
		note(`Status pattern "`+expression+`"`, found, failure)
	case slices.Contains(c.Status, status):
		note("Status "+status, true, nil)
	default:
		note("Status "+strings.Join(c.Status, " or "), false, nil)
	}
	return strings.Join(remarks, " "), good, err
}

func search(expression, text string) (bool, error) {
	compiled, err := pattern.Compile(expression, 0)
	if err != nil {
		return false, err
	}
	match, err := compiled.Search(text)
	return match != nil, err
}
