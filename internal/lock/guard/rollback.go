package guard

import (
	"slices"
	"strings"

	"leopold/internal/lock/shell"
)

// reverting lists the commands that take back the latest migration; see effect. That is how a new one is tested,
// so they are free once the run has added one.
var reverting = []string{
	"alembic|aerich downgrade ! --sql|-h",
	"flask db downgrade ! --sql",
	django + " migrate * [0-9][0-9][0-9][0-9]* ! --plan|--fake",
	"yoyo rollback|reapply",
	"rails|rake ... db:rollback*|db:migrate:down*|db:migrate:redo* ! -T|-D",
	"hanami db rollback",
	"knex migrate:rollback|migrate:down",
	"sequelize|sequelize-cli db:migrate:undo",
	typeorm + " migration:revert",
	"mikro-orm|mikro-orm-esm migration:down",
	"payload migrate:down",
	"db-migrate down",
	"ace migration:rollback",
	"artisan migrate:rollback ! --pretend",
	"console doctrine:migrations:migrate|d:m:m prev",
	"console doctrine:migrations:execute|d:m:e ... --down",
	"phinx rollback",
	"spark migrate:rollback",
	"yii migrate_down|migrate_redo",
	"mix ... ecto.rollback|ash.rollback",
	"diesel migration revert|redo",
	"sqlx migrate revert",
	"sea-orm-cli|sea migrate down",
	"migrate down",
	"goose ... down|redo ! create",
	"dbmate down|rollback",
	"sql-migrate down|redo ! -dryrun",
	"soda|buffalo ... migrate down",
	"atlas migrate down",
	"flyway undo",
	"liquibase rollback|rollbackCount|rollback-count|rollbackToDate|rollback-to-date",
}

// hasNewMigration reports whether the run has added a migration here. One that it has only edited may have been
// applied long ago, and its tables filled.
func (j *judgement) hasNewMigration() bool {
	out, err := askGit(j.Top, "--no-optional-locks", "status", "--porcelain", "-z", "--no-renames",
		"--untracked-files=all", "--ignore-submodules", "--",
		":(glob,icase)**/*migrat*/**", ":(glob)**/versions/**", ":(glob)**/db/changelog/**", ":(glob)**/[0-9]*.sql")

	return err == nil && slices.ContainsFunc(strings.Split(out, "\x00"), func(entry string) bool {
		state, file, _ := strings.Cut(strings.TrimSpace(entry), " ")
		file = strings.TrimSpace(file)
		// A migration has a number, a date or a hash in its name.
		isMigration := strings.ContainsAny(file, "0123456789") && !fitsAny([]string{"test*", "spec_*", "*.pyc"}, file)
		return shell.Among(state, "?? A AM") && isMigration && !j.predatesRun(j.Top+"/"+file)
	})
}
