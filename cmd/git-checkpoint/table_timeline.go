package main

var timelineCommands = []command{browseCmd, revertCmd, bisectCmd, blameCmd, branchCmd, exportCmd, importCmd, purgeCmd}
