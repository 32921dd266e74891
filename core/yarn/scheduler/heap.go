package scheduler

// Rank orders rivals: the lowest goes first, and each number counts only if those before it are equal.
type Rank [4]float64

func (r *Rank) before(other *Rank) bool {
	for i := range r {
		if r[i] != other[i] {
			return r[i] < other[i]
		}
	}
	return false
}

// seat is a value's place in at most one heap.
type seat[T any] struct {
	rank  Rank
	at    int // from 1; 0 if it is in none
	value T
}

// heap is indexed, so that a seat can move or leave in logarithmic time.
type heap[T any] []*seat[T]

func (h *heap[T]) put(s *seat[T], rank Rank) {
	if s.at == 0 {
		*h = append(*h, s)
		s.at = len(*h)
	} else if s.rank == rank {
		return
	}
	s.rank = rank
	h.settle(s)
}

func (h *heap[T]) remove(s *seat[T]) {
	if s.at == 0 {
		return
	}
	last := (*h)[len(*h)-1]
	if *h = (*h)[:len(*h)-1]; last != s {
		last.at = s.at
		h.settle(last)
	}
	s.at = 0
}

func (h *heap[T]) settle(s *seat[T]) {
	seats, at := *h, s.at
	for ; at > 1 && s.rank.before(&seats[at/2-1].rank); at /= 2 {
		seats[at-1] = seats[at/2-1]
		seats[at-1].at = at
	}
	for child := 2 * at; child <= len(seats); at, child = child, 2*child {
		if child < len(seats) && seats[child].rank.before(&seats[child-1].rank) {
			child++
		}
		if !seats[child-1].rank.before(&s.rank) {
			break
		}
		seats[at-1] = seats[child-1]
		seats[at-1].at = at
	}
	seats[at-1], s.at = s, at
}
