package rehearsal

import (
	_ "embed"
	"encoding/base64"
	"net/http"
	"path/filepath"
	"strings"
	"time"

	"leopold/internal/disk"
)

//go:embed codex.toml
var codexSettings string

// SetUpHome points the Codex in a scratch home at this server. Unlike Claude Code, it can be told so only in a file.
func (s *Server) SetUpHome(home string) error {
	settings := strings.ReplaceAll(codexSettings, "{server}", s.URL)
	return disk.Replace(filepath.Join(codexDir(home), "config.toml"), []byte(settings), 0o644)
}

// SubscribeCodex gives the Codex in a scratch home a made-up ChatGPT login, which only a Server takes.
func SubscribeCodex(home string) error {
	claims := Fields{"https://api.openai.com/auth": Fields{"chatgpt_plan_type": "plus"}}
	token := "e30." + base64.RawURLEncoding.EncodeToString([]byte(encode(claims))) + ".rehearsal"

	tokens := Fields{"id_token": token, "access_token": "rehearsal", "refresh_token": "", "account_id": "rehearsal"}
	login := Fields{
		"tokens": tokens,
		// Codex would go to the real service to renew an older login.
		"last_refresh": time.Now(),
	}
	return disk.Replace(filepath.Join(codexDir(home), "auth.json"), []byte(encode(login)), 0o600)
}

// describeAccount answers the question with which Codex makes sure of a ChatGPT login.
func describeAccount(w http.ResponseWriter, r *http.Request) {
	account := Fields{
		"id":                       "rehearsal",
		"workspace_backend_origin": "https://" + r.Host,
		"account_routing_override": "NO_CONSTRAINT",
	}
	writeJSON(w, http.StatusOK, Fields{"accounts": []Fields{account}})
}

func codexDir(home string) string { return filepath.Join(home, ".codex") }
