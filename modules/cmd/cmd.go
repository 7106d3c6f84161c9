// Package cmd runs commands and scripts as Salt's cmd module does, for functions, states and guards.
package cmd

import "gosalt/modules"

func Functions() []modules.Definition {
	return []modules.Definition{
		modules.Define[runFunction]("cmd.run", "Runs a command line in a shell, and returns what it printed on both streams."),
		modules.Define[runFunction]("cmd.shell", "Another name for cmd.run."),
		modules.Define[runAll]("cmd.run_all", "Runs a command, and returns its pid, retcode, stdout and stderr."),
		modules.Define[runStdout]("cmd.run_stdout", "Runs a command, and returns its standard output."),
		modules.Define[runStderr]("cmd.run_stderr", "Runs a command, and returns its standard error."),
		modules.Define[retcode]("cmd.retcode", "Runs a command, and returns its exit status."),
		modules.Define[runBackground]("cmd.run_bg", "Starts a command, and returns its pid without waiting."),
		modules.Define[runChroot]("cmd.run_chroot", "Is cmd.run_all for a command line with a directory as /."),
		modules.Define[script]("cmd.script", "Fetches a script and runs it, and returns what cmd.run_all does."),
		modules.Define[scriptRetcode]("cmd.script_retcode", "Fetches a script, renders it with Jinja and runs it, and returns its exit status."),
		modules.Define[execCode]("cmd.exec_code", "Hands code to an interpreter, and returns its standard output."),
		modules.Define[execCodeAll]("cmd.exec_code_all", "Hands code to an interpreter, and returns what cmd.run_all does."),
		modules.Define[which]("cmd.which", "Returns the path of a program, or None."),
		modules.Define[whichBin]("cmd.which_bin", "Returns the path of the first of several programs that exists, or None."),
		modules.Define[hasExec]("cmd.has_exec", "Tells whether a program can be found."),
		modules.Define[shells]("cmd.shells", "Lists the login shells of /etc/shells."),
	}
}
