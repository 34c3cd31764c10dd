// Package conformance holds the real flood, view, MVDS core and rules of handovers to
// TLA+ models. Its tests take them through every transition of the models' state graphs,
// and compare what can be seen from outside with the state that the model reaches.
package conformance
