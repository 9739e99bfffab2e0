package main

var cliCommands = []command{configCmd, helpCmd, completionCmd, completeCmd, versionCmd}

var cliHookCommands = []command{}
