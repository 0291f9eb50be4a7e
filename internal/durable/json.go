package durable

import "encoding/json"

// ReadJSON decodes a file that [WriteJSON] wrote.
func ReadJSON[T any](path string, into *T) error {
	data, err := Read(path)
	if err != nil {
		return err
	}
	return json.Unmarshal(data, into)
}

// WriteJSON is [Update] for a value, in a file that only its owner can read.
func WriteJSON[T any](path string, value T) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return Update(path, data, 0o600)
}
