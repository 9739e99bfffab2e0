package main

var cliCommands = []command{
	saveCmd, listCmd, diffCmd, restoreCmd, undoCmd,
	showCmd, keepCmd, dropCmd, pruneCmd, verifyCmd,
	configCmd, helpCmd, completionCmd, completeCmd, versionCmd,
}

var cliHookCommands = []command{}
