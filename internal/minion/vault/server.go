package vault

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"gosalt/internal/host"
	"gosalt/internal/source/config"
	"gosalt/internal/value"
)

// nodeTokenLife is short, since nothing revokes a node's token. A longer run gets another.
const nodeTokenLife = "10m"

// Server is the Vault of a project's settings, which are read at the first question.
type Server struct {
	client func() (*client, error)
	// own and issued are tokens, the latter by node and policies.
	own    lease
	issued sync.Map
	// mounts maps the path of each secrets engine that has been met to whether it keeps versions.
	mounts sync.Map
}

// NewServer opens no connection. machine returns the one that gosalt runs on.
func NewServer(project *config.Config, machine func() host.Host) *Server {
	return &Server{client: sync.OnceValues(func() (*client, error) {
		this := machine()
		read, err := readSettings(project, this)
		return &client{settings: read, machine: this}, err
	})}
}

// lease is a token that is replaced halfway through its life.
type lease struct {
	mutex sync.Mutex
	token string
	// renewal is zero for a token that does not expire.
	renewal time.Time
}

func (l *lease) get(obtain func() (*value.Dict, error)) (string, error) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if l.token != "" && (l.renewal.IsZero() || time.Now().Before(l.renewal)) {
		return l.token, nil
	}
	reply, err := obtain()
	if err != nil {
		return "", err
	}
	token, _ := value.Lookup(reply, "auth:client_token", ":").(value.Str)
	if token == "" {
		return "", errors.New("the Vault server's answer holds no token")
	}
	l.token = string(token)
	l.renewal = time.Time{}
	if seconds, _ := value.Lookup(reply, "auth:lease_duration", ":").(value.Int); seconds > 0 {
		l.renewal = time.Now().Add(time.Duration(seconds) * time.Second / 2)
	}
	return l.token, nil
}

func (s *Server) ownToken(ctx context.Context, c *client) (string, error) {
	if c.method == "token" {
		return c.token, nil
	}
	return s.own.get(func() (*value.Dict, error) {
		login := value.NewDict().With("role_id", value.Str(c.roleID)).With("secret_id", value.Str(c.secretID))
		return c.call(ctx, request{purpose: "log in to Vault with the AppRole", path: "auth/" + c.approleMount + "/login", body: login})
	})
}

// Ask uses this machine's own login.
func (s *Server) Ask(ctx context.Context, _ Node, question Question) (Answer, error) {
	c, err := s.client()
	if err != nil {
		return Answer{}, err
	}
	token, err := s.ownToken(ctx, c)
	if err != nil {
		return Answer{}, err
	}
	if question.Action == Check {
		return Answer{}, c.checkToken(ctx, token)
	}
	answer, err := s.answer(ctx, c, token, question)
	return answer, c.explain(ctx, token, err)
}

// ForPillar is what a controller asks while it renders a node's pillar.
func (s *Server) ForPillar() Source {
	return Func(func(ctx context.Context, node Node, question Question) (Answer, error) {
		if c, err := s.client(); err != nil || c.ownPillar {
			return s.Ask(ctx, node, question)
		}
		return s.For(node).Ask(ctx, node, question)
	})
}

// For answers with the policies that a node has now, whoever it later claims to be.
func (s *Server) For(node Node) Source {
	policies, fault := s.policiesOf(node)
	return Func(func(ctx context.Context, _ Node, question Question) (Answer, error) {
		if fault != nil {
			return Answer{}, fault
		}
		c, _ := s.client()
		token, err := s.nodeToken(ctx, c, node.Name, policies)
		if err != nil {
			return Answer{}, err
		}
		if question.Action == Check {
			return Answer{}, s.checkOwn(ctx, c)
		}
		answer, err := s.answer(ctx, c, token, question)
		if !isStatus(err, http.StatusForbidden) {
			return answer, err
		}
		// A node's token ends with the controller's.
		if expired := s.checkOwn(ctx, c); expired != nil {
			return Answer{}, expired
		}
		return Answer{}, fmt.Errorf("%w; %s has the policies %s (setting vault:policies)", err, node.Name, strings.Join(policies, ", "))
	})
}

func (s *Server) checkOwn(ctx context.Context, c *client) error {
	own, err := s.ownToken(ctx, c)
	if err != nil {
		return err
	}
	return c.checkToken(ctx, own)
}

func (s *Server) policiesOf(node Node) (policies []string, err error) {
	c, err := s.client()
	if err != nil {
		return nil, err
	}
	for _, pattern := range c.policies {
		names, err := node.Expand(pattern)
		if err != nil {
			return nil, fmt.Errorf("the setting vault: policies: %w", err)
		}
		for _, name := range names {
			policies = append(policies, strings.TrimSpace(strings.ToLower(name)))
		}
	}
	// A token that is asked for without policies gets all of its parent's.
	policies = slices.DeleteFunc(policies, func(name string) bool { return name == "" })
	if len(policies) == 0 {
		return nil, fmt.Errorf("the setting vault gives %s no policies", node.Name)
	}
	return policies, c.issuing
}

func (s *Server) nodeToken(ctx context.Context, c *client, name string, policies []string) (string, error) {
	stored, _ := s.issued.LoadOrStore(name+"\n"+strings.Join(policies, "\n"), &lease{})
	return stored.(*lease).get(func() (*value.Dict, error) {
		own, err := s.ownToken(ctx, c)
		if err != nil {
			return nil, err
		}
		body := value.NewDict().With("policies", value.Strings(policies)).With("ttl", value.Str(nodeTokenLife)).
			With("meta", value.NewDict().With("saltstack-minion", value.Str(name)))
		reply, err := c.call(ctx, request{
			purpose: "get a Vault token for " + name + " with the policies " + strings.Join(policies, ", "),
			path:    strings.TrimSuffix("auth/token/create/"+c.tokenRole, "/"), token: own, body: body,
		})
		return reply, c.explain(ctx, own, err)
	})
}

func (s *Server) answer(ctx context.Context, c *client, token string, question Question) (Answer, error) {
	path, err := cleanPath(question.Path)
	if err != nil {
		return Answer{}, err
	}
	asked := request{purpose: "read " + path + " from Vault", path: path, token: token, query: url.Values{}}
	mount, versioned, err := s.mountOf(ctx, c, asked)
	if err != nil {
		return Answer{}, err
	}
	section := "data"
	if question.Action == List {
		section = "metadata"
		asked.query.Set("list", "true")
	} else if path == mount {
		return Answer{}, nil
	}
	if versioned {
		asked.path = versionedPath(path, mount, section)
	}
	if question.Version != 0 && !versioned {
		return Answer{}, fmt.Errorf("the secrets engine of %s keeps no versions", path)
	}
	if question.Version != 0 {
		asked.query.Set("version", strconv.Itoa(question.Version))
	}
	reply, err := c.call(ctx, asked)
	if refused, ok := errors.AsType[*refusal](err); ok && refused.isAbsence() {
		return Answer{}, nil
	}
	if err != nil {
		return Answer{}, err
	}
	var answer Answer
	answer.Data, _ = reply.Field("data").(*value.Dict)
	if versioned && question.Action == Read {
		answer.Metadata, _ = answer.Data.Field("metadata").(*value.Dict)
		answer.Data, _ = answer.Data.Field("data").(*value.Dict)
	}
	if answer.Data == nil {
		return Answer{}, fmt.Errorf("cannot %s: the answer holds no data", asked.purpose)
	}
	return answer, nil
}

// versionedPath puts the section after the mount. Salt also takes a path that has one already.
func versionedPath(path, mount, section string) string {
	rest := strings.TrimPrefix(path, mount)
	for _, given := range []string{"/data", "/metadata"} {
		if strings.HasPrefix(rest, given+"/") {
			return mount + "/" + section + strings.TrimPrefix(rest, given)
		}
	}
	return mount + "/" + section + rest
}

// mountOf finds the secrets engine of a request's path.
func (s *Server) mountOf(ctx context.Context, c *client, asked request) (mount string, versioned bool, err error) {
	for known, keepsVersions := range s.mounts.Range {
		if strings.HasPrefix(asked.path+"/", known.(string)+"/") {
			return known.(string), keepsVersions.(bool), nil
		}
	}
	asked.path = "sys/internal/ui/mounts/" + asked.path
	reply, err := c.call(ctx, asked)
	if err != nil {
		return "", false, err
	}
	found, _ := value.Lookup(reply, "data:path", ":").(value.Str)
	mount = strings.Trim(string(found), "/")
	versioned = value.Lookup(reply, "data:type", ":") == value.Str("kv") && value.Lookup(reply, "data:options:version", ":") == value.Str("2")
	s.mounts.Store(mount, versioned)
	return mount, versioned, nil
}
