package agent

import (
	"encoding/json"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/git-checkpoint/git-checkpoint/hooks/agent/internal/settings"
	"github.com/git-checkpoint/git-checkpoint/refs/disk"
)

// serverFile describes the file, JSON or TOML, that lists an agent's MCP servers.
type serverFile struct {
	place
	comments bool // the agent reads JSON with comments
	editor   bool // it is started from a desktop, with little on its PATH
}

type server struct {
	Command string   `json:"command" toml:"command"`
	Args    []string `json:"args" toml:"args"`
}

const (
	serverName  = "checkpoint"
	serverTable = "mcp_servers." + serverName
)

var (
	serverPath     = settings.Path{"mcpServers", serverName}
	errServerTaken = errors.New("it has another MCP server named '" + serverName + "'")
)

func (s *server) ours() bool {
	if s == nil {
		return false
	}
	program := strings.TrimSuffix(path.Base(strings.ReplaceAll(s.Command, `\`, "/")), ".exe")
	return program == "git" && slices.Equal(s.Args, []string{"checkpoint", "mcp"}) ||
		program == "git-checkpoint" && slices.Equal(s.Args, []string{"mcp"})
}

func (serverFile) name() string   { return "mcp" }
func (f serverFile) where() place { return f.place }
func (f serverFile) isTOML() bool { return path.Ext(f.user) == ".toml" }

// find returns the server that has our name, and for JSON the document.
func (f serverFile) find(text string) (*server, *settings.JSON, error) {
	if f.isTOML() {
		config, err := settings.ParseTOML[struct {
			Servers struct {
				Ours *server `toml:"checkpoint"`
			} `toml:"mcp_servers"`
		}](text)
		return config.Servers.Ours, nil, err
	}
	doc, err := settings.ParseJSON(text, f.comments)
	if err != nil || doc.Get(serverPath) == nil {
		return nil, doc, err
	}
	var s server
	if json.Unmarshal(doc.Get(serverPath), &s) != nil {
		return &server{}, doc, nil
	}
	return &s, doc, nil
}

func (f serverFile) has(text string) (bool, error) {
	s, _, err := f.find(text)
	return s.ours(), err
}

func (f serverFile) add(text string, how launch, made *made) (string, error) {
	old, doc, err := f.find(text)
	switch {
	case err != nil:
		return "", err
	case old != nil && !old.ours():
		return "", errServerTaken
	case old != nil && (f.isTOML() || !strings.ContainsAny(old.Command, `/\`) || disk.Exists(old.Command)):
		return text, nil
	case f.isTOML():
		return f.checked(settings.AppendTable(text, "["+serverTable+"]", `command = "git"`, `args = ["checkpoint", "mcp"]`), true)
	}
	want := server{"git", []string{"checkpoint", "mcp"}}
	if f.editor && how.program != "" {
		want = server{how.program, []string{"mcp"}}
	}
	if old != nil {
		return moveServer(doc, want)
	}
	value, err := marshal(want)
	if err != nil {
		return "", err
	}
	made.note(doc, serverPath[:1])
	err = doc.Set(serverPath, value)
	return doc.String(), err
}

// moveServer points our entry at a program that has moved. What the user has
// added to the entry stays.
func moveServer(doc *settings.JSON, to server) (string, error) {
	command, err := marshal(to.Command)
	if err == nil {
		err = doc.Set(serverPath.Child("command"), command)
	}
	if args, _ := marshal(to.Args); err == nil && string(args) != string(doc.Get(serverPath.Child("args"))) {
		err = doc.Set(serverPath.Child("args"), args)
	}
	return doc.String(), err
}

func (f serverFile) remove(text string, made made) (string, error) {
	old, doc, err := f.find(text)
	switch {
	case !old.ours():
		return text, err
	case f.isTOML():
		return f.checked(settings.DeleteTable(text, serverTable), false)
	}
	doc.Delete(serverPath)
	made.prune(doc, serverPath[:1])
	return doc.String(), nil
}

// checked passes on TOML that was edited as text, if it says what it should.
func (f serverFile) checked(text string, want bool) (string, error) {
	if has, err := f.has(text); err != nil || has != want {
		return "", errors.New("its MCP servers are not written as [mcp_servers.<name>] tables")
	}
	return text, nil
}
