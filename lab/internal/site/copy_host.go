package site

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/ironicd"
)

const copyHostScript = `import json, re, sqlite3, sys, urllib.parse
url = urllib.parse.urlsplit(sys.argv[1])
if url.scheme == "sqlite":
    connection, slot = sqlite3.connect(url.path[1:], timeout=60), "?"
else:
    import pymysql
    connection, slot = pymysql.connect(
        host=url.hostname, port=url.port, user=url.username, password=url.password, database=url.path[1:]), "%s"
cursor = connection.cursor()

def select(table: str, column: str, value: object) -> list[dict[str, object]]:
    cursor.execute(f"SELECT * FROM {table} WHERE {column} = {slot}", (value,))
    return [dict(zip((field[0] for field in cursor.description), row)) for row in cursor.fetchall()]

(node,) = select("nodes", "uuid", sys.argv[2])
with open(sys.argv[3]) as file:
    copies = json.load(file)
pattern = re.compile("|".join(map(re.escape, copies[0]["Replacements"])))
tables = [("nodes", "id", [node])] + [(table, "node_id", select(table, "node_id", node["id"])) for table in ("ports", "node_traits")]
# MariaDB refuses the writes of a transaction whose snapshot Ironic has outdated.
connection.commit()
for table, key, rows in tables:
    for row in rows:
        columns = [column for column in row if column not in ("id", key)]
        names = ", ".join(chr(96) + column + chr(96) for column in [key] + columns)
        cursor.executemany(f"INSERT INTO {table} ({names}) VALUES ({', '.join([slot] * (len(columns) + 1))})", [
            [copy["Place"]] + [
                pattern.sub(lambda found: copy["Replacements"][found[0]], row[column]) if isinstance(row[column], str) else row[column]
                for column in columns]
            for copy in copies])
connection.commit()
`

// HostCopy is one copy for CopyHost.
type HostCopy struct {
	// Place is the node's id in the database, by which Ironic orders its listings.
	Place int
	// Replacements apply to all text of the node, its ports and its traits. Every copy must have the same keys.
	Replacements map[string]string
}

// CopyHost adds copies of a node with its ports and traits straight to the database. On MariaDB it needs Ironic 29.
func (s *Site) CopyHost(ctx context.Context, nodeUUID string, copies []HostCopy) error {
	const file = "copies.json"
	encoded, err := json.Marshal(copies)
	if err != nil || len(copies) == 0 {
		return err
	}
	if err := os.WriteFile(filepath.Join(s.Dir, file), encoded, 0o644); err != nil {
		return err
	}
	return s.sandbox.Run(ctx, "python3", "-c", copyHostScript, s.config()["database"]["connection"], nodeUUID, ironicd.InSandbox(file))
}
