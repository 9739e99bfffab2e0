package main

var syncCommands = []command{}
