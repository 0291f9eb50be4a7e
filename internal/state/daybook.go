package state

import (
	"iter"
	"math"
	"time"
)

// A dated thing has an end: the last time that it has to do with, or zero while it lasts.
type dated interface{ end() time.Time }

// A daybook holds things by id, and finds the recent ones without visiting the rest.
type daybook[T dated] struct {
	byID  map[string]*T
	dayOf map[string]int64
	byDay map[int64]map[string]*T
}

func newDaybook[T dated]() daybook[T] {
	return daybook[T]{map[string]*T{}, map[string]int64{}, map[int64]map[string]*T{}}
}

func dayAt(at time.Time) int64 { return at.Unix() / (24 * 60 * 60) }

// change makes a thing if need be.
func (b daybook[T]) change(id string, edit func(*T)) {
	if b.byID[id] == nil {
		b.byID[id] = new(T)
	}
	edit(b.byID[id])
	day := int64(math.MaxInt64)
	if end := (*b.byID[id]).end(); !end.IsZero() {
		day = dayAt(end)
	}
	delete(b.byDay[b.dayOf[id]], id)
	if b.byDay[day] == nil {
		b.byDay[day] = map[string]*T{}
	}
	b.byDay[day][id], b.dayOf[id] = b.byID[id], day
}

// since yields all that lasts beyond a time, and some that ended earlier that day.
func (b daybook[T]) since(at time.Time) iter.Seq2[string, *T] {
	return func(yield func(string, *T) bool) {
		for day, things := range b.byDay {
			if day < dayAt(at) {
				continue
			}
			for id, thing := range things {
				if !yield(id, thing) {
					return
				}
			}
		}
	}
}
