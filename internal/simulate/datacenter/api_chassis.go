package datacenter

import "net/http"

type chassis struct {
	uuid, description string
	extra             object
}

func (c *chassis) field(name string) any {
	switch name {
	case "uuid":
		return &c.uuid
	case "description":
		return &c.description
	case "extra":
		return &c.extra
	}
	return nil
}

const writableChassisFields = "description,extra"

var allChassis = collection{name: "chassis", kind: "Chassis", brief: "uuid,description", full: "uuid," + writableChassisFields}

func (db *database) findChassis(uuid string) (*chassis, error) {
	if found := find(db.chassis, func(c *chassis) bool { return c.uuid == uuid }); found != nil {
		return found, nil
	}
	return nil, notFound(allChassis.kind, uuid)
}

func (c *call) listChassis() (reply, error) { return list(c, &allChassis, c.db.chassis, nil) }

func (c *call) createChassis() (reply, error) {
	made := &chassis{}
	if err := c.fill(made, c.split(writableChassisFields)); err != nil {
		return reply{}, err
	}
	if other, _ := c.db.findChassis(made.uuid); other != nil {
		return reply{}, conflict("A chassis with UUID %s already exists.", made.uuid)
	}
	c.db.chassis = append(c.db.chassis, made)
	return created(c.render(made, allChassis.full))
}

func (c *call) onChassis() (reply, error) {
	found, err := c.db.findChassis(c.id())
	if err != nil {
		return reply{}, err
	} else if c.method == http.MethodGet {
		return c.show(found, &allChassis)
	}
	c.db.chassis = without(c.db.chassis, found)
	return noContent(nil)
}

// patchChassis computes the new fields now, and returns the write.
func (c *call) patchChassis() handler {
	read, err := c.db.findChassis(c.id())
	if err != nil {
		return refusing(err)
	}
	delta, err := c.changesTo(read, c.split(writableChassisFields))
	if err == nil {
		err = delta.applyTo(new(*read))
	}
	if err != nil {
		return refusing(err)
	}
	return func() (reply, error) {
		found, err := c.db.findChassis(c.id())
		if err != nil {
			return reply{}, err
		}
		_ = delta.applyTo(found) // it has been tried on a copy
		return ok(c.render(found, allChassis.full))
	}
}
