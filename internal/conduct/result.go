package conduct

import "leopold/internal/journal"

// A result says how a step of an item's life ended, and so what comes next. The zero value goes on to the next step.
type result struct {
	kind resultKind
	// message is what the worker must hear, if it is sent back.
	message string
	// why says for the person what is wrong, and output is what a tool or a model wrote that bears it out.
	why    string
	output string

	// outgrown says of a failure that the worker ran out of room while getting somewhere.
	outgrown bool
	// final says of a failure that another attempt could only end the same way.
	final bool
	// signals are what a failed attempt reported, for the plan's routes.
	signals map[string]string

	// parked is why a waiting item will not go on in this launch, if it will not.
	parked *journal.StopError
	// err is why the run halts.
	err error
}

type resultKind int

const (
	// proceeds goes on to the next step.
	proceeds resultKind = iota
	// repeats checks the same work again, as the files around it have changed.
	repeats
	// reworks sends the same worker back to the item.
	reworks
	// fails ends the attempt, and not the item.
	fails
	// waits ends the item's life for now. It holds up only its dependents.
	waits
	// ends is an item that needs nothing more: it is ticked, or its failure has taken a route.
	ends
	// halts ends the run.
	halts
)

func proceed() result { return result{} }

func repeat() result { return result{kind: repeats} }

func rework(message string) result { return result{kind: reworks, message: message} }

func fail(why string) result { return result{kind: fails, why: why} }

func wait() result { return result{kind: waits} }

func park(why *journal.StopError) result { return result{kind: waits, parked: why} }

// haltOn goes on to the next step if err is nil.
func haltOn(err error) result {
	if err == nil {
		return proceed()
	}
	return result{kind: halts, err: err}
}

// endUnless is the result of an item's last step.
func endUnless(err error) result {
	if err == nil {
		return result{kind: ends}
	}
	return haltOn(err)
}

func (r result) ok() bool { return r.kind == proceeds }

func (r result) cause() journal.Cause { return journal.Cause{Why: r.why, Output: r.output} }

func (r result) showing(output string) result {
	r.output = output
	return r
}

func (r result) withSignals(signals map[string]string) result {
	r.signals = signals
	return r
}
