package scheduler

import (
	"fmt"
	"strconv"
	"strings"
)

func parseNumber(text string, least, most float64) (float64, error) {
	n, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	if err != nil || !(n >= least && n <= most) {
		return 0, fmt.Errorf("%q is not a number from %v to %v", text, least, most)
	}
	return n, nil
}

func parseCount(text string) (int, error) {
	n, err := strconv.ParseUint(strings.TrimSpace(text), 10, 31)
	if err != nil {
		return 0, fmt.Errorf("%q is not a count", text)
	}
	return int(n), nil
}

func parseOrder(text string) (Order, error) {
	order := Order(strings.ToLower(strings.TrimSpace(text)))
	if order != ByArrival && order != ByMemory && order != ByDominant {
		return "", fmt.Errorf("%q is not fifo, fair or drf", text)
	}
	return order, nil
}
