package main

var cliCommands = []command{
	saveCmd, listCmd, diffCmd, restoreCmd, undoCmd, statusCmd,
	showCmd, keepCmd, dropCmd, pruneCmd, verifyCmd,
	initCmd, uninstallCmd, doctorCmd, configCmd, helpCmd, completionCmd, completeCmd, versionCmd,
}

var cliHookCommands = []command{postCommitCmd, prePushCmd, postCheckoutCmd}
