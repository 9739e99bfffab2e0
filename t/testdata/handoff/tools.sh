# The words that the pieces of work beside this file are written in.
ck() { git-checkpoint "$@"; }
commit() { git add -A && git commit -qm "$1"; }

# put <file> <line>...
put() {
	file=$1
	shift
	mkdir -p "$(dirname "$file")"
	printf '%s\n' "$@" >"$file"
}

# bulk <prefix> <extension> <count> makes files that only take up room.
bulk() {
	mkdir -p "$(dirname "$1")"
	for i in $(seq "$3"); do : >"$1$i.$2"; done
}

# todo todo|doing|done <text>
todo() {
	id=$(ck context add-todo "$2")
	case $1 in
	doing) ck context start-todo "$id" ;;
	done) ck context done-todo "$id" ;;
	esac
}

# replay <recording> <sed script> <command>... runs a stand-in for the command,
# which prints what the real tool printed, with other names in it.
replay() {
	mkdir -p "$HOME/bin"
	sed "$2" "$RECORDINGS/$1.txt" >"$HOME/output"
	case $1 in *-pass) status=0 ;; *) status=1 ;; esac
	printf '#!/bin/sh\ncat "$HOME/output"\nexit %s\n' $status >"$HOME/bin/$3"
	chmod +x "$HOME/bin/$3"
	shift 2
	PATH=$HOME/bin:$PATH git-checkpoint run -- "$@" || test $status = 1
}

# talk <prompt> <reply> is one turn of Claude Code.
talk() {
	[ -n "$turn" ] || ck init --yes
	turn=$((${turn:-0} + 1))
	printf '{"type":"user","uuid":"u%s","sessionId":"s","message":{"role":"user","content":"%s"}}\n' $turn "$1" >>"$HOME/s.jsonl"
	printf '{"type":"assistant","uuid":"a%s","sessionId":"s","message":{"role":"assistant","content":[{"type":"text","text":"%s"}]}}\n' $turn "$2" >>"$HOME/s.jsonl"
	printf '{"hook_event_name":"Stop","session_id":"s","cwd":"%s","transcript_path":"%s"}' "$PWD" "$HOME/s.jsonl" | ck hook claude
}
