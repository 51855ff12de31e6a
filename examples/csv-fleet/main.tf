# Enrols a fleet from a spreadsheet's CSV export. One row is one host, and its name is its key: rows can be sorted,
# added and removed freely. Removing or renaming a row destroys that host, which never erases a disk.

terraform {
  required_version = ">= 1.11"
  required_providers {
    baremetal = { source = "terraformproviderbaremetal/baremetal" }
  }
}

provider "baremetal" { # reads IRONIC_ENDPOINT
  namespace = "infra"
  manager   = "fleet"
}

variable "csv_file" {
  description = "Has the columns Name, BMC address, BMC user, MAC address and Rack, in any order and letter case, among any others. Save it as UTF-8."
  type        = string
  default     = "fleet.csv"
}

variable "bmc_passwords" {
  description = "By host name, in lower case. They stay out of the spreadsheet, the plan and the state."
  type        = map(string)
  sensitive   = true
  ephemeral   = true
}

locals {
  # Excel starts the file with a byte order mark.
  lines = split("\n", replace(trimprefix(file(var.csv_file), "\uFEFF"), "/\r\n?/", "\n"))

  # The headings may come after a title. They show whether commas, semicolons or tabs part the cells.
  separators  = [for line in local.lines : try(regex("(?i)([,;\t])[ \"]*bmc (?:address|user)[ \"]*(?:[,;\t]|$)", line)[0], "")]
  separator   = coalesce(concat(compact(local.separators), [","])...)
  heading_row = try(index(local.separators, local.separator), length(local.lines))

  # csvdecode knows only commas, so a file's own commas are set aside. Emptied lines keep the line numbers of its errors right.
  own_comma = local.separator == "," ? "," : "\u001F"
  csv_lines = [
    for number, line in local.lines :
    number < local.heading_row || trimspace(line) == "" ? "" : replace(replace(line, ",", local.own_comma), local.separator, ",")
  ]

  # It also refuses empty and repeated headings, so it gets the columns' numbers in their place.
  heading_line = try(local.csv_lines[local.heading_row], "none")
  numbers      = join(",", [for number, _ in split(",", replace(local.heading_line, "/\"[^\"]*\"/", "")) : number])
  headings     = { for number, text in csvdecode("${local.numbers}\n${local.heading_line}")[0] : lower(trimspace(text)) => number... }
  cells        = csvdecode(join("\n", [for number, line in concat(local.csv_lines, [""]) : number == local.heading_row ? local.numbers : line]))

  columns = ["name", "bmc address", "bmc user", "mac address", "rack"]
  table = [
    for row in local.cells : {
      for column in local.columns :
      column => try(trimspace(replace(replace(row[local.headings[column][0]], ",", local.separator), local.own_comma, ",")), "")
    }
  ]
  # A cleared row is exported as a line of separators.
  rows = { for row in local.table : lower(row["name"]) => row... if join("", values(row)) != "" }

  unclear_columns = [for column in local.columns : column if length(lookup(local.headings, column, [])) != 1]
  problems = length(local.unclear_columns) > 0 ? ["It needs exactly one column with each of these headings: ${join(", ", local.unclear_columns)}."] : concat(
    [for row in lookup(local.rows, "", []) : "The row with \"${join(", ", compact(values(row)))}\" has no name."],
    [for name, rows in local.rows : "${length(rows)} rows have the name ${name}." if name != "" && length(rows) > 1],
    [for name, rows in local.rows : "The row ${name} has no BMC address." if name != "" && rows[0]["bmc address"] == ""],
  )
}

# No host is planned from a file that cannot be read, so none is destroyed for it.
resource "terraform_data" "csv_is_readable" {
  lifecycle {
    precondition {
      condition     = length(local.problems) == 0
      error_message = "Correct ${var.csv_file}. ${join(" ", local.problems)}"
    }
  }
}

resource "baremetal_host" "fleet" {
  for_each   = { for name, rows in local.rows : name => rows[0] }
  depends_on = [terraform_data.csv_is_readable]

  name = each.key
  bmc = {
    # A bare address, with or without a port, means IPMI.
    address             = each.value["bmc address"]
    username            = each.value["bmc user"]
    password_wo         = var.bmc_passwords[each.key]
    password_wo_version = "1"
  }
  # The provider reads every usual spelling of a MAC address. With none, inspection finds it.
  boot_mac_address = each.value["mac address"] == "" ? null : each.value["mac address"]
  labels           = each.value["rack"] == "" ? {} : { "example.com/rack" = lower(each.value["rack"]) }
  inspection_mode  = var.inspection_mode
}

variable "inspection_mode" {
  description = "`agent` boots each machine once, `fast` asks its Redfish BMC, and `disabled` does neither."
  type        = string
  default     = "agent"
}

output "hosts" {
  value = { for name, host in baremetal_host.fleet : name => host.provisioning_state }
}
