// Package haproxy steers a running HAProxy through its admin socket.
package haproxy

import "gosalt/modules"

func Functions() []modules.Definition {
	return modules.Telling(modules.Answers, []modules.Definition{
		modules.Define[enableCall]("haproxy.enable_server", "Ends a server's maintenance."),
		modules.Define[disableCall]("haproxy.disable_server", "Puts a server into maintenance. Its sessions go on."),
		modules.Define[drainCall]("haproxy.drain",
			"Gives a server no new sessions, waits until it has none, and disables it. Salt has no such function."),
		modules.Define[setStateCall]("haproxy.set_state", "Sets a server's administrative state."),
		modules.Define[waitCall]("haproxy.wait_state", "Waits for a server's status, and reports whether it came."),
		modules.Define[weightCall]("haproxy.get_weight", "Returns a server's weight, such as: 5 (initial 1)."),
		modules.Define[setWeightCall]("haproxy.set_weight", "Sets a server's weight, and returns it."),
		modules.Define[sessionsCall]("haproxy.get_sessions", "Returns the number of a server's sessions, as text."),
		modules.Define[serversCall]("haproxy.list_servers", "Describes a backend's servers, a line each."),
		modules.Define[backendCall]("haproxy.get_backend", "Maps a backend's servers to status, weight and traffic."),
		modules.Define[backendsCall]("haproxy.list_backends", "Describes every backend, or lists their names."),
		modules.Define[showBackendsCall]("haproxy.show_backends", "Names the backends, a line each."),
		modules.Define[frontendsCall]("haproxy.list_frontends", "Lists the frontends."),
		modules.Define[showFrontendsCall]("haproxy.show_frontends", "Names the frontends, a line each."),
	})
}
