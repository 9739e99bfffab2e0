package main

var detectCommands = []command{explainCmd()}

var detectContextCommands = []command{contextRefreshCmd, contextExplainCmd}
