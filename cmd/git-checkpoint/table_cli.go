package main

var cliCommands = []command{helpCmd, versionCmd}

var cliHookCommands = []command{}
