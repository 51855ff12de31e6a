package quick

import (
	"sync"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/vmihailenco/msgpack/v5"
)

// keptReports is enough for the resources that a CLI works on at once.
const keptReports = 256

// reportCache spares decoding a resource's reports three times: in its refresh, its prior state and its proposal.
type reportCache struct {
	mu     sync.Mutex
	values map[encodedReport]tftypes.Value
}

type encodedReport struct{ name, packed string }

func (c *reportCache) get(report encodedReport, decode func() (tftypes.Value, error)) (tftypes.Value, error) {
	c.mu.Lock()
	value, known := c.values[report]
	c.mu.Unlock()
	if known {
		return value, nil
	}
	value, err := decode()
	if err != nil {
		return value, err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.values == nil || len(c.values) >= keptReports {
		c.values = map[encodedReport]tftypes.Value{}
	}
	c.values[report] = value
	return value, nil
}

// object decodes a configuration, plan or state. It reports false for one that is null, damaged or not in MessagePack.
func (k *kind) object(encoded *tfprotov6.DynamicValue) (tftypes.Value, bool) {
	var parts map[string]msgpack.RawMessage
	if encoded == nil || msgpack.Unmarshal(encoded.MsgPack, &parts) != nil || len(parts) != len(k.stateType.AttributeTypes) {
		return tftypes.Value{}, false
	}
	attributes := make(map[string]tftypes.Value, len(parts))
	for name, attributeType := range k.stateType.AttributeTypes {
		var err error
		packed, present := parts[name]
		decode := func() (tftypes.Value, error) { return tfprotov6.DynamicValue{MsgPack: packed}.Unmarshal(attributeType) }
		switch {
		case len(packed) == 0:
			attributes[name] = tftypes.NewValue(attributeType, nil)
		case k.rules[name].isReport():
			attributes[name], err = k.decoded.get(encodedReport{name, string(packed)}, decode)
		default:
			attributes[name], err = decode()
		}
		if err != nil || !present {
			return tftypes.Value{}, false
		}
	}
	return tftypes.NewValue(k.stateType, attributes), true
}

// editable is a copy whose attributes can be replaced. The values within are shared, and nothing changes one in place.
func editable(object tftypes.Value) tftypes.Value {
	return edited(object, func(_ string, value tftypes.Value) tftypes.Value { return value })
}
