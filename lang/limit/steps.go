package limit

// StepsFor returns how many steps a query may take on so many values: more for
// more input, enough to compare each value with every other.
func StepsFor(values int) int64 {
	const stepsPerPair = 100
	return QuerySteps.Max + stepsPerPair*int64(values)*int64(values)
}
