// SPDX-License-Identifier: GPL-2.0-only
// What the page says of the whole recording, whatever is selected.

const LABELS_AT_ONCE = 100;

// The slow windows are the slowest of all, so their numbers are exact ranks.
function percentileButton(name, text, totals, windows, pick) {
	const share = Number((100 - name.slice(1)).toFixed(1)), rank = Math.ceil(totals.windows * share / 100);
	const slowest = windows.filter(({ number, typical }) => number <= rank && !typical);
	const button = element("button", text, "plain");
	const title = `${slowest.length < rank ? "those kept of " : ""}the slowest ${share}%`;

	button.title = `Select ${title}`;
	button.id = name.replace(".", "");
	onPress(button, event => pick(slowest, event, title));
	return slowest.length ? button : text;
}

function showFigures({ totals, listed, lower_bounds, matching }, windows, pick) {
	const figures = [[lower_bounds ? "calls seen" : "windows", totals ? count(totals.windows) : "unknown"],
		["kept", count(totals ? totals.kept - (totals.typical ?? 0) : listed)]];

	for (const key of ["typical", "abandoned", "unreadable_labels"])
		if (totals?.[key])
			figures.push([key.replace("_", " "), count(totals[key])]);
	for (const [name, { approximate_ns }] of Object.entries(totals?.percentiles ?? {}))
		figures.push([`${name}, approx.`, percentileButton(name, wall(approximate_ns), totals, windows, pick)]);
	if (windows.length)
		figures.push([matching < listed ? "slowest shown" : "slowest", wall(windows[0].wall_ns)]);
	for (const [name, value] of figures) {
		const figure = byId("figures").appendChild(element("div"));

		figure.append(element("dt", name), element("dd"));
		figure.lastChild.append(value);
	}
}

// A row for each doubling.
function showHistogram({ totals }, listed, pick) {
	const rows = [], kept = grouped(listed, ({ wall_ns }) => Math.floor(Math.log2(Math.max(wall_ns, 1))));

	for (const [from, , windows] of totals?.histogram ?? []) {
		const row = Math.floor(Math.log2(Math.max(from, 1)));

		rows[row] = (rows[row] ?? 0) + windows;
	}
	if (!rows.length)
		byId("histogram").replaceWith(element("p", totals ? "There were none." : "The totals are cut off."));

	byId("histogram-help").hidden = !rows.length || !listed.length;

	const most = Math.max(...rows.filter(Boolean));

	for (let row = rows.length - 1; rows.length && row >= rows.findIndex(Boolean); row--) {
		const bar = element("div"), windows = rows[row] ?? 0;
		const from = `≥ ${duration(row ? 2 ** row : 0)}`;
		const line = tableRow([kept.has(row) ? element("button", from, "plain") : from, bar, count(windows)]);

		bar.style.width = `${100 * Math.log1p(windows) / Math.log1p(most)}%`;
		if (kept.has(row)) {
			line.className = "kept";
			line.title = `Select the kept windows of ${duration(2 ** row)} to ${duration(2 ** (row + 1))}`;
			onPress(line, event => pick(slowIfAny(kept.get(row)), event));
		}
		byId("histogram").append(line);
	}
}

function showLabels(windows, pick) {
	const labels = [...grouped(windows, window => window.label)]
		.map(([label, members]) => ({ label, members, total: sumOf(members, "wall_ns") }))
		.sort((a, b) => b.total - a.total);
	const table = byId("labels"), more = byId("more-labels");

	more.onclick = () => {
		const rows = labels.slice(table.rows.length, table.rows.length + LABELS_AT_ONCE).map(({ label, members, total }) => {
			const row = tableRow([element("button", label, "plain"), count(members.length), wall(total)]);

			row.title = label;
			onPress(row, event => pick(members, event));
			return row;
		});

		table.append(...rows);
		if (document.activeElement === more)
			rows[0].querySelector("button").focus();
		more.hidden = table.rows.length === labels.length;
	};
	more.click();
	byId("by-label").hidden = false;
}

function showOverview({ summary, windows, before }, pick) {
	const kept = summary.slower_than_ns ?
		`windows of ${duration(summary.slower_than_ns)} or more were kept` : "every window was kept";

	document.title = visible(`${summary.recording} · perfgate`);
	byId("triggers").textContent = visible(summary.triggers);
	byId("subtitle").textContent = visible(`${summary.recording} · ${kept}` +
		(before ? ` · before: ${before.summary.recording}, ${before.summary.triggers}` : ""));
	for (const warning of summary.warnings)
		byId("warnings").append(element("p", oneLine(warning), "warning"));
	for (const note of summary.notes)
		byId("warnings").append(element("p", note, "note"));
	if (summary.lower_bounds)
		byId("histogram-title").textContent = "Calls seen";
	byId("typical-key").hidden = !windows.some(window => window.typical);
	showFigures(summary, windows, pick);
	showHistogram(summary, windows, pick);
	arrowsMoveAmongButtons(byId("labels"));
	if (labelled)
		showLabels(slowIfAny(windows), pick);
}
