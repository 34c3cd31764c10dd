package main

type mapCmd struct{}
