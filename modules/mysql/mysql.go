// Package mysql lists and changes what a MariaDB or MySQL server holds, through its client program.
package mysql

import "gosalt/modules"

func Functions() []modules.Definition {
	return modules.Telling(modules.Answers, []modules.Definition{
		modules.Define[databaseAlter]("mysql.alter_db", "Changes a database's character set or collation."),
		modules.Define[databaseCreate]("mysql.db_create", "Creates a database."),
		modules.Define[databaseExists]("mysql.db_exists", "Tells whether a database exists."),
		modules.Define[databaseList]("mysql.db_list", "Lists the databases."),
		modules.Define[databaseRemove]("mysql.db_remove", "Drops a database."),
		modules.Define[tableList]("mysql.db_tables", "Lists the tables of a database."),
		modules.Define[fileQuery]("mysql.file_query",
			"Runs a file of SQL, and describes what its last statement gave."),
		modules.Define[sourceStatus]("mysql.get_master_status",
			"Returns the binary log's File and Position, or an empty list."),
		modules.Define[replicaStatus]("mysql.get_slave_status",
			"Describes the replication from the source, or returns an empty list."),
		modules.Define[grantAdd]("mysql.grant_add", "Grants privileges."),
		modules.Define[grantExists]("mysql.grant_exists", "Tells whether a user has privileges."),
		modules.Define[grantRevoke]("mysql.grant_revoke", "Revokes privileges."),
		modules.Define[queryCall]("mysql.query",
			"Runs SQL, and returns its columns and results, or the rows affected."),
		modules.Define[globalVariables]("mysql.showglobal",
			"Lists the global variables, each with its Variable_name and Value."),
		modules.Define[sessionVariables]("mysql.showvariables",
			"Lists a session's variables, each with its Variable_name and Value."),
		modules.Define[statusCall]("mysql.status", "Returns the server's counters."),
		modules.Define[userChange]("mysql.user_chpass", "Changes how a user logs in."),
		modules.Define[userCreate]("mysql.user_create", "Creates a user."),
		modules.Define[userExists]("mysql.user_exists",
			"Tells whether a user exists, with the password if one is given."),
		modules.Define[userGrants]("mysql.user_grants", "Lists a user's grants as statements."),
		modules.Define[userList]("mysql.user_list", "Lists the users, each with its User and Host."),
		modules.Define[userRemove]("mysql.user_remove", "Drops a user."),
		modules.Define[versionCall]("mysql.version", "Returns the server's version."),
	})
}
