package main

var syncCommands = []command{resumeCmd, connectCmd, disconnectCmd, pushCmd, pullCmd, syncCmd}
