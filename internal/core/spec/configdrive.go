package spec

// ConfigDrive is what the installed system finds on its config drive.
type ConfigDrive struct {
	UserData    string   `json:"user_data,omitempty"`
	MetaData    Document `json:"meta_data,omitempty"`
	NetworkData Document `json:"network_data,omitempty"`
}
