package models

// Curious is a Classifier that may want [Env.Origins]. They then join the key of its records.
type Curious interface {
	Classifier
	WantsOrigins() bool
}

// Origins says where a trial's training samples come from.
type Origins struct {
	// Groups numbers the recordings from 0. The sub-clips of one share its number.
	Groups []int
	// Fields holds the values of each field but the label, by names such as "subject".
	Fields map[string][]string
	// Validation marks the samples that `tune` would hold out. It marks none if the data is too small for that,
	// or if the protocol names a validation set. That never trains, and comes as SetAside, with its labels.
	Validation     []bool
	SetAside       Samples
	SetAsideLabels []int
}
