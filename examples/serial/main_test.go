package main

func Example() {
	main()
	// Output:
	// the valley reads: snow above 2,400 m
	// the valley knows that the hut has its answer
	// the hut reads: the road is closed
}
