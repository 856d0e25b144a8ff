#!/usr/bin/env bash
# Records what real tools print about tiny projects, as output/TOOL.txtar. Usage: record.sh TOOL...
# The tool must be on PATH. Each project has one old failure, and is run in these states:
#
#   base     as it is
#   moved    in another directory, with its lines moved and one more test, which passes
#   broken   with one more failure, in `adds`
#   twin     with one more failure, in `twin`, whose message is that of the old one
#   syntax   with a syntax error, which hides the old failure
#   timeout  with `adds` running past the tool's time limit
set -u
out=$(cd "$(dirname "$0")/output" && pwd)
scratch=$(cd "$(mktemp -d)" && pwd -P)
trap 'rm -rf "$scratch"' EXIT
export NO_COLOR=1 TURBO_TELEMETRY_DISABLED=1 PYTHONDONTWRITEBYTECODE=1

# when STATE TEXT [OTHERWISE] prints a text for the state that is being recorded.
when() { if [[ $state == "$1" ]]; then printf '%b' "$2"; else printf '%b' "${3-}"; fi; }

go_project() {
	printf 'module example.com/app\n\ngo 1.22\n' >go.mod
	mkdir -p util
	printf 'package util\n\nimport "testing"\n\nfunc TestErrors(t *testing.T) {}\n' >util/util_test.go
	cat >app.go <<-END
		package app

		func Add(a, b int) int { $(when timeout 'for {}; ')return a $(when broken - +) b $(when syntax +)}
	END
	cat >app_test.go <<-END
		package app

		import "testing"
		$(when moved '\n\nfunc TestReportsAFailure(t *testing.T) { t.Log("error: as it should be") }\n')
		func TestAdds(t *testing.T) {
			if got := Add(1, 2); got != 3 {
				t.Errorf("got %d, want 3", got)
			}
		}

		func TestOld(t *testing.T) {
			t.Run("case 1", func(t *testing.T) { t.Errorf("cannot use %s at %p", t.TempDir(), t) })
			$(when twin 't.Run("twin", func(t *testing.T) { t.Errorf("cannot use %s at %p", t.TempDir(), t) })')
		}
	END
}
tool_go() { go_project && go test -timeout 2s -shuffle on ./...; }
tool_go-verbose() { go_project && go test -timeout 2s -v ./...; }

python_project() {
	cat >app.py <<-END
		import time
		def add(a, b)$(when syntax '' :)
		    $(when timeout 'time.sleep(30); ')return a $(when broken - +) b
	END
	cat >test_app.py <<-END
		import tempfile, unittest, app
		$(when moved '\n\n\n# More lines.')
		class AppTest(unittest.TestCase):
		    $(when moved 'def test_error_is_raised(self): self.assertRaises(TypeError, app.add)')
		    def test_adds(self):
		        self.assertEqual(app.add(1, 2), 3)
		    def test_old(self):
		        with tempfile.TemporaryDirectory() as path:
		            self.fail(f"cannot use {path} for {object()}")
		    $(when twin 'test_twin = test_old')
	END
}
tool_pytest() { python_project && pytest -p no:cacheprovider --timeout 2; }
tool_pytest-verbose() { python_project && pytest -p no:cacheprovider --timeout 2 -v; }
tool_unittest() { [[ $state != timeout ]] && python_project && python3 -m unittest; }
tool_unittest-verbose() { [[ $state != timeout ]] && python_project && python3 -m unittest -v; }

# js_project takes the test file's first line, and the last argument of a test with a time limit.
js_project() {
	echo '{"name": "'"${PWD##*/}"'", "version": "1.0.0", "scripts": {"test": "'"${3-}"'"}}' >package.json
	cat >app.js <<-END
		exports.add = (a, b) => $(when timeout 'new Promise((done) => setTimeout(done, 4000)) || ')a $(when broken - +) b$(when syntax ' +');
	END
	cat >app.test.js <<-END
		$1
		const assert = require("node:assert");
		const { add } = require("./app.js");
		$(when moved '\n\n// More lines.')
		describe("app", () => {
		  $(when moved 'it("throws an error when it fails", () => assert.throws(() => add(1n, 1)));')
		  it("adds", ${2-}async () => assert.strictEqual(await add(1, 2), 3));
		  it("old", () => assert.fail("known at " + new Date().toISOString()));
		  $(when twin 'it("twin", () => assert.fail("known at " + new Date().toISOString()));')
		});
	END
}
node_project() { js_project 'const { describe, it } = require("node:test");' '{ timeout: 1000 }, ' "${1-}"; }
tool_node-spec() { node_project && node --test --test-reporter spec; }
tool_node-tap() { node_project && node --test --test-reporter tap; }
tool_vitest() { js_project '' && vitest run --globals --testTimeout 1000; }
tool_jest() { js_project '' && jest --testTimeout 1000 --no-cache; }
tool_mocha() { js_project '' && mocha --timeout 1000 app.test.js; }

# In a monorepo, web always has the old failure, and api is in the state that is being recorded.
monorepo() {
	git init -q
	echo '{"name": "shop", "packageManager": "pnpm@'"$(pnpm --version)"'"}' >package.json
	printf 'packages:\n  - packages/*\n' >pnpm-workspace.yaml
	echo '{"tasks": {"test": {}}}' >turbo.json
	mkdir -p packages/{api,web}
	(cd packages/api && js_project '' '' 'vitest run --globals --testTimeout 1000')
	(cd packages/web && state=base && js_project '' '' 'vitest run --globals')
	pnpm install --offline >/dev/null 2>&1
}
tool_pnpm() { monorepo && pnpm -r --no-bail test; }
tool_turbo() { monorepo && turbo run test --continue --no-daemon; }

cargo_project() {
	mkdir src
	printf '[package]\nname = "app"\nversion = "0.1.0"\nedition = "2021"\n' >Cargo.toml
	cat >src/lib.rs
}
tool_cargo-test() {
	[[ $state != timeout ]] && cargo_project <<-END && RUST_BACKTRACE=0 cargo test --offline
		pub fn add(a: i32, b: i32) -> i32 { a $(when broken - +) b $(when syntax +) }
		$(when moved '\n\nfn unused_error() {}')
		#[cfg(test)]
		mod tests {
		    $(when moved '#[test] fn error_fails() {}')
		    #[test] fn adds() { assert_eq!(super::add(1, 2), 3); }
		    #[test] fn old() { panic!("known"); }
		    $(when twin '#[test] fn twin() { panic!("known"); }')
		}
	END
}
tool_cargo-build() {
	[[ $state != timeout ]] && cargo_project <<-END && cargo build --offline
		$(when moved '\n\nfn unused_error() {}')
		pub fn adds(a: i32, b: i32) -> i32 { a + $(when broken adds_b b) $(when syntax +) }
		pub fn old() -> i32 { "known" }
		$(when twin 'pub fn twin() -> i32 { "known" }')
	END
}

tool_tsc() {
	[[ $state != timeout ]] || return
	echo '{"compilerOptions": {"strict": true, "noEmit": true, "types": [], "lib": ["es5"]}}' >tsconfig.json
	cat >app.ts <<-END
		$(when moved '\n\nexport const error = 1;')
		export const add = (a: number, b: number) => a + $(when broken adds b) $(when syntax +);
		export const old: number = "known";
		$(when twin 'export const twin: number = "known";')
	END
	tsc "$@"
}
tool_tsc-pretty() { tool_tsc --pretty; }

tool_eslint() {
	[[ $state != timeout ]] || return
	echo 'export default [{ rules: { "no-undef": "error", "no-debugger": "error", "no-var": "warn" } }];' >eslint.config.mjs
	cat >app.mjs <<-END
		$(when moved '\n\n\n\n\n\n\n\n\n\nexport var error = 1;')
		export const add = (a, b) => a + $(when broken adds b) $(when syntax +);
		debugger;
	END
	when twin 'debugger;\n' >twin.mjs
	eslint
}

lint_project() {
	[[ $state != timeout ]] && cat >app.py <<-END
		$(when moved '\n\n\n\n\n\n\n\n\nerror = "failed"')
		def add(a: int, b: int) -> int$(when syntax '' :)
		    return a + $(when broken adds b)
		old = known
		$(when twin 'twin = known')
	END
}
tool_ruff() { lint_project && ruff check --no-cache --select F; }
tool_ruff-concise() { lint_project && ruff check --no-cache --select F --output-format concise; }
tool_mypy() { lint_project && mypy --cache-dir /dev/null app.py; }

tool_prettier() {
	[[ $state != timeout ]] || return
	echo 'old( )' >old.js
	echo "adds($(when broken ' ')$(when syntax +));" >adds.js
	when twin 'twin( )\n' >twin.js
	prettier --check .
}

# A script of no known kind. One of its messages has no word that says that it is a failure.
tool_script() {
	[[ $state != timeout && $state != syntax ]] || return
	echo "checking $PWD at $(date), pid $BASHPID"
	when moved 'docs/more.md is in order\n'
	when broken 'docs/adds.md lacks a title\n' 'docs/adds.md is in order\n'
	echo 'docs/old.md lacks a title'
	when twin 'docs/twin.md lacks a title\n'
}

for tool; do
	for state in base moved broken twin syntax timeout; do
		top=$scratch/$tool/$state/$(when moved lane-2 shop)
		mkdir -p "$top"
		printed=$(cd "$top" && "tool_$tool" 2>&1)
		[[ -n $printed ]] || continue

		echo "-- $state --"
		printf '%s\n' "$printed" | sed -E \
			-e "s#$top#$(when moved /cache/lanes/lane-2 /home/dev/shop)#g" \
			-e 's#/[^ "(]*/(node_modules|site-packages|lib/python[0-9.]*|src/(testing|time|runtime)|bin)/#/opt/\1/#g'
	done >"$out/$tool.txtar"
done
