package main

var handoffCommands = []command{}
