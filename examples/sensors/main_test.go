package main

func Example() {
	main()
	// Output:
	// the base has: #1 river 1.2 m
	// the base has: #2 ridge -5 °C
	// after pruning: #2 ridge -5 °C
}
