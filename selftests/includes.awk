# SPDX-License-Identifier: GPL-2.0-only
# Report each #include in the files of user/ that does not point downwards.
# layers has a line of folders for each level, from the top; folders has those that exist.

function report(text) {
	print FILENAME ":" FNR ": " text
	found = 1
}

BEGIN {
	levels = split(layers, lines, "\n")
	for (i = 1; i <= levels; i++)
		for (j = split(lines[i], names, " "); j > 0; j--)
			level[names[j]] = i
	for (j = split(folders, names, " "); j > 0; j--)
		exists[names[j]] = 1
}

FNR == 1 {
	split(FILENAME, path, "/")
	from = path[2]
	# The examples are users' programs, which see only the installed headers.
	if (from == "examples")
		from = "include"
	if (!(from in level))
		report("the folder " from " is not among the layers in selftests/lint")
}

from in level && /^[ \t]*#[ \t]*include[ \t]*["<][^">]*\// {
	split($0, quoted, /["<>]/)
	split(quoted[2], path, "/")
	to = path[1] == "user" ? path[2] : path[1]
	if (to == "..")
		report("name " quoted[2] " by its folder, without ..")
	else if (to == from || !(to in exists))
		next
	else if (!(to in level))
		report("the folder " to " is not among the layers in selftests/lint")
	else if (level[to] <= level[from])
		report(from " may not include " quoted[2] ", as " to " is not below it")
}

END { exit found }
