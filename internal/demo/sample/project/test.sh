# Runs every test in tests/.
status=0
expect() {
	if [ "$1" != "$2" ]; then
		echo "FAIL $test: expected '$1', got '$2'"
		status=1
	fi
}
for test in tests/*.sh; do
	. "./$test"
done
exit $status
