package image

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/path"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/app"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/provider/bridge"
)

type dataSource struct{ bridge.DataSourceBase }

var _ datasource.DataSourceWithValidateConfig = (*dataSource)(nil)

// NewDataSource returns the data source baremetal_image.
func NewDataSource() datasource.DataSource { return &dataSource{bridge.NewDataSourceBase("image")} }

type model struct {
	URL          *string `tfsdk:"url"`
	Checksum     *string `tfsdk:"checksum"`
	ChecksumType *string `tfsdk:"checksum_type"`
	Digest       *string `tfsdk:"digest"`
}

func (*dataSource) Schema(_ context.Context, _ datasource.SchemaRequest, resp *datasource.SchemaResponse) {
	resp.Schema = schema.Schema{
		MarkdownDescription: "The digest that a checksum list has for an image now. Give it to claims as their `checksum`, and **a new " +
			"image at the same URL reinstalls them**, when its list changes and only then.\n\nThe machine that runs the plan reads the " +
			"list. If it cannot, the plan fails.",
		Attributes: bridge.ForDataSource(bridge.Attributes{
			"url":      bridge.RequiredString("The image's `http://` or `https://` URL. If it redirects, the list may have the name of either file."),
			"checksum": bridge.RequiredString("The URL of the checksum list, as `sha256sum` and its relatives write one, or the digest itself."),
			"checksum_type": bridge.OptionalString("`md5`, `sha256`, `sha512` or `auto`, for a list with several kinds of digest. Defaults to " +
				"`auto`, which takes the first."),
			"digest": bridge.ComputedString("The image's digest, in lower-case hex."),
		}),
	}
}

func (m model) image(reader *bridge.Reader) spec.Workload {
	parseURL := func(text string) (string, error) { return spec.ParseURL(text, "http", "https") }
	image := spec.Workload{
		URL:          reader.URL(path.Root("url"), m.URL, parseURL),
		Checksum:     reader.URL(path.Root("checksum"), m.Checksum, spec.ParseChecksum),
		ChecksumType: bridge.Parse(reader, path.Root("checksum_type"), m.ChecksumType, spec.ParseChecksumType),
	}
	if err := image.CheckChecksum(); err != nil && image.Checksum != "" {
		reader.Reject(path.Root("checksum"), err.Error())
	}
	return image
}

func (*dataSource) ValidateConfig(ctx context.Context, req datasource.ValidateConfigRequest, resp *datasource.ValidateConfigResponse) {
	if config, reader := bridge.ReadConfig[model](ctx, req.Config, &resp.Diagnostics); reader.OK() {
		config.image(reader)
	}
}

func (d *dataSource) Read(ctx context.Context, req datasource.ReadRequest, resp *datasource.ReadResponse) {
	config, reader := bridge.ReadConfig[model](ctx, req.Config, &resp.Diagnostics)
	image := config.image(reader)
	if !reader.OK() {
		return
	}
	var report app.Report
	config.Digest = new(d.App.ImageDigest(ctx, image, &report))
	if bridge.Show(&resp.Diagnostics, report) {
		resp.Diagnostics.Append(resp.State.Set(ctx, config)...)
	}
}
