package steward

// A memo spares the repeats of what is safe to repeat. It forgets a key that a
// whole look has not asked about, so it stays as small as the board.
type memo struct{ current, earlier map[string]bool }

func (m *memo) once(key string, act func() error) error {
	if !m.current[key] && !m.earlier[key] {
		if err := act(); err != nil {
			return err
		}
	}
	if m.current == nil {
		m.current = map[string]bool{}
	}
	m.current[key] = true
	return nil
}

// age is called after each look.
func (m *memo) age() { m.current, m.earlier = nil, m.current }
