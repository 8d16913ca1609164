// SPDX-License-Identifier: GPL-2.0-only
// Why there is nothing to show, and what to do about it.

/**
 * @param {any} summary As summary.c writes it.
 * @returns {string[]} What was seen, and what to do.
 */
function whyNoSlowWindow({ totals, listed, slower_than_ns, triggers, lower_bounds }) {
	if (listed > (totals?.typical ?? 0))
		return [`The recording has ${counted(listed, "window")}, but the options of perfgate report match none.`,
			"Run it again without the options that choose windows; perfgate windows --by label lists the labels."];
	if (!totals)
		return ["The windows file is cut off before its first window.",
			"Copy it again, or record again and let perfgate finish."];
	if (!totals.windows)
		return [lower_bounds ? `No sample fell in a call of ${triggers}.` : `No window of ${triggers} opened and closed.`,
			"Check that the program reaches that code while it is recorded, and that any --if can hold. " +
			"perfgate record --dry-run shows what a name means."];
	if (totals.lost_windows)
		return [`${counted(totals.lost_windows, "window")} could not be kept, for want of buffer space.`,
			"Record again with a higher --slower-than, so that fewer are kept."];
	return [`${counted(totals.windows, "window")} ${totals.windows === 1 ? "was" : "were"} seen, and none lasted ` +
		`${duration(slower_than_ns)}. The slowest took less than ${duration(totals.histogram.at(-1)?.[1] ?? 0)}.`,
	"Record for longer, or with a lower threshold: " +
		`--slower-than ${Math.max(Math.floor((totals.percentiles.p99?.from_ns ?? 0) / 1000), 1)}us ` +
		"would keep about the slowest 1%. --windows keeps them all."];
}

/**
 * @param {any} summary
 * @param {boolean} hasTypical Those can still be shown.
 */
function showNoSlowWindow(summary, hasTypical) {
	byId("nothing").append(element("h2", hasTypical ? "No slow window was kept" : "No window to show"),
		...whyNoSlowWindow(summary).map(text => element("p", text)));
	byId("nothing").hidden = false;
	for (const id of ["kept", "details", "graphs", "listing"])
		byId(id).hidden = !hasTypical;
}

/**
 * @param {Kept[]} chosen
 * @param {string} event
 */
function whyNoSamples(chosen, event) {
	const these = chosen.length === 1 ? "This window" : "These windows";

	if (chosen.some(window => window.samples_by_event ? window.samples_by_event[event] > 0 : window.samples))
		return `No samples. ${these} had some, but perf script showed none: check its options, and the warnings above.`;
	return `No samples. ${these} spent ${duration(sumOf(chosen, "on_cpu_ns"))} on the CPU, and no sample of ` +
		`${event} fell in that time. Select more windows, or record with a higher -F or a lower -c.`;
}

/**
 * @param {Kept[]} chosen
 * @param {boolean} recorded
 */
function whyNoBlockedStacks(chosen, recorded) {
	const off = sumOf(chosen, "off_cpu_ns"), these = chosen.length === 1 ? "This window" : "These windows";

	if (!recorded)
		return "Blocked stacks were not recorded. Record with --slower-than TIME, or add -e context-switches.";
	return off ? `No blocked stacks, though ${duration(off)} was spent off the CPU. Select more windows.` :
		`No blocked stacks. ${these} never left the CPU.`;
}
