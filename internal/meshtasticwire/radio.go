package meshtasticwire

// ToRadio is what a client says. One field is set.
type ToRadio struct {
	Packet *Packet `pb:"1"`
	// WantConfigID starts a handshake, which ends with the same nonce.
	WantConfigID uint32    `pb:"3"`
	Disconnect   bool      `pb:"4"`
	Heartbeat    *struct{} `pb:"7"`
}

// SettingsOnly is the nonce of a handshake without the node list.
const SettingsOnly = 69420

// FromRadio is what a radio says. At most one field is set.
type FromRadio struct {
	Packet           *Packet      `pb:"2"`
	MyInfo           *MyInfo      `pb:"3"`
	NodeInfo         *NodeInfo    `pb:"4"`
	Config           *Config      `pb:"5"`
	ConfigCompleteID uint32       `pb:"7"`
	Rebooted         bool         `pb:"8"`
	Channel          *Channel     `pb:"10"`
	QueueStatus      *QueueStatus `pb:"11"`
}

// MyInfo opens a handshake.
type MyInfo struct {
	MyNodeNum NodeNum `pb:"1"`
}

// NodeInfo is an entry of the node list, which has strangers too.
type NodeInfo struct {
	Num  NodeNum `pb:"1"`
	User User    `pb:"2"`
}

// Config is one group of a radio's settings.
type Config struct {
	LoRa *LoRa `pb:"6"`
}

// QueueStatus answers a packet or a heartbeat. Res is zero even for a packet that broke a rate limit.
type QueueStatus struct {
	Res          Reason `pb:"1"`
	MeshPacketID uint32 `pb:"4"`
}
