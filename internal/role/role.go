// Package role holds what Leopold says to a model and what it accepts back: a prompt and a typed reply for each role.
//
// A role's system prompt depends only on the brief, so it is the same for every item and the API can cache it.
package role

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"

	"github.com/google/jsonschema-go/jsonschema"

	"leopold/internal/agent"
	"leopold/internal/brief"
)

// A Name names a role.
type Name string

// The roles.
const (
	Worker       Name = "worker"
	Conductor    Name = "conductor"
	Reviewer     Name = "reviewer"
	Auditor      Name = "auditor"
	Investigator Name = "investigator"
	Skeptic      Name = "skeptic"
	Router       Name = "router"
	Miner        Name = "miner"
	Planner      Name = "planner"
)

// Instructions returns the role's system prompt.
func (n Name) Instructions(b *brief.Brief) string {
	return "Leopold role: " + string(n) + "\n\n" + render(string(n), b)
}

// A Seat is a role with its powers. A session can be opened for it before its question is known.
type Seat struct {
	Role   Name
	Access agent.Access
	Effort agent.Effort
	// Calls is how many model calls it has to reach a reply.
	Calls int
}

// A Reply is what a role other than the worker answers with.
type Reply interface {
	// check rejects a reply that fits the schema but cannot be acted on.
	check() error
}

// A Question is the one message of a session that ends in a reply of type R.
type Question[R Reply] struct {
	Seat
	Message string
}

// Read returns the reply in a turn's structured output.
func (Question[R]) Read(output json.RawMessage) (R, error) {
	var reply R
	if len(output) == 0 {
		return reply, errors.New("it gave no structured reply")
	}
	if err := json.Unmarshal(output, &reply); err != nil {
		return reply, fmt.Errorf("its reply does not fit the schema: %w", err)
	}
	return reply, reply.check()
}

// Schema returns the JSON Schema of R.
func Schema[R Reply]() json.RawMessage {
	schema, err := jsonschema.For[R](&jsonschema.ForOptions{TypeSchemas: map[reflect.Type]*jsonschema.Schema{
		reflect.TypeFor[Ruling]():       oneOf(Answer, Finish, Escalate),
		reflect.TypeFor[Class]():        oneOf(Reversible, Irreversible),
		reflect.TypeFor[Severity]():     oneOf(Blocking, Note),
		reflect.TypeFor[agent.Effort](): oneOf(efforts...),
	}})
	if err != nil {
		panic(err) // The reply types are fixed, and a test infers each one.
	}
	encoded, _ := json.Marshal(schema) // An inferred schema always encodes.
	return encoded
}

func oneOf[T ~string](values ...T) *jsonschema.Schema {
	schema := &jsonschema.Schema{Type: "string"}
	for _, value := range values {
		schema.Enum = append(schema.Enum, string(value))
	}
	return schema
}

// AskAgain follows a turn that gave no usable reply.
func AskAgain(problem error) string { return render("ask-again", problem.Error()) }

// CarryOn follows a turn that was cut short through no fault of the model's.
func CarryOn() string { return render("carry-on", "") }
