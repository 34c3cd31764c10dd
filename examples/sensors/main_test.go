package main

func Example() {
	main()
	// Output:
	// the base has: river=1.2 m
	// the base has: ridge=-5 °C
	// after pruning: ridge=-5 °C
}
