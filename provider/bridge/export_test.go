package bridge

// These are for the tests in package bridge_test, which plan real hosts and so cannot be in this package.
var (
	ElementsOf        = elementsOf
	WithPlannedValues = withPlannedValues
	WithWholeUnknowns = withWholeUnknowns
)
