// Package rabbitmq holds the states of a RabbitMQ broker's vhosts, users, policies, plugins and cluster.
package rabbitmq

import "gosalt/states"

func States() []states.Definition {
	const joining = "Joins the cluster of another node, which discards this one's definitions and messages."
	return []states.Definition{
		states.Define[Joined]("rabbitmq_cluster.join", joining),
		states.Define[Joined]("rabbitmq_cluster.joined", joining),
		states.Define[PluginDisabled]("rabbitmq_plugin.disabled", "Disables a plugin, and those that need it."),
		states.Define[PluginEnabled]("rabbitmq_plugin.enabled", "Enables a plugin."),
		states.Define[PolicyAbsent]("rabbitmq_policy.absent", "Deletes a policy."),
		states.Define[Policy]("rabbitmq_policy.present", "Creates or changes a policy."),
		states.Define[UserAbsent]("rabbitmq_user.absent", "Deletes a user."),
		states.Define[User]("rabbitmq_user.present", "Creates a user, or changes its password, tags and permissions."),
		states.Define[VhostAbsent]("rabbitmq_vhost.absent", "Deletes a vhost, with its queues."),
		states.Define[Vhost]("rabbitmq_vhost.present", "Creates a vhost."),
	}
}
