package mockup

import (
	"fmt"
	"slices"
)

// SharedMAC is the address that Supermicro gives to the link between every machine and its BMC.
const SharedMAC = "be:3a:f2:b6:05:9f"

// SharedLinkToBMC lists the USB link to the BMC as a network card, with the same address on every machine. Supermicro does.
func SharedLinkToBMC(t *Tree) {
	t.Set(System, `{"Manufacturer": "Supermicro"}`)
	t.addCard("ToManager", SharedMAC)
}

// GPUListedFirst puts a GPU before the CPU among the processors. Dell does.
func GPUListedFirst(t *Tree) {
	const processors, gpu = System + "/Processors", System + "/Processors/GPU0"
	t.Set(gpu, `{"ProcessorType": "GPU", "Manufacturer": "NVIDIA Corporation", "Model": "Example Accelerator", "Status": {"State": "Enabled"}}`)
	t.list(processors, slices.Insert(t.members[processors], 0, gpu))
}

// GPUBehindLinks lists a GPU and the BMC's video chip as PCIe functions to which no collection leads, as Dell does. Ironic
// does not find them through the BMC.
func GPUBehindLinks(t *Tree) {
	const gpu, video = System + "/PCIeFunctions/1", System + "/PCIeFunctions/2"
	t.Set(gpu, `{"DeviceClass": "DisplayController", "VendorId": "0x10de", "DeviceId": "0x2331"}`)
	t.Set(video, `{"DeviceClass": "DisplayController", "VendorId": "0x102b", "DeviceId": "0x0536"}`)
	t.Set(System, fmt.Sprintf(`{"PCIeFunctions": [{"@odata.id": %q}, {"@odata.id": %q}]}`, gpu, video))
}

// GPUInVendorsList lists a GPU only in HPE's own collection, with its ids in decimal.
func GPUInVendorsList(t *Tree) {
	const devices = System + "/PCIDevices"
	t.Add(devices+"/1", `{"ClassCode": 3, "SubclassCode": 2, "VendorID": 4318, "DeviceID": 8368}`)
	t.Set(System, fmt.Sprintf(`{"Oem": {"Hpe": {"Links": {"PCIDevices": {"@odata.id": %q}}}}}`, devices))
}

// NVMeCalledPCIe gives the disk the protocol PCIe, which is Dell's name for NVMe.
func NVMeCalledPCIe(t *Tree) { t.Set(drive, `{"Protocol": "PCIe"}`) }

// NoCardsListed leaves out the system's network cards, as NVIDIA's GB200 does.
func NoCardsListed(t *Tree) { delete(t.resources[System], "EthernetInterfaces") }

// CDWithoutActions makes the virtual CD one that takes its image by a PATCH, as Lenovo's does.
func CDWithoutActions(t *Tree) { delete(t.resources[CD], "Actions") }

// NoLastingBootOverride lets the BMC choose the device only for the next boot, as Lenovo's does.
func NoLastingBootOverride(t *Tree) {
	t.Set(System, `{"Boot": {`+bootOverride+`, "BootSourceOverrideEnabled@Redfish.AllowableValues": ["Once", "Disabled"]}}`)
}

// LinksInAnotherCase links to the BIOS in lower case and with a trailing slash, as HPE's iLO does.
func LinksInAnotherCase(t *Tree) {
	t.Set(System, `{"Bios": {"@odata.id": "/redfish/v1/systems/1/bios/"}}`)
}

// UntypedSettings gives the BIOS a flag, a number and a text that all look like numbers in Ironic, and no registry to tell
// them apart. It also has a setting that is only about a password. Supermicro's is like that.
func UntypedSettings(t *Tree) {
	t.Set(BIOS, `{"Attributes": {"QuietBoot_0001": true, "Retries_0002": 1, "StopBits_0003": "1", "PasswordCheck_0004": "Setup"}}`)
}

// SettingLockedByProfile gives the BIOS a setting CStates that is read-only unless Profile is Custom. Dell's has many.
func SettingLockedByProfile(t *Tree) {
	const registry = BIOS + "/Registry"
	t.Set(BIOS, `{"AttributeRegistry": "BiosRegistry.1.0", "Attributes": {"Profile": "Fast", "CStates": "Off"}}`)
	t.link(Root, "Registries")
	t.Add(Root+"/Registries/BiosRegistry.1.0", fmt.Sprintf(`{
		"Registry": "BiosRegistry.1.0", "Languages": ["en"], "Location": [{"Language": "en", "Uri": %q}]}`, registry))
	t.Set(registry, `{
		"@odata.type": "#AttributeRegistry.v1_1_0.AttributeRegistry", "Id": "BiosRegistry.1.0", "Language": "en",
		"RegistryVersion": "1.0.0", "OwningEntity": "Example",
		"RegistryEntries": {
			"Attributes": [
				{"AttributeName": "Profile", "Type": "Enumeration", "ReadOnly": false, "Value": [{"ValueName": "Fast"}, {"ValueName": "Custom"}]},
				{"AttributeName": "CStates", "Type": "Enumeration", "ReadOnly": true, "Value": [{"ValueName": "Off"}, {"ValueName": "On"}]}],
			"Dependencies": [{"Dependency": {
				"MapFrom": [{"MapFromAttribute": "Profile", "MapFromCondition": "NEQ", "MapFromValue": "Custom"}],
				"MapToAttribute": "CStates", "MapToProperty": "ReadOnly", "MapToValue": true}}]}}`)
}
