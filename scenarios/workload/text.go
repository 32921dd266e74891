package workload

import (
	"math/rand/v2"

	"github.com/howdah/howdah/core/env"
)

// Text returns about so many bytes of made-up prose, in which a few words are common and most are
// rare. Messy text has a BOM, every kind of line ending, empty lines, and no end to its last line.
func Text(seed uint64, size int64, messy bool) []byte {
	const consonants, vowels = "bdfghklmnprstvwz", "aeiou"
	random := rand.New(rand.NewPCG(seed, uint64(size)))
	text := make([]byte, 0, size+64)
	if messy && size > 0 {
		text = append(text, "\ufeff"...)
	}
	for int64(len(text)) < size {
		magnitude := 1 + random.IntN(14)
		letters := env.Mix(random.Uint64N(1 << magnitude))
		for range 1 + letters%uint64(2+magnitude/2) {
			letters = env.Mix(letters)
			text = append(text, consonants[letters%16], vowels[letters>>8%5])
		}
		switch ends := random.IntN(10) == 0; {
		case messy && ends:
			text = append(text, pick(random, "\n", "\r\n", "\r", "\n\n", "\té\n")...)
		case ends || !messy && int64(len(text)) >= size-1:
			text = append(text, '\n')
		default:
			text = append(text, ' ')
		}
	}
	return text
}
