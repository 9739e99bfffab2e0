package llm

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/git-checkpoint/git-checkpoint/context/text"
)

const (
	maxReply = 1 << 20
	attempts = 3
	backoff  = 500 * time.Millisecond
	maxDelay = 20 * time.Second // a server that asks for more is given up on
)

// statusError is a reply other than 200.
type statusError struct {
	status    int
	message   string
	delay     time.Duration // how long the server asks us to wait
	exhausted bool          // a quota that waiting will not refill
	badKey    bool
}

func (e *statusError) Error() string {
	return fmt.Sprintf("status %d: %s", e.status, cmp.Or(e.message, http.StatusText(e.status)))
}

func (e *statusError) temporary() bool {
	switch e.status {
	case http.StatusRequestTimeout, http.StatusTooManyRequests, http.StatusInternalServerError,
		http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout:
		return !e.exhausted && e.delay <= maxDelay
	}
	return false
}

// post sends the request, again if its failure may pass, and decodes the reply.
func post[Reply, Request any](ctx context.Context, c *Client, header http.Header, request Request) (Reply, error) {
	var reply Reply
	body, err := json.Marshal(request)
	if err != nil {
		return reply, err
	}
	for attempt := 1; ; attempt++ {
		data, err := c.send(ctx, header, body)
		if err == nil {
			if json.Unmarshal(data, &reply) != nil {
				return reply, fmt.Errorf("the reply is not that of the %s API", c.provider)
			}
			return reply, nil
		}
		delay := backoff << (attempt - 1)
		again := errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, syscall.ECONNRESET)
		if refusal, ok := errors.AsType[*statusError](err); ok {
			again, delay = refusal.temporary(), max(delay, refusal.delay)
		}
		if !again || attempt == attempts || c.wait(ctx, delay) != nil {
			return reply, err
		}
	}
}

func (c *Client) send(ctx context.Context, header http.Header, body []byte) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.url.String(), bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header = header.Clone()
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", "git-checkpoint")
	// A redirect would take the text and the key to a server that the user did not choose.
	client := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := client.Do(request)
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return nil, cmp.Or(context.Cause(ctx), failure.Err) // without the URL, which may hold a key
	} else if err != nil {
		return nil, err
	}
	defer func() { _ = response.Body.Close() }()
	data, err := io.ReadAll(io.LimitReader(response.Body, maxReply+1))
	switch {
	case response.StatusCode != http.StatusOK:
		return nil, c.refusal(response, data)
	case len(data) > maxReply:
		return nil, errors.New("the reply is over 1 MiB")
	}
	return data, err
}

// errorDetail is the "error" of both APIs. Some servers send a bare string in its place.
type errorDetail struct {
	Message string `json:"message"`
	Type    string `json:"type"`
	Details []struct {
		Reason     string `json:"reason"`
		RetryDelay string `json:"retryDelay"`
		Violations []struct {
			QuotaID string `json:"quotaId"`
		} `json:"violations"`
	} `json:"details"`
}

func (c *Client) refusal(response *http.Response, data []byte) *statusError {
	var (
		reply struct {
			Error json.RawMessage `json:"error"`
		}
		detail errorDetail
	)
	// Gemini's OpenAI form puts the object in a list.
	_ = json.Unmarshal(bytes.Trim(data, "[] \r\n"), &reply)
	if json.Unmarshal(reply.Error, &detail.Message) != nil {
		_ = json.Unmarshal(reply.Error, &detail)
	}
	if c.key != "" {
		detail.Message = strings.ReplaceAll(detail.Message, c.key, "<key>")
	}
	e := &statusError{
		status:    response.StatusCode,
		message:   text.Shorten(text.Line(detail.Message), 200),
		exhausted: detail.Type == "insufficient_quota",
	}
	after := response.Header.Get("Retry-After")
	if seconds, err := strconv.ParseInt(after, 10, 32); err == nil {
		e.delay = time.Duration(seconds) * time.Second
	} else if when, err := http.ParseTime(after); err == nil {
		e.delay = time.Until(when)
	}
	for _, d := range detail.Details {
		delay, _ := time.ParseDuration(d.RetryDelay)
		e.delay = max(e.delay, delay)
		e.badKey = e.badKey || d.Reason == "API_KEY_INVALID"
		for _, violation := range d.Violations {
			e.exhausted = e.exhausted || strings.Contains(violation.QuotaID, "PerDay")
		}
	}
	return e
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(d):
		return nil
	}
}

// stopped describes an answer that the server cut short or withheld.
func stopped(reason string) error {
	return fmt.Errorf("the answer was stopped (%s)", text.Shorten(text.Line(reason), 100))
}
