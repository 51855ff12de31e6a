package datacenter

import (
	"cmp"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"
)

// component is a piece of firmware, as Ironic last saw it.
type component struct {
	name, initial, current string
	createdAt, updatedAt   time.Time
}

// cacheHardware refreshes Ironic's copy of the BIOS settings and firmware versions, if the BMC answers.
func (t *task) cacheHardware() {
	n := t.n
	m, err := t.reach(n)
	if err != nil {
		return
	}
	if n.uses("bios") == "redfish" {
		n.bios = maps.Clone(m.bios)
	}
	if n.uses("firmware") != "redfish" {
		return
	}
	for i, name := range []string{"bios", "bmc"} {
		if version := m.firmware[name]; i == len(n.firmware) {
			n.firmware = append(n.firmware, component{name: name, initial: version, current: version, createdAt: t.stamp()})
		} else if n.firmware[i].current != version {
			n.firmware[i].current, n.firmware[i].updatedAt = version, t.stamp()
		}
	}
}

func (c *call) getBIOS(n *node) (reply, error) {
	settings := []any{}
	for _, name := range slices.Sorted(maps.Keys(n.bios)) {
		setting := object{"name": name, "value": n.bios[name]}
		if isTrue(c.query.Get("detail")) {
			maps.Copy(setting, biosRegistry(name))
		}
		settings = append(settings, setting)
	}
	return ok(object{"bios": settings})
}

func (c *call) getFirmware(n *node) (reply, error) {
	components := []any{}
	for _, f := range n.firmware {
		components = append(components, object{
			"component": f.name, "initial_version": f.initial, "current_version": f.current,
			"created_at": valueOf(&f.createdAt), "updated_at": valueOf(&f.updatedAt),
		})
	}
	return ok(object{"firmware": components})
}

func (c *call) getInventory(n *node) (reply, error) {
	if n.inventory == nil {
		return reply{}, notFound("Node inventory record for node", n.uuid)
	}
	return ok(n.inventory)
}

// validate does not contact the BMC, so it passes with a wrong password.
func (c *call) validate(n *node) (reply, error) {
	results := object{}
	for _, kind := range interfaceKinds {
		var err error
		switch {
		case strings.HasPrefix(n.uses(kind), "no-"):
			results[kind] = object{"result": nil, "reason": n.unsupported(kind).Error()}
			continue
		case kind == "deploy":
			err = n.checkImageInfo()
		case kind == "rescue" && n.instanceInfo["rescue_password"] == nil:
			err = invalid("Node %s is missing 'instance_info/rescue_password'. It is required for rescuing node.", n.uuid)
		case kind != "network" && kind != "storage":
			err = n.checkDriverInfo()
		}
		results[kind] = object{"result": true}
		if err != nil {
			results[kind] = object{"result": false, "reason": err.Error()}
		}
	}
	return ok(results)
}

// lockAndReach is how a request that waits for the BMC's answer begins.
func (c *call) lockAndReach(n *node) (*Machine, error) {
	if err := c.loadDriver(n); err != nil {
		return nil, err
	}
	return c.reach(n)
}

func (c *call) getBootDevice(n *node) (reply, error) {
	m, err := c.lockAndReach(n)
	if err != nil {
		return reply{}, err
	}
	return ok(object{"boot_device": cmp.Or(m.bootOnce, m.bootDevice), "persistent": m.bootOnce == ""})
}

func (c *call) setBootDevice(n *node) (reply, error) {
	var body struct {
		Device     string `json:"boot_device"`
		Persistent bool
	}
	if err := c.decode(&body); err != nil {
		return reply{}, err
	}
	m, err := c.lockAndReach(n)
	if err == nil {
		m.setBootDevice(body.Device, body.Persistent)
	}
	return noContent(err)
}

// getIndicators takes no lock. The name of the system's light has the system's UUID in it.
func (c *call) getIndicators(n *node) (reply, error) {
	if n.uses("management") != "redfish" {
		return reply{}, n.unsupported("get_supported_indicators")
	}
	m, err := c.reach(n)
	if err != nil {
		return reply{}, err
	}
	light := object{"name": m.UUID + "@system", "component": "system", "readonly": false, "states": []string{"blinking", "off", "on"}}
	return ok(object{"indicators": []any{light}})
}

func (c *call) getMedia(n *node) (reply, error) {
	if n.uses("management") != "redfish" {
		return reply{}, n.unsupported("get_virtual_media")
	}
	m, err := c.lockAndReach(n)
	if err != nil {
		return reply{}, err
	}
	return ok([]any{object{"media_types": []string{"CD", "DVD"}, "inserted": m.cd.name != "", "image": m.cd.served}})
}

// changeMedia inserts or ejects a CD after it has answered. A failure shows only in last_error.
func (c *call) changeMedia(n *node) (reply, error) {
	var body struct {
		URL string `json:"image_url"`
	}
	inserts := c.method == http.MethodPost
	if inserts {
		if err := c.decode(&body); err != nil {
			return reply{}, err
		}
	}
	if err := cmp.Or(c.loadDriver(n), n.checkDriverInfo()); err != nil {
		return reply{}, err
	}
	t := c.newTask(n, c.caller)
	t.briefly(c.takes.Conductor, func() {
		m, err := t.reach(n)
		switch {
		case n.uses("management") != "redfish":
			err = n.unsupported("virtual media")
		case err == nil && inserts:
			err = t.attach(m, body.URL)
		case err == nil:
			m.eject(t.caller)
		}
		if err != nil && inserts {
			n.lastError = "Could not attach device cdrom: " + err.Error()
		} else if err != nil {
			n.lastError = "Could not detach devices cdrom: " + err.Error()
		}
	})
	return noContent(nil)
}

// attach does nothing over an earlier attachment, because Ironic gives the BMC the same URL for every image.
func (t *task) attach(m *Machine, address string) error {
	served := servedAs("cdrom", t.n)
	switch _, err := t.download(address); {
	case err != nil:
		return err
	case m.cd.name == "":
		m.insert(t.caller, medium{name: address, served: served, system: &System{ImageURL: address, Caller: t.caller}})
	case m.cd.served != served:
		return invalid("No suitable virtual media device found")
	}
	return nil
}

func servedAs(prefix string, n *node) string {
	return Endpoint + "/redfish/" + prefix + "-" + n.uuid + ".iso"
}

func (c *call) setRAIDTarget(n *node) (reply, error) {
	var target object
	if err := cmp.Or(c.decode(&target), c.loadDriver(n)); err != nil {
		return reply{}, err
	}
	if volumes, _ := target["logical_disks"].([]any); len(target) > 0 && n.uses("raid") == "no-raid" {
		return reply{}, refuse(http.StatusNotFound, "%v", n.unsupported("raid"))
	} else if len(target) > 0 && len(volumes) == 0 {
		return reply{}, invalid("RAID config validation error: 'logical_disks' must not be empty")
	}
	n.raidTarget = target
	return noContent(nil)
}
