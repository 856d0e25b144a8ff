package extension_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"math"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"leopold/internal/claudecode/extension"
)

const (
	// providerKey would be spoilt if OpenViking expanded it.
	providerKey = "open$HOME-sesame"
	dimension   = 256
)

// remember ROOT SUMMARY is what a run does at its end.
func remember(args []string) error { return extension.Remember(context.Background(), args[0], args[1]) }

// callViking PATH [JSON] prints the server's answer, and connects as the memory plugin does.
func callViking(args []string) error {
	var client struct {
		URL, Account, User string
		Key                string `json:"api_key"`
	}
	client.URL = "http://127.0.0.1:" + os.Getenv("LEOPOLD_OVMEM_PORT")
	_ = decodeFile(filepath.Join(os.Getenv("HOME"), ".openviking", "ovcli.conf"), &client) // Without it the call has no key.
	method, body := http.MethodGet, ""
	if len(args) > 1 {
		method, body = http.MethodPost, args[1]
	}
	request, err := http.NewRequestWithContext(context.Background(), method, client.URL+args[0], strings.NewReader(body))
	if err != nil {
		return err
	}
	request.Header = http.Header{
		"Content-Type": {"application/json"}, "Authorization": {"Bearer " + client.Key},
		"X-Openviking-Account": {client.Account}, "X-Openviking-User": {client.User},
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if _, err = io.Copy(os.Stdout, response.Body); response.StatusCode != http.StatusOK {
		return errors.New(response.Status)
	}
	return err
}

func decodeFile(path string, value any) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	return json.Unmarshal([]byte(os.ExpandEnv(string(data))), value)
}

// standInViking is `openviking-server [doctor] ... --config FILE`. It keeps each memory as a file in the workspace.
func standInViking(args []string) error {
	var config struct {
		Server struct {
			Port int
			Key  string `json:"root_api_key"`
		}
		Storage struct{ Workspace string }
		VLM     struct {
			Key string `json:"api_key"`
		}
	}
	if err := decodeFile(args[len(args)-1], &config); err != nil {
		return err
	}
	if os.Getenv("LEOPOLD_OVMEM_KEY") != "" {
		return errors.New("the key is in the environment")
	}
	if config.VLM.Key != providerKey {
		return errors.New("the provider rejected " + config.VLM.Key)
	}
	if args[0] == "doctor" {
		return nil
	}
	return http.ListenAndServe(fmt.Sprintf("%s:%d", args[1], config.Server.Port), http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var memory struct{ URI, Content string }
		switch {
		case r.URL.Path == "/health":
			fmt.Fprint(w, `{"healthy": true}`)
		case r.Header.Get("X-API-Key") != config.Server.Key:
			w.WriteHeader(http.StatusUnauthorized)
		case r.URL.Path == "/api/v1/content/write":
			err := json.NewDecoder(r.Body).Decode(&memory)
			if err != nil || os.WriteFile(filepath.Join(config.Storage.Workspace, path.Base(memory.URI)), []byte(memory.Content), 0o600) != nil {
				w.WriteHeader(http.StatusBadRequest)
			}
		}
	}))
}

// standInProvider has OpenAI's embeddings API, with vectors that are close when texts share words.
func standInProvider() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("POST /v1/embeddings", func(w http.ResponseWriter, r *http.Request) {
		var request struct{ Input string }
		if r.Header.Get("Authorization") != "Bearer "+providerKey {
			http.Error(w, `{"error": {"message": "Incorrect API key"}}`, http.StatusUnauthorized)
		} else if err := json.NewDecoder(r.Body).Decode(&request); err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
		} else {
			vector, _ := json.Marshal(embed(request.Input)) // The numbers are finite.
			w.Header().Set("Content-Type", "application/json")
			fmt.Fprintf(w, `{"data": [{"index": 0, "embedding": %s}], "usage": {"prompt_tokens": 1, "total_tokens": 1}}`, vector)
		}
	})
	return mux
}

func embed(text string) []float64 {
	used := map[uint32]bool{0: true}
	for _, word := range regexp.MustCompile(`\w+`).FindAllString(strings.ToLower(text), -1) {
		used[crc32.ChecksumIEEE([]byte(word))%dimension] = true
	}
	vector := make([]float64, dimension)
	for i := range used {
		vector[i] = 1 / math.Sqrt(float64(len(used)))
	}
	return vector
}
