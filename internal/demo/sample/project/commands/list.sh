# Prints every expense.
{
	read -r _heading
	while IFS=, read -r day category cents note; do
		printf '%s %s %d.%02d %s\n' "$day" "$category" $((cents / 100)) $((cents % 100)) "$note"
	done
} <expenses.csv
