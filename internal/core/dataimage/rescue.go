package dataimage

import (
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

// removeInRescue touches neither the power nor the rescue's ISO, which looks like a data image. With the record gone,
// the end of the rescue does not put the image back.
func (d decision) removeInRescue(rescue *node.RescueRecord) step.Step {
	var next step.Step
	if rescue.Kind != node.RescueByISO || rescue.Phase == node.RescueReturning {
		next = d.Eject(removeAdvice)
	}
	if d.want.On(d.Node) {
		return next.Or(forget)
	}
	return next
}
