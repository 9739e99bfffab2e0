package main

var watchCommands = []command{startCmd, stopCmd, serviceCmd, mcpCmd, a2aCmd}

var watchHookCommands = []command{hookSyncCmd}
