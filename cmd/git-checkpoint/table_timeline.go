package main

var timelineCommands = []command{}
