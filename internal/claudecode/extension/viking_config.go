package extension

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

const (
	loopback            = "127.0.0.1"
	vikingPort          = 1933
	vikingProgram       = "openviking-server"
	defaultProvider     = "https://api.openai.com/v1"
	providerKeyVariable = "LEOPOLD_OVMEM_KEY"
	// noKey stands in for a key with providers that want none, since OpenViking always does.
	noKey = "no-key-needed"
)

// viking is OpenViking on this machine: its files, its server and its API.
type viking struct {
	tool                        uvTool
	dir, serverFile, clientFile string
}

func newViking(h host) viking {
	return viking{
		tool:       h.uvTool("openviking"),
		dir:        filepath.Join(h.home, ".openviking"),
		serverFile: h.path("OPENVIKING_CONFIG_FILE", ".openviking", "ov.conf"),
		clientFile: h.path("OPENVIKING_CLI_CONFIG_FILE", ".openviking", "ovcli.conf"),
	}
}

func (v viking) dataDir() string { return filepath.Join(v.dir, "data") }

// own returns the path of one of Leopold's files beside OpenViking's.
func (v viking) own(name string) string { return filepath.Join(v.dir, "leopold", name) }

// serverConfig is the part of ov.conf that Leopold writes or reads.
type serverConfig struct {
	Server struct {
		Host     string   `json:"host"`
		Port     int      `json:"port"`
		AuthMode string   `json:"auth_mode"`
		Key      string   `json:"root_api_key"`
		Origins  []string `json:"cors_origins"`
	} `json:"server"`
	Storage struct {
		Workspace string `json:"workspace"`
	} `json:"storage"`
	Embedding struct {
		Dense model `json:"dense"`
	} `json:"embedding"`
	Language model `json:"vlm"`
}

type model struct {
	Provider  string `json:"provider"`
	URL       string `json:"api_base"`
	Key       string `json:"api_key"`
	Name      string `json:"model"`
	Dimension int    `json:"dimension,omitempty"`
}

// clientConfig is ovcli.conf, which the plugin and the `ov` command read.
type clientConfig struct {
	URL     string `json:"url"`
	Key     string `json:"api_key"`
	Account string `json:"account"`
	User    string `json:"user"`
}

func (v viking) read() (server serverConfig, client clientConfig, err error) {
	err = errors.Join(readJSON(v.serverFile, &server), readJSON(v.clientFile, &client))
	return server, client, err
}

func (v viking) secrets() []string {
	server, client, _ := v.read() // Whatever could be read is worth hiding.
	return []string{server.Server.Key, server.Embedding.Dense.Key, server.Language.Key, client.Key}
}

// api finds the local server and the key to it, as the plugin does.
func (v viking) api() (vikingAPI, error) {
	server, client, err := v.read()
	if err != nil {
		return vikingAPI{}, err
	}

	port := strconv.Itoa(cmp.Or(server.Server.Port, vikingPort))
	target, err := url.Parse(client.URL)
	if client.URL != "" && (err != nil || !isLoopback(target) || target.Port() != port) {
		return vikingAPI{}, fmt.Errorf("the url in %s is not the local server's, http://%s:%s; "+
			"correct it or move the file aside", v.clientFile, loopback, port)
	}

	client.Key = cmp.Or(client.Key, server.Server.Key)
	return vikingAPI{address: net.JoinHostPort(loopback, port), client: client}, nil
}

func isLoopback(u *url.URL) bool {
	address, err := netip.ParseAddr(u.Hostname())
	return u.Hostname() == "localhost" || err == nil && address.IsLoopback()
}

func (v viking) configure(setup vikingSetup) error {
	server, client, err := setup.files(v.dataDir())
	if err != nil {
		return err
	}
	if err := os.MkdirAll(v.dataDir(), 0o700); err != nil {
		return fmt.Errorf("make the directory for the memories: %w", err)
	}

	if err := writePrivate(v.serverFile, server); err != nil {
		return err
	}
	return writePrivate(v.clientFile, client)
}

// vikingSetup is what a new configuration is made from. The defaults are those of OpenViking's own wizard.
type vikingSetup struct{ url, key, model, embedding, dimension, port *Option }

func newVikingSetup() vikingSetup {
	s := vikingSetup{
		url:       option("ovmem", "provider-url", defaultProvider, "base URL of an OpenAI-compatible provider"),
		key:       option("ovmem", "key", "", "the provider's API key"),
		model:     option("ovmem", "model", "gpt-5.4", "model that writes the memories"),
		embedding: option("ovmem", "embedding-model", "text-embedding-3-small", "model that indexes them"),
		dimension: option("ovmem", "embedding-dimension", "1536", "length of that model's vectors"),
		port:      option("ovmem", "port", strconv.Itoa(vikingPort), "port on "+loopback+" for the server"),
	}
	s.key.Secret = true
	return s
}

func (s vikingSetup) provider() []*Option {
	return []*Option{s.url, s.key, s.model, s.embedding, s.dimension}
}

// files checks the options, and returns the contents of the two configuration files.
func (s vikingSetup) files(dataDir string) (server serverConfig, client clientConfig, err error) {
	provider, err := url.Parse(s.url.Value)
	if err != nil || !isPlainWebURL(provider) {
		return server, client, fmt.Errorf("--%s must be an http or https URL with no password in it", s.url.Name)
	}
	port, portErr := number(s.port)
	dimension, dimensionErr := number(s.dimension)
	if err := errors.Join(portErr, dimensionErr); err != nil {
		return server, client, err
	}
	if s.key.Value == "" && !isLoopback(provider) {
		reason := fmt.Sprintf("OpenViking needs a model provider: put your key for %s in %s, or name another with --%s",
			provider.Host, s.key.Variable, s.url.Name)
		return server, client, &UnansweredError{Options: s.provider(), reason: reason}
	}

	server.Language = model{
		Provider: "openai",
		URL:      strings.TrimRight(s.url.Value, "/"),
		Key:      cmp.Or(s.key.Value, noKey),
		Name:     s.model.Value,
	}
	server.Embedding.Dense = server.Language
	server.Embedding.Dense.Name = s.embedding.Value
	server.Embedding.Dense.Dimension = dimension
	server.Storage.Workspace = dataDir

	server.Server.Host = loopback
	server.Server.Port = port
	// By default the server has no key and answers any origin, so any local user or web page could read the memories.
	server.Server.AuthMode = "trusted"
	server.Server.Key = rand.Text()
	server.Server.Origins = []string{}

	client = clientConfig{
		URL:     fmt.Sprintf("http://%s:%d", loopback, port),
		Key:     server.Server.Key,
		Account: "default",
		User:    "default",
	}
	return server, client, nil
}

func isPlainWebURL(u *url.URL) bool {
	return (u.Scheme == "https" || u.Scheme == "http") && u.Host != "" && u.User == nil
}

func number(o *Option) (int, error) {
	n, err := strconv.ParseUint(o.Value, 10, 16)
	if err != nil || n == 0 {
		return 0, fmt.Errorf("--%s must be a number from 1 to 65535, not %q", o.Name, o.Value)
	}
	return int(n), nil
}
