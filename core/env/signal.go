package env

import (
	"slices"
	"time"
)

// Signal wakes the tasks that wait for some state to change. The zero value is ready for use.
type Signal struct {
	waiters []Task
}

// Notify makes every waiting task test its condition again.
func (s *Signal) Notify() {
	for _, task := range s.waiters {
		task.Wake()
	}
	clear(s.waiters)
	s.waiters = s.waiters[:0]
}

// Await waits until ready holds, testing it at once and after each s.Notify. When it returns nil,
// no other task has run since ready held. Blocks.
func (e *Env) Await(s *Signal, timeout time.Duration, ready func() bool) error {
	if ready() {
		return nil
	}
	self, deadline := e.Current(), e.Now().Add(timeout)
	for left := timeout; left > 0; {
		s.waiters = append(s.waiters, self)
		err := e.Park(left)
		if i := slices.Index(s.waiters, self); i >= 0 {
			s.waiters = slices.Delete(s.waiters, i, i+1)
		}
		if err != nil || ready() {
			return err
		}
		if timeout != Forever {
			left = deadline.Sub(e.Now())
		}
	}
	return ErrTimeout
}

// Wait waits for the next s.Notify. It may return early. Blocks.
func (e *Env) Wait(s *Signal, timeout time.Duration) error {
	tests := 0
	return e.Await(s, timeout, func() bool {
		tests++
		return tests > 1
	})
}

// Queue hands items from any tasks to a consumer in batches. The zero value is ready for use.
type Queue[T any] struct {
	items  []T
	filled Signal
}

// Put adds an item.
func (q *Queue[T]) Put(item T) {
	q.items = append(q.items, item)
	q.filled.Notify()
}

// Len returns the number of items waiting.
func (q *Queue[T]) Len() int { return len(q.items) }

// Take waits for an item and returns all that there are, oldest first. Blocks.
func (q *Queue[T]) Take(e *Env, timeout time.Duration) ([]T, error) {
	if err := e.Await(&q.filled, timeout, func() bool { return len(q.items) > 0 }); err != nil {
		return nil, err
	}
	items := q.items
	q.items = nil
	return items, nil
}
