package main

func Example() {
	main()
	// Output:
	// Gauge: the river is 1.4 m deep at the ford
	// texts in the chat: 0
}
