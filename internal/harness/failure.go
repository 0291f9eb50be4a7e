package harness

import (
	"errors"
	"fmt"
	"time"
)

// A Failure is an error, classified by what would mend it.
type Failure struct {
	Cause   Cause
	Message string
	// Resets is when a usage limit lifts, or zero if the tool did not say.
	Resets time.Time
	// Absent marks a tool whose program is nowhere, which is no fault unless it is wanted.
	Absent bool
}

// Failf makes a failure.
func Failf(cause Cause, format string, args ...any) *Failure {
	return &Failure{Cause: cause, Message: fmt.Sprintf(format, args...)}
}

// IsAbsent reports whether an error says only that a tool is not installed.
func IsAbsent(err error) bool {
	failure, ok := errors.AsType[*Failure](err)
	return ok && failure.Absent
}

func (f *Failure) Error() string { return f.Message }

// Cause is the class of a [Failure].
type Cause string

// The causes.
const (
	// UsageLimit lasts until the account's window resets.
	UsageLimit Cause = "usage_limit"
	// Passing is a rate limit, an overloaded server or a dropped connection.
	Passing Cause = "passing"
	// ContextFull and CannotResume need a new conversation.
	ContextFull  Cause = "context_full"
	CannotResume Cause = "cannot_resume"
	// NotLoggedIn needs a person at that machine.
	NotLoggedIn Cause = "not_logged_in"
	// ModelError is any other refusal by the model's server.
	ModelError Cause = "model_error"
	// AbnormalExit is a tool that died or was killed.
	AbnormalExit Cause = "abnormal_exit"
	// Unusable is a tool that is missing, is too old, cannot be confined or
	// offers subagents. Trying again will not help.
	Unusable Cause = "unusable"
)
