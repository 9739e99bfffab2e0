package main

var watchCommands = []command{}

var watchHookCommands = []command{}
