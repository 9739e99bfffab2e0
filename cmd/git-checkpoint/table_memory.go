package main

var memoryCommands = []command{noteCmd, taskCmd, pinCmd, unpinCmd}

var memoryContextCommands = []command{
	contextShowCmd, contextEditCmd, contextSummarizeCmd, contextWriteCmd,
	setIntentCmd, setFocusCmd, addDecisionCmd, addConstraintCmd, addQuestionCmd, addSessionCmd,
	addTodoCmd, startTodoCmd, doneTodoCmd, reopenTodoCmd,
	contextConfirmCmd, contextRemoveCmd, contextSettleCmd,
}
