package main

var detectCommands = []command{}

var detectContextCommands = []command{}
