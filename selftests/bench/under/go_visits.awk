# SPDX-License-Identifier: GPL-2.0-only
# Read the log of "shop serve", and then samples as "TID SECONDS:". Print how many were inside a
# visit and how many outside. Those taken between two readings of the clock count as neither.

NR == FNR {
	if ($1 != "visit")
		next
	n = ++visits[$2]
	calling[$2, n] = $3
	entered[$2, n] = $4
	leaving[$2, n] = $5
	returned[$2, n] = $6
	next
}

{
	time = $2 * 1e9
	for (n = visits[$1]; n && (time < calling[$1, n] || time > returned[$1, n]); n--)
		;
	outside += !n
	inside += n && time >= entered[$1, n] && time <= leaving[$1, n]
}

END { print inside + 0, outside + 0 }
