// Package rabbitmq lists and changes what a RabbitMQ broker of version 3.8.2 or later holds, through its tools.
package rabbitmq

import "gosalt/modules"

func Functions() []modules.Definition {
	return modules.Telling(modules.Answers, []modules.Definition{
		modules.Define[userAdd]("rabbitmq.add_user", "Creates a user."),
		modules.Define[vhostAdd]("rabbitmq.add_vhost", "Creates a vhost."),
		modules.Define[passwordChange]("rabbitmq.change_password", "Sets a user's password."),
		modules.Define[passwordCheck]("rabbitmq.check_password", "Tells whether a user has that password."),
		modules.Define[passwordClear]("rabbitmq.clear_password", "Takes a user's password away."),
		modules.Define[clusterStatus]("rabbitmq.cluster_status", "Returns what rabbitmqctl says of the cluster."),
		modules.Define[policyRemove]("rabbitmq.delete_policy", "Deletes a policy."),
		modules.Define[userRemove]("rabbitmq.delete_user", "Deletes a user."),
		modules.Define[vhostRemove]("rabbitmq.delete_vhost", "Deletes a vhost, with its queues."),
		modules.Define[pluginDisable]("rabbitmq.disable_plugin", "Disables a plugin."),
		modules.Define[pluginEnable]("rabbitmq.enable_plugin", "Enables a plugin."),
		modules.Define[clusterJoin]("rabbitmq.join_cluster", "Joins the cluster of another node."),
		modules.Define[availablePluginList]("rabbitmq.list_available_plugins", "Lists the installed plugins."),
		modules.Define[pluginList]("rabbitmq.list_enabled_plugins", "Lists the enabled plugins."),
		modules.Define[vhostPermissions]("rabbitmq.list_permissions", "Returns each user's permissions in a vhost."),
		modules.Define[policyList]("rabbitmq.list_policies", "Describes the policies of a vhost."),
		modules.Define[userPermissions]("rabbitmq.list_user_permissions",
			"Returns a user's permissions in each vhost."),
		modules.Define[userList]("rabbitmq.list_users", "Returns each user's tags."),
		modules.Define[vhostList]("rabbitmq.list_vhosts", "Lists the vhosts."),
		modules.Define[pluginExists]("rabbitmq.plugin_is_enabled", "Tells whether a plugin is enabled."),
		modules.Define[policyExists]("rabbitmq.policy_exists", "Tells whether a policy exists."),
		modules.Define[permissionsSet]("rabbitmq.set_permissions", "Sets a user's permissions in a vhost."),
		modules.Define[policySet]("rabbitmq.set_policy", "Creates or changes a policy."),
		modules.Define[tagsSet]("rabbitmq.set_user_tags", "Sets a user's tags."),
		modules.Define[statusCall]("rabbitmq.status", "Returns what rabbitmqctl says of the node."),
		modules.Define[userExists]("rabbitmq.user_exists", "Tells whether a user exists."),
		modules.Define[vhostExists]("rabbitmq.vhost_exists", "Tells whether a vhost exists."),
	})
}
