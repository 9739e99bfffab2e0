package main

var detectCommands = []command{}

var detectContextCommands = []command{contextRefreshCmd, contextExplainCmd}
