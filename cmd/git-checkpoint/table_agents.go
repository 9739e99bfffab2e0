package main

var agentsCommands = []command{agentCmd}

var agentsHookCommands = agentHookCommands()
