package llm

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"strings"

	"github.com/git-checkpoint/git-checkpoint/refs/advice"
)

const (
	geminiEndpoint = "https://generativelanguage.googleapis.com/v1beta"
	geminiModel    = "gemini-flash-latest"
)

type geminiPart struct {
	Text    string `json:"text"`
	Thought bool   `json:"thought,omitempty"`
}

type geminiContent struct {
	Role  string       `json:"role,omitempty"`
	Parts []geminiPart `json:"parts"`
}

type geminiRequest struct {
	SystemInstruction geminiContent   `json:"systemInstruction"`
	Contents          []geminiContent `json:"contents"`
	GenerationConfig  struct {
		MIMEType string          `json:"responseMimeType"`
		Schema   json.RawMessage `json:"responseJsonSchema"`
	} `json:"generationConfig"`
}

type geminiReply struct {
	Candidates []struct {
		Content      geminiContent `json:"content"`
		FinishReason string        `json:"finishReason"`
	} `json:"candidates"`
	PromptFeedback struct {
		BlockReason string `json:"blockReason"`
	} `json:"promptFeedback"`
}

func (c *Client) askGemini(ctx context.Context, q Question) (string, error) {
	header := http.Header{}
	if c.key != "" {
		header.Set("X-Goog-Api-Key", c.key)
	} else if c.url.Scheme == "https" {
		return "", advice.With(errors.New("there is no API key"), "set GEMINI_API_KEY")
	}
	request := geminiRequest{
		SystemInstruction: geminiContent{Parts: []geminiPart{{Text: q.Instructions}}},
		Contents:          []geminiContent{{Role: "user", Parts: []geminiPart{{Text: q.Input}}}},
	}
	request.GenerationConfig.MIMEType, request.GenerationConfig.Schema = "application/json", q.Schema
	reply, err := post[geminiReply](ctx, c, header, request)
	switch {
	case err != nil:
		return "", err
	case reply.PromptFeedback.BlockReason != "":
		return "", stopped(reply.PromptFeedback.BlockReason)
	case len(reply.Candidates) == 0:
		return "", nil
	case reply.Candidates[0].FinishReason != "STOP":
		return "", stopped(reply.Candidates[0].FinishReason)
	}
	var answer strings.Builder
	for _, part := range reply.Candidates[0].Content.Parts {
		if !part.Thought {
			answer.WriteString(part.Text)
		}
	}
	return answer.String(), nil
}
