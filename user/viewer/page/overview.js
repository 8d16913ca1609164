// SPDX-License-Identifier: GPL-2.0-only
// What the page says of the whole recording, whatever is selected.

function showFigures({ totals, listed, lower_bounds, matching }, windows) {
	const figures = [[lower_bounds ? "calls seen" : "windows", totals ? count(totals.windows) : "unknown"],
		["kept", count(totals ? totals.kept - (totals.typical ?? 0) : listed)]];

	for (const key of ["typical", "abandoned", "unreadable_labels"])
		if (totals?.[key])
			figures.push([key.replace("_", " "), count(totals[key])]);
	for (const [name, { approximate_ns }] of Object.entries(totals?.percentiles ?? {}))
		figures.push([`${name}, approx.`, wall(approximate_ns)]);
	if (windows.length)
		figures.push([matching < listed ? "slowest shown" : "slowest", wall(windows[0].wall_ns)]);
	for (const [name, value] of figures)
		byId("figures").appendChild(element("div")).append(element("dt", name), element("dd", value));
}

// A row for each doubling.
function showHistogram({ totals, slower_than_ns }) {
	const rows = [];

	for (const [from, , windows] of totals?.histogram ?? []) {
		const row = Math.floor(Math.log2(Math.max(from, 1)));

		rows[row] = (rows[row] ?? 0) + windows;
	}
	if (!rows.length)
		byId("histogram").replaceWith(element("p", totals ? "There were none." : "The totals are cut off."));

	const most = Math.max(...rows.filter(Boolean));

	for (let row = rows.length - 1; rows.length && row >= rows.findIndex(Boolean); row--) {
		const bar = element("div"), windows = rows[row] ?? 0;
		const line = tableRow([`≥ ${duration(row ? 2 ** row : 0)}`, bar, count(windows)]);

		bar.style.width = `${100 * Math.log1p(windows) / Math.log1p(most)}%`;
		line.classList.toggle("kept", 2 ** (row + 1) > slower_than_ns);
		byId("histogram").append(line);
	}
}

function showOverview(summary, windows) {
	const kept = summary.slower_than_ns ?
		`windows of ${duration(summary.slower_than_ns)} or more were kept` : "every window was kept";

	document.title = visible(`${summary.recording} · perfgate`);
	byId("triggers").textContent = visible(summary.triggers);
	byId("subtitle").textContent = visible(`${summary.recording} · ${kept}`);
	for (const warning of summary.warnings)
		byId("warnings").append(element("p", warning.replace(/\n +/, ". "), "warning"));
	for (const note of summary.notes)
		byId("warnings").append(element("p", note, "note"));
	if (summary.lower_bounds)
		byId("histogram-title").textContent = "Calls seen";
	showFigures(summary, windows);
	showHistogram(summary);
}
