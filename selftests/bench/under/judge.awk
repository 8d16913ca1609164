# SPDX-License-Identifier: GPL-2.0-only
# Reads "perf script -F tid,ip,sym,dso" of a recording with DWARF stacks. The function "name" must be
# in each stack if "wanted" is 1, and in none if it is 0. Prints how many stacks agree, disagree, and
# are cut short by perf before they tell. The last two kinds also go to the file "doubts".
# "cold" may give the function's cold part in "program", as two offsets of 16 hexadecimal digits.
function is_cold(ip, file) {
	ip = substr("0000000000000000", length(ip) + 1) ip
	return file == "(" program ")" && ip >= bounds[1] "" && ip < bounds[2] ""
}
BEGIN {
	split(cold, bounds, " ")
	RS = ""
}
{
	found = whole = 0
	for (i = 3; i < NF; i++) {
		found += $i == name || ($i == "[unknown]" && is_cold($(i - 1), $(i + 1)))
		whole += $i ~ /^(__libc_start_main|start_thread|_dl_start|_start$)/
		# perf also stops at a clone() that has called nothing: it has no unwind data there.
		whole += $i ~ /^_*clone3?$/ && $(i - 2) ~ /^\(\//
	}
	verdict = !found && !whole ? "cut" : (found > 0) == wanted ? "agree" : "disagree"
	count[verdict]++
	if (verdict != "agree")
		print verdict ": " $0 "\n" >doubts
}
END { print count["agree"] + 0, count["disagree"] + 0, count["cut"] + 0 }
