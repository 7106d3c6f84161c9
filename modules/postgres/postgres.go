// Package postgres lists and changes what a PostgreSQL server holds, through psql.
package postgres

import "gosalt/modules"

func Functions() []modules.Definition {
	return modules.Telling(modules.Answers, []modules.Definition{
		modules.Define[clusterCreate]("postgres.cluster_create", "Creates a cluster with pg_createcluster."),
		modules.Define[clusterExists]("postgres.cluster_exists", "Tells whether a cluster exists."),
		modules.Define[clusterList]("postgres.cluster_list", "Lists the clusters, as VERSION/NAME."),
		modules.Define[clusterRemove]("postgres.cluster_remove", "Deletes a cluster and its data."),
		modules.Define[extensionCreate]("postgres.create_extension", "Installs, moves or updates an extension."),
		modules.Define[datadirExists]("postgres.datadir_exists", "Tells whether a directory holds a cluster."),
		modules.Define[datadirInit]("postgres.datadir_init", "Fills a data directory with initdb."),
		modules.Define[databaseAlter]("postgres.db_alter", "Changes a database's owner or tablespace."),
		modules.Define[databaseCreate]("postgres.db_create", "Creates a database."),
		modules.Define[databaseExists]("postgres.db_exists", "Tells whether a database exists."),
		modules.Define[databaseList]("postgres.db_list", "Describes each database."),
		modules.Define[databaseRemove]("postgres.db_remove", "Drops a database."),
		modules.Define[extensionRemove]("postgres.drop_extension", "Drops an extension."),
		modules.Define[groupCreate]("postgres.group_create", "Creates a role that cannot log in."),
		modules.Define[roleRemove]("postgres.group_remove", "Drops a role."),
		modules.Define[roleUpdate]("postgres.group_update", "Changes a role."),
		modules.Define[hasPrivileges]("postgres.has_privileges", "Tells whether a role has privileges."),
		modules.Define[extensionExists]("postgres.is_installed_extension",
			"Tells whether a database has an extension."),
		modules.Define[languageExists]("postgres.language_exists", "Tells whether a database has a language."),
		modules.Define[privilegesGrant]("postgres.privileges_grant", "Grants privileges."),
		modules.Define[privilegesRevoke]("postgres.privileges_revoke", "Revokes privileges."),
		modules.Define[queryCall]("postgres.psql_query", "Runs a query, and returns a mapping of texts for each row."),
		modules.Define[roleGet]("postgres.role_get", "Describes a role, or returns nothing."),
		modules.Define[schemaExists]("postgres.schema_exists", "Tells whether a database has a schema."),
		modules.Define[tablespaceExists]("postgres.tablespace_exists", "Tells whether a tablespace exists."),
		modules.Define[userCreate]("postgres.user_create", "Creates a role that can log in."),
		modules.Define[roleExists]("postgres.user_exists", "Tells whether a role exists."),
		modules.Define[roleList]("postgres.user_list", "Describes each role."),
		modules.Define[roleRemove]("postgres.user_remove", "Drops a role."),
		modules.Define[roleUpdate]("postgres.user_update", "Changes a role."),
		modules.Define[versionCall]("postgres.version", "Returns the server's version."),
	})
}
