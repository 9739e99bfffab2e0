package main

var handoffCommands = []command{handoffCmd, driftCmd, searchCmd, runCmd, graphCmd}
