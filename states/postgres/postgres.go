// Package postgres holds the states of a PostgreSQL server's roles, databases and what is in them.
package postgres

import "gosalt/states"

func States() []states.Definition {
	return []states.Definition{
		states.Define[ClusterAbsent]("postgres_cluster.absent",
			"Stops one of Debian's clusters, and deletes it with its data."),
		states.Define[Cluster]("postgres_cluster.present",
			"Creates a cluster with Debian's pg_createcluster, and leaves it stopped."),
		states.Define[DatabaseAbsent]("postgres_database.absent", "Ends a database's sessions, and drops it."),
		states.Define[Database]("postgres_database.present",
			"Creates a database, or changes its owner and tablespace."),
		states.Define[ExtensionAbsent]("postgres_extension.absent", "Drops an extension from the maintenance_db."),
		states.Define[Extension]("postgres_extension.present", "Installs an extension in the maintenance_db."),
		states.Define[RoleAbsent]("postgres_group.absent", "Drops a role."),
		states.Define[Group]("postgres_group.present", "Creates or changes a role that cannot log in by default."),
		states.Define[Initdb]("postgres_initdb.present", "Fills a data directory with initdb."),
		states.Define[LanguageAbsent]("postgres_language.absent",
			"Drops a procedural language from the maintenance_db."),
		states.Define[Language]("postgres_language.present", "Installs a procedural language in the maintenance_db."),
		states.Define[PrivilegesAbsent]("postgres_privileges.absent", "Revokes privileges or a membership."),
		states.Define[Privileges]("postgres_privileges.present", "Grants privileges or a membership. Others stay."),
		states.Define[SchemaAbsent]("postgres_schema.absent", "Drops a schema, which must be empty."),
		states.Define[Schema]("postgres_schema.present", "Creates a schema."),
		states.Define[TablespaceAbsent]("postgres_tablespace.absent", "Drops a tablespace, which must be empty."),
		states.Define[Tablespace]("postgres_tablespace.present",
			"Creates a tablespace, or changes its owner and options."),
		states.Define[RoleAbsent]("postgres_user.absent", "Drops a role."),
		states.Define[User]("postgres_user.present", "Creates or changes a role that can log in by default."),
	}
}
