package guard

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"leopold/internal/lock/shell"
	"leopold/internal/project"
)

const (
	engines = "docker|podman|nerdctl"
	// withVolumes fits -v, also where it shares its dash.
	withVolumes  = "-v|-[a-z]v|-v[a-z]|--volumes|--volumes=true"
	severalSteps = "[2-9]|[1-9][0-9]*"
	django       = "manage.py|django-admin|django"
	typeorm      = "typeorm|typeorm-ts-node-commonjs|typeorm-ts-node-esm"
)

// destroying lists the commands that destroy data; see effect. What a database's client is told is in client.go.
var destroying = []string{
	// The databases' own tools.
	"dropdb|pg_dropcluster|pg_resetwal",
	"pg_restore ... -c|-c[a-z]*|--clean ! -l|--list|-f|--file*",
	"mysqladmin|mariadb-admin ... drop",
	"mongorestore|mongoimport ... --drop ! --dryRun",
	"etcdctl del ... --prefix|--from-key",
	"sqlite3 ... .restore*",
	"bq rm",
	"influx bucket delete",
	"nodetool truncate*|clearsnapshot",
	"kafka-topics|kafka-topics.sh ... --delete",
	"kafka-delete-records|kafka-delete-records.sh",
	"rpk topic delete",
	"rabbitmqctl reset|force_reset|purge_queue|delete_queue|delete_vhost",
	"nats stream|str|kv|object purge|rm|delete",
	"supabase db reset",
	"supabase stop ... --no-backup",
	"convex import ... --replace|--replace-all",
	"celery ... purge",
	"gel|edgedb database|branch drop|wipe",
	"gel|edgedb instance destroy",
	"solr delete",
	"algolia index|indices delete|clear",

	// Volumes, machines that hold them, disks and backups.
	engines + " volume rm|remove|prune",
	engines + " system prune ... --volumes|--volumes=true",
	engines + " system|container prune ! --filter*", // A stopped container may hold its data itself.
	engines + " compose down|rm ... " + withVolumes,
	engines + " rm ... " + withVolumes,
	engines + " container rm|remove ... " + withVolumes,
	"docker-compose|podman-compose|sail down|rm ... " + withVolumes,
	engines + " compose up ... -V|--renew-anon-volumes",
	"docker-compose up ... -V|--renew-anon-volumes",
	"podman system reset",
	"podman machine rm|reset",
	"kubectl|oc delete pvc|pv|pvc[_,]*|pv[_,]*|*,pvc*|persistentvolume*",
	"colima|minikube|multipass|limactl|ddev|orb|orbctl delete",
	"vagrant|lando|wp-env destroy",
	"wp-env clean",
	"mkfs|mkfs.ext4|mkfs.xfs|mkfs.btrfs|mkfs.vfat|wipefs|blkdiscard ... _dev_*",
	"diskutil erase*|partitionDisk|reformat|zeroDisk|secureErase",
	"diskutil apfs delete*|erase*",
	"zfs|zpool destroy ! -n",
	"lvremove|vgremove",
	"tmutil delete*",
	"restic|borg forget|prune|delete ! -n",
}

// resetting lists the same for the migration tools, which take their database's address from an argument or a variable.
// Taking back the latest migration is in rollback.go.
// Going back further, or to a named version, may drop tables that were there before the run.
var resetting = []string{
	"prisma migrate reset",
	"prisma db push ... --force-reset|--accept-data-loss",
	"prisma migrate diff ... --shadow-database-url* ! *[sS]hadow|*_shadow*", // It empties that database.
	"drizzle-kit push|push:* ... --force",
	"knex migrate:rollback ... --all",
	"sequelize|sequelize-cli db:drop|db:migrate:undo:all|db:seed:undo:all",
	typeorm + " schema:drop",
	"mikro-orm|mikro-orm-esm schema:drop|schema:fresh|migration:fresh ! -d|--dump",
	"payload migrate:fresh|migrate:reset|migrate:refresh",
	"db-migrate reset|db:drop",
	"ace migration:fresh|migration:reset|migration:refresh|db:wipe|db:truncate",
	"alembic downgrade ! -1|head-1|*@-1|*@head-1|--sql|-h",
	"aerich downgrade ... 0",
	"yoyo rollback ... -a|--all",
	"airflow db reset|clean",
	"dbt run|build|seed ... -f|--full-refresh",
	"flask db downgrade base|*@base|-[2-9]|-[1-9][0-9]*|[0-9a-f][0-9a-f][0-9a-f][0-9a-f]* ! --sql",
	django + " flush|reset_db|reset_schema",
	django + " migrate ... zero ! --plan|--fake",
	"rails|rake ... db:drop*|db:reset*|db:purge*|db:truncate_all|db:migrate:reset*|db:seed:replant ! -T|-D",
	"rails|rake ... db:schema:load*|db:structure:load|db:setup* ! -T|-D", // These make each table anew.
	"rails|rake ... db:migrate*|db:rollback ... VERSION=0|STEP=* ! STEP=1",
	"hanami db drop",
	"sequel ... -M 0",
	"artisan migrate:fresh|migrate:reset|migrate:refresh|db:wipe ! --pretend",
	"artisan migrate:rollback ... " + severalSteps + "|--step=* ! --step=1|--pretend|--batch",
	"console doctrine:migrations:migrate|d:m:m first|0",
	"phinx rollback ... -t*|--target*|-d*|--date*",
	"spark migrate:refresh",
	"console doctrine:database:drop|doctrine:schema:drop|d:d:d|d:s:d ! --dump-sql",
	"console doctrine:fixtures:load|d:f:l ! --append",
	"yii migrate_fresh",
	"wp db reset|drop|clean",
	"wp site empty",
	"drush sql:drop|sql-drop|sql:create|sql-create|site:install|si",
	"mix ... ecto.drop*|ecto.reset|ash.reset",
	"mix ecto.rollback ... --all|--to*|-v|" + severalSteps,
	"diesel|sqlx database|db reset|drop",
	"sqlx migrate revert ... --target-version*",
	"loco db reset|truncate",
	"diesel migration revert|redo ... -a|--all|" + severalSteps,
	"sea-orm-cli|sea migrate fresh|refresh|reset",
	"migrate drop",
	"migrate down ! 1",
	"goose ... reset ! create",
	"goose ... down-to",
	"dbmate drop",
	"soda|buffalo ... drop|reset ! generate|g",
	"tern migrate ... -d|--destination 0",
	"sql-migrate down ... -limit=0",
	"sqitch revert|rebase ! --to*|@*",
	"atlas schema clean",
	"atlas schema apply ... --auto-approve", // It drops what the schema lacks.
	"flyway clean",
	"mvn|mvnw ... flyway:clean|liquibase:dropAll",
	"gradle|gradlew ... flywayClean|*:flywayClean|dropAll",
	"liquibase dropAll|drop-all",
	"ef|dotnet-ef database drop",
	"ef|dotnet-ef database update 0",
}

// containerDataRule returns the rule against deleting, inside a container, a volume's files or a database's; or nil.
func containerDataRule(c shell.Call) *Rule {
	dataDirs := []string{"_var_lib_postgresql*", "_var_lib_mysql*", "_data_db", "_data_db_*", "_bitnami_*"}
	isData := func(operand string) bool {
		source := c.Mounted(c.Path(operand))
		inVolume := source != "" && !filepath.IsAbs(source) && !project.IsBuildOutput(c.Path(operand))
		return inVolume || fitsAny(dataDirs, operand)
	}
	return ruleIf(c.Elsewhere() && c.Name == "rm" && slices.ContainsFunc(words(c.Args, true), isData), destroy)
}

// isScratchDatabase reports whether a command says where its database is,
// and all that it names is in memory or in a temporary directory.
func (j *judgement) isScratchDatabase(c shell.Call) bool {
	addresses := databaseAddresses(c)
	return len(addresses) > 0 && !slices.ContainsFunc(addresses, func(address string) bool {
		return !j.isScratchAddress(c, address)
	})
}

func databaseAddresses(c shell.Call) []string {
	switch {
	case shell.Among(c.Name, fileDatabases):
		return []string{databaseFile(c.Args)}
	case shell.Among(c.Name, "psql pgcli dropdb pg_restore"):
		return postgresAddresses(append(optionValues(c.Args, "-h --host"), assignedValues(c, "PGHOST")...))
	case shell.Among(c.Name, "mysql mariadb mysqladmin mariadb-admin"):
		return optionValues(c.Args, "-S --socket")
	case shell.Among(c.Name, redisClients):
		return optionValues(c.Args, "-s")
	case !takesAddress(c):
		return nil
	}

	addresses := assignedValues(c, "*DATABASE_UR[LI] *DB_UR[LI] DB_DATABASE DB_PATH GOOSE_DBSTRING")
	for _, word := range words(c.Args, true) {
		if name, value, found := strings.Cut(word, "="); found && !strings.Contains(name, ":") {
			word = value
		}
		if strings.Contains(word, "://") || isDatabaseFile(word) {
			addresses = append(addresses, word)
		}
	}
	return addresses
}

// takesAddress reports whether a program is of a kind that is told where its database is.
func takesAddress(c shell.Call) bool {
	_, isInterpreter := interpreterOf(c.Name)
	hasProgram := func(row string) bool { return slices.Contains(splitPattern(row)[0], c.Name) }
	named := namedRule(c)
	return isInterpreter || c.Name == "usql" || named == destroy || named == rollback ||
		slices.ContainsFunc(slices.Concat(resetting, reverting), hasProgram)
}

// databaseFile returns the first operand of SQLite's client or its kin, whose options are words after one dash or two.
func databaseFile(args []string) string {
	for i := 0; i < len(args); i++ {
		switch option, isOption := strings.CutPrefix(args[i], "-"); {
		case !isOption:
			return cmp.Or(args[i], ":memory:")
		case shell.Among(strings.TrimPrefix(option, "-"), "c s cmd init separator newline nullvalue vfs"):
			i++
		}
	}
	return ":memory:"
}

func isDatabaseFile(word string) bool {
	return fitsAny([]string{"*.db", "*.sqlite*", "sqlite:*", "file:*"}, word)
}

// postgresAddresses returns the address of each host. One that begins with a slash is the directory of a socket.
func postgresAddresses(hosts []string) []string {
	for i, host := range hosts {
		if strings.HasPrefix(host, "/") {
			hosts[i] = host + "/.s.PGSQL"
		} else {
			hosts[i] = "postgres://" + host
		}
	}
	return hosts
}

// assignedValues returns the values that the command gives to the variables whose names fit the patterns.
func assignedValues(c shell.Call, patterns string) []string {
	var values []string
	for _, variable := range c.Assigned() {
		if name, value, _ := strings.Cut(variable, "="); fitsAny(strings.Fields(patterns), name) {
			values = append(values, value)
		}
	}
	return values
}

func (j *judgement) isScratchAddress(c shell.Call, address string) bool {
	if mentions(address, ":memory: mode=memory h2:mem:") || address == "sqlite://" {
		return true
	}

	path, _, _ := strings.Cut(strings.TrimPrefix(address, "jdbc:"), "?")
	if scheme, rest, found := strings.Cut(path, ":"); found {
		if !strings.HasPrefix(scheme, "sqlite") && !shell.Among(scheme, "file duckdb") {
			return false
		}
		path = strings.TrimPrefix(rest, "//")
	}

	path = j.resolve(c.Path(path))
	// Homebrew's servers keep their sockets in /tmp itself, and their data elsewhere.
	isSocket := strings.HasSuffix(path, ".sock") || strings.HasSuffix(path, ".s.PGSQL")
	if isSocket {
		path = path[:max(strings.LastIndexByte(path, '/'), 0)]
	}
	return shell.Known(path) && j.zone(path) == tempZone
}
