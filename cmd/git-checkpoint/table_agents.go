package main

var agentsCommands = []command{}

var agentsHookCommands = []command{}
