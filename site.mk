# The starter site. See docs/guides/starting-a-site.md for the variables.
# make exports a variable from its command line, so the shell reads each one as text.

# The tests build the two programs elsewhere.
SITE_BIN := bin

.PHONY: site site-stop site-backup site-restore site-programs

site: site-programs
	@exec $(SITE_BIN)/baremetal-site start -site "$$SITE" -address "$$ADDRESS" -api-port "$$API_PORT" -http-port "$$HTTP_PORT" \
	  -images "$$IMAGES" -kernel "$$KERNEL" -ramdisk "$$RAMDISK" -foreground="$${FOREGROUND:-0}"

site-stop: site-programs
	@$(SITE_BIN)/baremetal-site stop -site "$$SITE"

site-backup: site-programs
	@$(SITE_BIN)/baremetal-site backup -site "$$SITE" -file "$$FILE"

site-restore: site-programs
	@$(SITE_BIN)/baremetal-site restore -site "$$SITE" -file "$$FILE"

# With no stamp of the commit in it, the site's program changes, and a running site restarts, only when its code does.
site-programs:
	@go build -buildvcs=false -ldflags '-s -w' -o $(SITE_BIN)/baremetal-site ./lab/starter
	@go build $(LINK_FLAGS) -o $(SITE_BIN)/baremetal ./cmd/baremetal
