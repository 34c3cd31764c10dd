package crew

import "fmt"

// MaxPayload is the most bytes of data in a payload. The protocol fixes it.
const MaxPayload = 60_000

// Payload is an application's own data. It travels as a text does.
type Payload struct {
	Heading
	Type string
	Data []byte
}

// payload is the content of a payload to the crew, and what is sealed in a direct one.
type payload struct {
	typ  string
	data []byte
}

func parsePayload(r *reader) (payload, error) {
	p := payload{typ: string(r.field()), data: r.rest()}
	if r.failed {
		return p, errMalformed
	}
	return p, p.check()
}

func parseDirectPayload(r *reader) (sealed, error) {
	return parseSealed(r, saltLen, 1+MaxName+MaxPayload)
}

func (p payload) bytes() []byte { return append(appendField(nil, []byte(p.typ)), p.data...) }

func (p payload) check() error {
	if len(p.data) > MaxPayload {
		return fmt.Errorf("the payload is %d bytes long, and the limit is %d", len(p.data), MaxPayload)
	}
	return CheckPayloadType(p.typ)
}

// CheckPayloadType says why a name cannot be a payload's type, if it cannot.
func CheckPayloadType(typ string) error {
	if err := checkName(typ); err != nil {
		return fmt.Errorf("the payload's type: %w", err)
	}
	return nil
}

// readPayload opens a message, if it is a payload to the crew, to us or from us.
func (t *texts) readPayload(msg message) (Payload, bool) {
	if p, ok := msg.content.(payload); ok {
		return Payload{t.heading(msg, writer{member: msg.author}, writer{}), p.typ, p.data}, true
	}
	box, ok := msg.content.(sealed)
	if !ok || msg.kind != kindDirectPayload {
		return Payload{}, false
	}
	opened, ok := t.unseal(msg, box)
	if !ok {
		return Payload{}, false
	}
	p, err := parsePayload(&reader{data: opened.plain})
	return Payload{t.heading(msg, writer{member: opened.from}, writer{member: opened.to}), p.typ, p.data}, err == nil
}
