# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2016 # the variables in quotes are jq's
# The recipes for PostgreSQL and nginx, against the servers' own logs.
# A busy machine can make any request slow, so windows beyond the expected ones are no fault.
# shellcheck source=selftests/e2e/lib.sh
. "${BASH_SOURCE%/*}/lib.sh"

# expect_of_windows WHAT JQ [OPTION...]: it holds of the array of windows.
expect_of_windows() {
	jq -se "${@:3}" "map(select(.outcome)) | $2" perf.data.windows >/dev/null ||
		fail "not so: $1: $(head -c 3000 perf.data.windows)"
}

postgres=/usr/lib/postgresql/15/bin

# The copy finds its other files by their place beside it. It refuses to run as root.
start_postgres() {
	local as_nobody=(setpriv --reuid nobody --regid nogroup --clear-groups)

	install -D -t ".$postgres" "$postgres/postgres"
	ln -s "$postgres/../lib" ".$postgres/../lib"
	ln -s /usr/share usr/share
	install -d -o nobody cluster
	"${as_nobody[@]}" "$postgres/initdb" -U nobody --no-sync --locale C -A trust cluster >/dev/null
	"${as_nobody[@]}" ".$postgres/postgres" -D cluster -k "$PWD/cluster" -h '' -F \
		-c log_min_duration_statement=0 -c log_line_prefix= 2>>postgres.log &
	server=$!
	# Its children leave the test's process group.
	trap 'kill -INT "$server"; wait "$server"' EXIT
	export PGHOST=$PWD/cluster PGUSER=nobody PGDATABASE=postgres
	eventually "$postgres/pg_isready" -q
}

# A reply is sent before its query's last probe.
has_no_client() { ! pgrep -P "$server" -f '\[local\]' >/dev/null; }

# record_queries OPTION...: 55 simple queries and 55 prepared ones. Five of each sleep.
record_queries() {
	local i kind

	for kind in simple prepared; do
		for i in {1..50}; do
			echo "SELECT '$kind', $i;"
			((i % 10)) || echo "SELECT '$kind', pg_sleep(0.03), 'née \"$i\"';"
		done >"$kind.sql"
	done
	: >postgres.log
	eventually has_no_client
	attach "$@" --slower-than 20ms -p "$server"
	for kind in simple prepared; do
		"$postgres/pgbench" -n -t 1 -M "$kind" -f "$kind.sql" >/dev/null
	done
	eventually has_no_client
	detach
	jq -R 'capture("duration: [0-9.]+ ms  (statement|execute [^:]*): (?<text>.*)").text' postgres.log >logged
	expect "queries logged" "$(wc -l <logged)" 110
}

# expect_queries REGEX: of the logged queries that match, the sleeps are kept, and no other is named.
expect_queries() {
	expect_of_windows "the labels are the log's queries" '
		($logged | map(select(test($kind)))) as $log | map(.label) as $labels
		| $labels - $log == [] and ($labels | unique | length) == length
		and ($labels | map(select(test("pg_sleep"))) | sort) == ($log | map(select(test("pg_sleep"))) | sort)' \
		--slurpfile logged logged --arg kind "$1"
}

schedule tool postgresql_names_its_slow_queries
postgresql_names_its_slow_queries() {
	marks=(-B -N)
	start_postgres
	record_queries --from usdt:postgresql:query__start --label 'str(arg0)' --to usdt:postgresql:query__done
	expect_windows 55
	expect_queries simple
	record_queries --in PortalRun --label 'str(*(arg0+56))'
	expect_windows 110
	expect_queries 'simple|prepared'
}

nginx_files=${BASH_SOURCE%/*}/../targets/nginx

# record_requests OPTION...: 20 slow requests that overlap, with 40 fast ones among them.
record_requests() {
	marks=(-B -N)
	cp /usr/sbin/nginx .
	./nginx -p "$PWD" -c "$nginx_files/nginx.conf" -e stderr 2>nginx.err &
	server=$!
	eventually pgrep -P "$server" >/dev/null
	attach "$@" --slower-than 50ms -p "$server"
	python3 "$nginx_files/overlap.py" >requests
	detach
	kill "$server"
	wait "$server"
	expect "requests logged" "$(wc -l <access.log)" 60
}

schedule tool nginx_requests_overlap
nginx_requests_overlap() {
	record_requests --from ngx_http_create_request%return --key retval --to ngx_http_free_request --key arg0
	expect_windows 60
	expect_no_warning 'no sample fell'
	expect_of_windows "each slow request in the log has one window, with its own start and end" '
		. as $windows | ($requests | INDEX(.uri)) as $times
		| [$log[] | select(.seconds >= 0.05) | $times[.uri] // empty | . as $request | $windows
		   | map(select(.start_ns >= $request.sent and .start_ns <= $request.forwarded
				and .end_ns >= $request.released and .end_ns <= $request.answered)) | length]
		== [range(20) | 1]' --slurpfile requests requests --slurpfile log access.log
}

schedule tool nginx_without_a_key
nginx_without_a_key() {
	record_requests --from ngx_http_create_request%return --to ngx_http_free_request
	expect_windows 40 20
	expect_text record.err 'warning: .*overlap.*--key'
}
