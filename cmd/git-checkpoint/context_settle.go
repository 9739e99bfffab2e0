package main

import (
	"context"

	"github.com/git-checkpoint/git-checkpoint/context/text"
)

var contextSettleCmd = command{
	name:    "settle",
	summary: "Drop the values that lost to a change made elsewhere",
	about: `When two machines change the same thing, the later change wins and the other
stays visible as superseded. This accepts every winner, and prints what it
drops. To have a superseded value instead, set it again.`,
	examples: []string{"git checkpoint context settle"},
	bind: noFlags(func(ctx context.Context, e *env, _ []string) error {
		w, err := e.begin(ctx, "Recording")
		if err != nil {
			return err
		}
		dropped, err := w.SettleContext(ctx)
		if err != nil {
			return err
		}
		return e.report(dropped, func() {
			for _, lost := range dropped {
				e.printf("%s: %s\n", text.Line(lost.Of+" "+lost.ID), hanging(lost.Text, 2))
			}
			if len(dropped) == 0 {
				e.notef("Nothing to settle")
			} else {
				e.notef("Dropped %s", plural(len(dropped), "superseded value"))
			}
		})
	}),
}
