// SPDX-License-Identifier: GPL-2.0-only
// The selection, and everything that follows it.

const data = JSON.parse(byId("data").textContent);
const { summary, windows } = data;

const labelled = windows.some(window => "label" in window);
const wall = ns => (summary.lower_bounds ? "≥ " : "") + duration(ns);
const timesOf = (all, running, blocked) =>
	`${wall(all)}: ${duration(running)} on CPU, ${duration(blocked)} off`;

for (const recording of [data, data.before].filter(Boolean))
	for (const [index, window] of recording.windows.entries())
		Object.assign(window, { index, at: window.start_ns - recording.summary.start_ns });

const everything = slowIfAny(windows), names = new SelectionNames(windows);
const address = new Address(state, restore);
const graphs = new Graphs(data, () => address.save(), search);
const list = new WindowList((picked, event) => choose(combined(picked, event), "", true), () => address.save());
const plot = new Plot(byId("plot"), windows,
	summary.totals ? summary.totals.end_ns - summary.start_ns : 0, pick);
let chosen = everything, matching = [];

function showButtons() {
	enable(byId("everything"), chosen !== everything);
	enable(byId("magnify"), chosen.length > 1 && !sameWindows(chosen, plot.framed));
	enable(byId("unmagnify"), plot.magnified);
}

function showChoice(how = "") {
	const flags = flagsOf(chosen, windows.length);

	list.chosen = chosen === everything ? [] : flags;
	list.draw();
	plot.show(chosen, flags, chosen === everything);
	showDetails(chosen, data.events, how);
	showButtons();
	graphs.show(chosen);
}

// The list stays while its own rows, or one of its windows after another, are looked at.
function updateList(fromList) {
	const one = chosen.length === 1;

	if (fromList)
		return;
	if (!one)
		list.hold(chosen);
	else if (!list.windows.includes(chosen[0]))
		list.hold(chosen[0].typical ? windows : everything);
	list.turnTo(one ? chosen[0] : null);
}

function choose(picked, how, fromList = false) {
	chosen = picked?.length ? picked : everything;
	plot.reveal(chosen);
	updateList(fromList);
	showChoice(how);
	address.save();
}

// Ctrl adds, or takes away what is there already. Shift adds all the durations between.
function combined(picked, event) {
	if (chosen === everything || !event)
		return picked;
	if (event.ctrlKey || event.metaKey)
		return without(picked, chosen).length ? union(chosen, picked) : without(chosen, picked);
	if (!event.shiftKey)
		return picked;

	const both = union(chosen, picked);

	return windows.slice(both[0].index, both.at(-1).index + 1);
}

function pick(picked, event, how) {
	const result = combined(picked, event);

	choose(result, result === picked ? how : "");
}

function markMatches() {
	const flags = graphs.matchingWindows();

	plot.matches = list.matches = flags;
	matching = slowIfAny(windows.filter(({ index }) => flags?.[index]));
	byId("select-matches").hidden = !matching.length;
	byId("select-matches").textContent =
		`Select ${counted(matching.length, matching[0]?.typical ? "typical match" : "match").replace(/hs$/, "hes")}`;
}

function search() {
	markMatches();
	redraw();
	list.draw();
	address.save();
}

function magnify(framed) {
	plot.frame(framed);
	plot.draw();
	showButtons();
	address.save();
}

function redraw() {
	plot.draw();
	graphs.draw();
}

function state() {
	return {
		select: chosen !== everything && names.nameOf(chosen),
		plot: plot.magnified && names.nameOf(plot.framed),
		baseline: graphs.baseline && names.nameOf(graphs.baseline),
		sort: list.order !== "number" && list.order,
		...graphs.state(),
	};
}

function restore(fields) {
	const unknown = [], order = fields.get("sort") ?? "number";
	const [selected, framed, baseline] = ["select", "plot", "baseline"].map(field => {
		const name = fields.get(field), found = name && names.find(name);

		if (name && !found)
			unknown.push(`The address names window ${name.slice(0, 60)}, which is not on this page` + (windows.length ?
				`: its ${counted(windows.length, "window")} ${windows.length > 1 ? "are" : "is"} numbered from ` +
				`${windows[0].number} to ${windows.at(-1).number}.` : "."));
		return found || null;
	});

	if (!windows.length)
		return unknown;
	chosen = selected ?? everything;
	plot.frame(framed ?? windows);
	graphs.baseline = baseline;
	unknown.push(...graphs.restore(fields));
	list.sort(list.columns.some(([key]) => key === order.replace(/^-/, "")) ? order : "number");
	updateList(false);
	markMatches();
	showChoice();
	return unknown;
}

showOverview(data, pick);
if (!windows.some(window => !window.typical) && (summary.chosen_from !== "typical" || !windows.length))
	showNoSlowWindow(summary, windows.length > 0);
onPress(byId("everything"), () => {
	choose(everything);
	byId("plot").focus();
});
onPress(byId("magnify"), () => magnify(chosen));
onPress(byId("unmagnify"), () => magnify(windows));
onPress(byId("select-matches"), event => pick(matching, event, "matching the search"));
if (windows.length) {
	addEventListener("resize", redraw);
	matchMedia("(prefers-color-scheme: dark)").addEventListener("change", redraw);
}
address.follow();
