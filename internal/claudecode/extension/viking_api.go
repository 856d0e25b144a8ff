package extension

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"time"

	"leopold/internal/text"
)

const (
	requestTimeout = 4 * time.Second
	replyLimit     = 64 << 10
)

// vikingAPI calls the local server.
type vikingAPI struct {
	address string
	client  clientConfig
}

// healthy reports whether an OpenViking server answers. It sends no key, since another program may have the port.
func (a vikingAPI) healthy(ctx context.Context) bool {
	reply, err := vikingAPI{address: a.address}.call(ctx, http.MethodGet, "/health", nil)
	var health struct{ Healthy bool }
	return err == nil && json.Unmarshal(reply, &health) == nil && health.Healthy
}

// checkKey returns an error unless the server accepts the key.
func (a vikingAPI) checkKey(ctx context.Context) error {
	_, err := a.call(ctx, http.MethodGet, "/api/v1/system/status", nil)
	return err
}

// write stores a memory, which the server then indexes in its own time.
func (a vikingAPI) write(ctx context.Context, uri, content string) error {
	body, err := json.Marshal(map[string]string{"uri": uri, "content": content, "mode": "create"})
	if err == nil {
		_, err = a.call(ctx, http.MethodPost, "/api/v1/content/write", body)
	}
	return err
}

func (a vikingAPI) call(ctx context.Context, method, path string, body []byte) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()

	request, err := http.NewRequestWithContext(ctx, method, "http://"+a.address+path, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Close = true
	for name, value := range map[string]string{
		"Content-Type": "application/json", "X-API-Key": a.client.Key,
		"X-OpenViking-Account": a.client.Account, "X-OpenViking-User": a.client.User,
	} {
		if value != "" {
			request.Header.Set(name, value)
		}
	}

	// A redirect would carry the key off this machine.
	client := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := client.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()

	reply, err := io.ReadAll(io.LimitReader(response.Body, replyLimit))
	if err == nil && response.StatusCode != http.StatusOK {
		said := text.Line(mask(string(reply), []string{a.client.Key}), 300)
		err = fmt.Errorf("OpenViking answered %s: %s", response.Status, said)
	}
	return reply, err
}
