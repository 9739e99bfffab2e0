package transcript

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// The tools whose results are awaited.
const (
	shellTool    = "shell"
	planTool     = "plan"
	taskTool     = "task"
	questionTool = "question"
)

// tool reads a tool call. Agents name the same few tools differently, and
// borrow each other's names, so all of them share this one reading.
func (l *Log) tool(id, name string, input gjson.Result) {
	l.acted()
	switch strings.ToLower(strings.ReplaceAll(name, "_", "")) {
	case "bash", "powershell", "shell", "shellcommand", "execcommand", "runshellcommand", "runterminalcmd", "runcommand":
		l.Command(id, commandLine(first(input, "command", "cmd", "CommandLine")))
		if input.Get("run_in_background").Bool() || input.Get("is_background").Bool() {
			l.resolve(id, shellTool)
		}
	case "edit", "multiedit", "write", "notebookedit", "strreplace", "searchreplace", "editfile", "delete",
		"writefile", "replace", "writetofile", "replacefilecontent", "multireplacefilecontent":
		l.edit(unquote(first(input, "file_path", "path", "notebook_path", "target_file", "TargetFile").Str))
	case "applypatch":
		l.patch(cmp.Or(input.Str, first(input, "input", "patch").Str))
	case "task", "agent", "spawnagent":
		l.outdate() // a subagent's edits are in a transcript of its own
	case "todowrite", "writetodos", "updateplan":
		l.todos(first(input, "todos", "plan"), input.Get("merge").Bool())
	case "taskcreate":
		l.await(Call{ID: id, Tool: taskTool, Text: clip(input.Get("subject").Str)})
	case "taskupdate":
		l.todo(input.Get("taskId").String(), input.Get("subject").Str, input.Get("status").Str)
	case "exitplanmode":
		l.await(Call{ID: id, Tool: planTool, Text: clip(input.Get("plan").Str)})
	case "createplan":
		l.plan(input.Get("plan").Str)
	case "askuserquestion":
		l.await(Call{ID: id, Tool: questionTool})
	}
}

// patch notes the files in an apply_patch envelope.
func (l *Log) patch(patch string) {
	for line := range strings.Lines(patch) {
		for _, verb := range []string{"*** Add File:", "*** Update File:", "*** Delete File:", "*** Move to:"} {
			if path, ok := strings.CutPrefix(line, verb); ok {
				l.edit(path)
			}
		}
	}
}

func (l *Log) todos(list gjson.Result, merge bool) {
	if !list.IsArray() {
		return
	}
	if !merge {
		l.d.Todos = nil
	}
	for _, item := range list.ForEach {
		l.todo(item.Get("id").String(), first(item, "content", "step", "description").Str, item.Get("status").Str)
	}
}

// todo adds an item, or changes the one with this id.
func (l *Log) todo(id, words, status string) {
	d := l.d
	id, words = label(id), clip(words)
	i := slices.IndexFunc(d.Todos, func(t Todo) bool { return id != "" && t.ID == id })
	if i < 0 {
		if words == "" {
			return
		}
		d.Todos = push(d.Todos, Todo{ID: id, State: Pending}, maxTodos)
		i = len(d.Todos) - 1
	}
	d.Todos[i].Text = cmp.Or(words, d.Todos[i].Text)
	switch status {
	case Pending, InProgress, Completed:
		d.Todos[i].State = strings.Clone(status)
	case "deleted", "cancelled":
		d.Todos = slices.Delete(d.Todos, i, i+1)
	}
}

// commandLine reads a command that is a string, or a program and its arguments.
func commandLine(command gjson.Result) string {
	if !command.IsArray() {
		return unquote(command.Str)
	}
	var words []string
	for _, word := range command.ForEach {
		words = append(words, word.Str)
	}
	if len(words) == 3 && slices.Contains([]string{"-c", "-lc", "-Command"}, words[1]) {
		return words[2]
	}
	return strings.Join(words, " ")
}

// unquote undoes a second JSON encoding.
func unquote(s string) string {
	if len(s) > 1 && s[0] == '"' && gjson.Valid(s) {
		return gjson.Parse(s).Str
	}
	return s
}

// first returns the first of the fields that r has.
func first(r gjson.Result, fields ...string) gjson.Result {
	for _, field := range fields {
		if value := r.Get(field); value.Exists() {
			return value
		}
	}
	return gjson.Result{}
}

// parts returns the texts of content that is a string, a block or blocks.
func parts(content gjson.Result) []string {
	switch {
	case content.IsObject():
		return []string{content.Get("text").Str}
	case !content.IsArray():
		return []string{content.Str}
	}
	var texts []string
	for _, block := range content.ForEach {
		if s := cmp.Or(block.Str, block.Get("text").Str); s != "" && !block.Get("thought").Bool() {
			texts = append(texts, s)
		}
	}
	return texts
}

func plain(content gjson.Result) string { return strings.Join(parts(content), "\n") }
