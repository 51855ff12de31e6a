package spec

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAWorkloadShowsNoQueryWhateverItsURLHolds(t *testing.T) {
	for address, shown := range map[string]string{
		"http://h/it's.img?sig=hush":               "http://h/it's.img?" + Mask,
		`http://h/a.img?name="x"&sig=hush.`:        "http://h/a.img?" + Mask,
		TagImageURL("http://h/a.img", "1"):         "http://h/a.img",
		TagImageURL("http://u:p@h/a.img?s=1", "1"): "http://" + Mask + "@h/a.img?" + Mask,
	} {
		assert.Equal(t, shown, Workload{URL: address}.Redacted().URL)
	}
}

func TestCarriesCredentials(t *testing.T) {
	for address, carries := range map[string]bool{
		"http://u:p@h/a": true, "http://h/a?X-Amz-Signature=1": true, "http://h/a?se=1&sig=2": true, "http://h/a?temp_url_sig=1": true,
		"http://h/a?private_token=1": true, "http://h/a": false, "http://h/a?download=1&design=2": false,
	} {
		assert.Equal(t, carries, CarriesCredentials(address), address)
	}
}
