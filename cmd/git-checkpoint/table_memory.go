package main

var memoryCommands = []command{}

var memoryContextCommands = []command{}
