package param

import (
	"fmt"
	"math/big"
	"strings"
)

// parseShare takes a decimal point, or a comma that cannot be a separator of thousands.
func parseShare(text string) *big.Rat {
	number := strings.TrimSpace(strings.TrimSuffix(strings.TrimSpace(text), "%"))
	whole, decimals, _ := strings.Cut(strings.Replace(number, ",", ".", 1), ".")
	if whole == "" || len(number) > 20 || strings.Trim(whole+decimals, "0123456789") != "" || strings.Contains(number, ",") && len(decimals) > 2 {
		return nil
	}
	share, _ := new(big.Rat).SetString(whole + "." + decimals + "0e-2") // they are digits
	return share
}

// Share checks for a percentage such as 0.5%, up to a bound.
func Share(mostPercent int64) func(string) error {
	return func(text string) error {
		if share := parseShare(text); share == nil || share.Cmp(big.NewRat(mostPercent, 100)) > 0 {
			return fmt.Errorf("%q is not a number from 0%% to %d%%, such as 12.5%%", text, mostPercent)
		}
		return nil
	}
}

// ShareOf returns that percentage of a number, rounded down.
func (v Values) ShareOf(name string, n int64) int64 {
	share := parseShare(v[name])
	if share == nil {
		return 0
	}
	part := new(big.Int).Mul(big.NewInt(n), share.Num())
	return part.Quo(part, share.Denom()).Int64()
}
