package sim

import (
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"strings"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/iso9660"
)

// decodeConfigDrive reads what Ironic sends: an ISO, gzipped, in base64.
func decodeConfigDrive(encoded string) (ConfigDrive, error) {
	var drive ConfigDrive
	if encoded == "" {
		return drive, nil
	}
	unzipped, err := gzip.NewReader(base64.NewDecoder(base64.StdEncoding, strings.NewReader(encoded)))
	if err != nil {
		return drive, err
	}
	image, err := io.ReadAll(unzipped)
	if err != nil {
		return drive, err
	}
	userData, err := readOptional(image, "user_data")
	drive.UserData = string(userData)
	err = errors.Join(err,
		readDocument(image, "meta_data.json", &drive.MetaData),
		readDocument(image, "network_data.json", &drive.NetworkData))
	return drive, err
}

func readOptional(image []byte, name string) ([]byte, error) {
	content, err := iso9660.ReadFile(image, "openstack/latest/"+name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return content, err
}

func readDocument(image []byte, name string, into *Document) error {
	content, err := readOptional(image, name)
	if err != nil || content == nil {
		return err
	}
	return json.Unmarshal(content, into)
}
