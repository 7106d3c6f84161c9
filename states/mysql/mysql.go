// Package mysql holds the states of a MariaDB or MySQL server's databases, users and grants.
package mysql

import "gosalt/states"

func States() []states.Definition {
	return []states.Definition{
		states.Define[DatabaseAbsent]("mysql_database.absent", "Drops a database."),
		states.Define[Database]("mysql_database.present", "Creates a database, or changes its character set."),
		states.Define[GrantsAbsent]("mysql_grants.absent", "Revokes privileges."),
		states.Define[Grants]("mysql_grants.present", "Grants privileges. Others stay."),
		states.Define[Run]("mysql_query.run", "Runs SQL."),
		states.Define[RunFile]("mysql_query.run_file", "Runs a file of SQL."),
		states.Define[UserAbsent]("mysql_user.absent", "Drops a user."),
		states.Define[User]("mysql_user.present", "Creates a user, or changes how it logs in."),
	}
}
