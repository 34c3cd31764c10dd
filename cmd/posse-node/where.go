package main

type whereCmd struct{}
