package vault

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"gosalt/internal/diag"
	"gosalt/internal/host"
	"gosalt/internal/host/retry"
	"gosalt/internal/py/pyjson"
	"gosalt/internal/value"
)

const (
	timeLimit  = 30 * time.Second
	firstPause = 500 * time.Millisecond
)

// client speaks Vault's HTTP API.
type client struct {
	*settings
	machine host.View
	// stalled is set once the server has run out of time, so that each further node does not wait too.
	stalled atomic.Bool
}

type request struct {
	// purpose completes the words "cannot ...".
	purpose, path, token string
	query                url.Values
	// body makes it a POST.
	body *value.Dict
}

// refusal is an answer that is no success.
type refusal struct {
	status int
	// reasons is nil if the answer is not Vault's.
	reasons []string
}

func (r *refusal) Error() string {
	return strings.TrimSuffix(fmt.Sprintf("HTTP %d: %s", r.status, strings.Join(r.reasons, "; ")), ": ")
}

// isAbsence tells a secret that is not there from a path that nothing serves, and from another server's page.
func (r *refusal) isAbsence() bool {
	return r.status == http.StatusNotFound && r.reasons != nil && len(r.reasons) == 0
}

func isStatus(err error, status int) bool {
	refused, ok := errors.AsType[*refusal](err)
	return ok && refused.status == status
}

func (c *client) call(ctx context.Context, asked request) (*value.Dict, error) {
	var reply *value.Dict
	err := retry.Policy{First: firstPause}.Do(ctx, func() (err error) {
		reply, err = c.exchange(ctx, asked)
		// A standby has not yet heard of a token that was just made.
		if isStatus(err, http.StatusPreconditionFailed) {
			return retry.Passing{Err: err}
		}
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("cannot %s: %w", asked.purpose, err)
	}
	return reply, nil
}

func (c *client) exchange(ctx context.Context, asked request) (*value.Dict, error) {
	if c.stalled.Load() {
		return nil, fmt.Errorf("%s gave no answer within %s", host.PublicURL(c.url), timeLimit)
	}
	outgoing, err := c.encode(asked)
	if err != nil {
		return nil, err
	}
	start := time.Now()
	// A login changes nothing that a state manages, so a preview makes one too.
	response, err := c.machine.Query(ctx, outgoing)
	if err != nil {
		c.stalled.CompareAndSwap(false, time.Since(start) >= timeLimit)
		// Not wrapped: a preview must not take a missing file or server for one that a state will bring.
		return nil, errors.New(err.Error())
	}
	// The parser's error could quote a secret.
	parsed, _ := pyjson.Load(&diag.Source{Text: string(response.Body)})
	reply, _ := withoutPlaces(parsed).(*value.Dict)
	if response.Status != http.StatusOK {
		return nil, refusalOf(response.Status, reply)
	}
	if reply == nil {
		return nil, fmt.Errorf("the answer of %s is not that of a Vault server", host.PublicURL(c.url))
	}
	return reply, nil
}

func (c *client) encode(asked request) (outgoing host.Request, err error) {
	address := url.URL{Path: "/v1/" + asked.path, RawQuery: asked.query.Encode()}
	outgoing = host.Request{
		URL: c.url + address.String(), Header: map[string]string{"X-Vault-Request": "true"},
		CAFile: c.caFile, SkipTLSVerify: c.skipVerify, Timeout: timeLimit, Direct: true, Clustered: true,
	}
	if asked.token != "" {
		outgoing.Header["X-Vault-Token"] = asked.token
	}
	if c.namespace != "" {
		outgoing.Header["X-Vault-Namespace"] = c.namespace
	}
	if asked.body != nil {
		outgoing.Method = http.MethodPost
		outgoing.Body, err = pyjson.Append(nil, asked.body, pyjson.Options{})
	}
	return outgoing, err
}

// withoutPlaces keeps an error about one value from quoting the answer, which is one line with all of them.
func withoutPlaces(data value.Value) value.Value {
	switch data := data.(type) {
	case *value.Dict:
		for i, entry := range data.Entries() {
			data.Entries()[i] = value.Entry{Key: entry.Key, Value: withoutPlaces(entry.Value)}
		}
	case *value.List:
		data.Places = nil
		for _, item := range data.Items {
			withoutPlaces(item)
		}
	}
	return data
}

func refusalOf(status int, reply *value.Dict) *refusal {
	refused := &refusal{status: status}
	listed, isListed := reply.Field("errors").(*value.List)
	if isListed || reply.Field("data") != nil { // a deleted version has only data
		refused.reasons = []string{}
	}
	if !isListed {
		return refused
	}
	for _, reason := range value.Texts(listed.Items) {
		// Vault lays several out as a list of its own.
		for line := range strings.Lines(reason) {
			line = strings.Trim(line, " \t\n*")
			if line != "" && !strings.HasSuffix(line, "occurred:") {
				refused.reasons = append(refused.reasons, line)
			}
		}
	}
	return refused
}

var errBadToken = errors.New("the Vault token has expired, was revoked or is wrong (setting vault:auth)")

func (c *client) checkToken(ctx context.Context, token string) error {
	_, err := c.call(ctx, request{purpose: "use Vault", path: "auth/token/lookup-self", token: token})
	if isStatus(err, http.StatusForbidden) {
		return errBadToken
	}
	return err
}

// explain tells a bad token from a forbidden path, for which Vault has one status.
func (c *client) explain(ctx context.Context, token string, err error) error {
	if isStatus(err, http.StatusForbidden) && errors.Is(c.checkToken(ctx, token), errBadToken) {
		return errBadToken
	}
	return err
}
