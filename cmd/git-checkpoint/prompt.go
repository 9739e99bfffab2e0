package main

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"

	"golang.org/x/term"

	"github.com/git-checkpoint/git-checkpoint/context/text"
)

var (
	errNoTerminal = errors.New("cannot ask without a terminal")
	errNoAnswer   = errors.New("no answer was given")
)

// interactive reports whether a person is there to answer questions.
func (e *env) interactive() bool { return !e.json && isTerminal(e.stdin) && isTerminal(e.stderr) }

// ask returns a line of text, or fallback for an empty one.
func (e *env) ask(ctx context.Context, question, fallback string) (string, error) {
	if fallback != "" {
		question += " [" + fallback + "]"
	}
	answer, err := e.readAnswer(ctx, question+": ", e.readLine)
	return cmp.Or(answer, fallback), err
}

// confirm asks a question of yes or no.
func (e *env) confirm(ctx context.Context, question string, fallback bool) (bool, error) {
	keys := " [y/N] "
	if fallback {
		keys = " [Y/n] "
	}
	for {
		answer, err := e.readAnswer(ctx, question+keys, e.readLine)
		if err != nil {
			return false, err
		}
		switch strings.ToLower(answer) {
		case "":
			return fallback, nil
		case "y", "yes":
			return true, nil
		case "n", "no":
			return false, nil
		}
		e.say(plain, "", fmt.Sprintf("'%s' is neither y nor n", text.Line(answer)))
	}
}

// choose returns the index of the option that the user picks. Enter picks the first.
func (e *env) choose(ctx context.Context, question string, options []string) (int, error) {
	if !e.interactive() {
		return 0, errNoTerminal
	}
	e.endProgress()
	e.say(plain, "", question)
	for i, option := range options {
		e.say(cyan, fmt.Sprintf("%4d  ", i+1), option)
	}
	for {
		answer, err := e.ask(ctx, fmt.Sprintf("Choose 1-%d, or q to stop", len(options)), "1")
		if err != nil {
			return 0, err
		}
		if answer == "q" {
			return 0, errNoAnswer
		}
		if n, err := strconv.Atoi(answer); err == nil && n >= 1 && n <= len(options) {
			return n - 1, nil
		}
		e.say(plain, "", fmt.Sprintf("'%s' is not one of the numbers", text.Line(answer)))
	}
}

// askSecret is ask without the echo.
func (e *env) askSecret(ctx context.Context, question string) (string, error) {
	f, ok := e.stdin.(*os.File)
	if !ok {
		return "", errNoTerminal
	}
	if state, err := term.GetState(int(f.Fd())); err == nil {
		defer func() { _ = term.Restore(int(f.Fd()), state) }() // an interrupt leaves the echo off
	}
	return e.readAnswer(ctx, question+": ", func() (string, error) {
		secret, err := term.ReadPassword(int(f.Fd()))
		fmt.Fprintln(e.stderr)
		return string(secret), err
	})
}

func (e *env) readLine() (string, error) {
	if e.answers == nil {
		e.answers = bufio.NewReader(e.stdin)
	}
	line, err := e.answers.ReadString('\n')
	return strings.TrimSpace(line), err
}

func (e *env) readAnswer(ctx context.Context, prompt string, read func() (string, error)) (string, error) {
	if !e.interactive() {
		return "", errNoTerminal
	}
	e.endProgress()
	fmt.Fprint(e.stderr, text.Printable(prompt))
	answers := make(chan string, 1)
	go func() {
		defer close(answers)
		if answer, err := read(); err == nil {
			answers <- answer
		}
	}()
	select {
	case answer, ok := <-answers:
		if ok {
			return answer, nil
		}
	case <-ctx.Done():
	}
	fmt.Fprintln(e.stderr)
	return "", errNoAnswer
}
