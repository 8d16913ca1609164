// SPDX-License-Identifier: GPL-2.0-only
// The selection, and everything that follows it.

const LISTED = 50;

const data = JSON.parse(byId("data").textContent);
const { summary, windows } = data;

const labelled = windows.some(window => "label" in window);
const wall = ns => (summary.lower_bounds ? "≥ " : "") + duration(ns);
const timesOf = (all, running, blocked) =>
	`${wall(all)}: ${duration(running)} on CPU, ${duration(blocked)} off`;

for (const [index, window] of windows.entries())
	Object.assign(window, { index, at: window.start_ns - summary.start_ns });

const stacks = new Stacks(data);
const running = new Flame(byId("running"), stacks), blocked = new Flame(byId("blocked"), stacks);
const plot = new Plot(byId("plot"), windows,
	summary.totals ? summary.totals.end_ns - summary.start_ns : 0, choose);
let chosen;

// Windows may share samples, so only one window's are told apart by event.
function samplesOf({ samples, samples_by_event }) {
	if (!samples_by_event || data.events.length < 2)
		return counted(samples, "sample");
	return data.events.map(name =>
		`${counted(Object.hasOwn(samples_by_event, name) ? samples_by_event[name] : 0, "sample")} of ${name}`).join(", ");
}

function showChoice() {
	const sum = key => chosen.reduce((total, window) => total + window[key], 0);
	const [first] = chosen, one = chosen.length === 1;
	const details = [timesOf(sum("wall_ns"), sum("on_cpu_ns"), sum("off_cpu_ns"))];

	if (chosen.every(window => "sleeping_ns" in window))
		details.push(`${duration(sum("sleeping_ns"))} sleeping, ${duration(sum("waiting_ns"))} waiting for a CPU`);
	details.push(one ? samplesOf(first) : counted(sum("samples"), "sample"));
	if (one)
		details.push(`at ${seconds(first.at)}`, ...first.time_of_day ? [first.time_of_day] : [],
			`thread ${first.tid} ${threadOf(first)}`);
	byId("label").textContent = one && labelled ? first.label : "";
	byId("label").hidden = !one || !labelled;
	byId("chosen").textContent = one ? `Window ${first.number}` :
		counted(chosen.length, summary.chosen_from === "typical" ? "typical window" : "window");
	byId("chosen-detail").textContent = first ? visible(details.join(" · ")) : "";
	byId("command").textContent = one ? first.perf_report : "";
	byId("command").hidden = !one;
	showButtons();
}

function showButtons() {
	const all = chosen.length === windows.length;

	byId("everything").disabled = all;
	byId("magnify").disabled = !plot.magnified && (all || chosen.length < 2);
	byId("magnify").textContent = plot.magnified ? "Zoom out" : "Zoom to selection";
}

function showList(listed) {
	byId("list-title").textContent = listed.length > LISTED ?
		`The slowest ${LISTED} of ${count(listed.length)}` : "Slowest first";
	byId("list").tBodies[0].replaceChildren(...listed.slice(0, LISTED).map(window => {
		const row = tableRow([element("button", window.number), seconds(window.at),
			wall(window.wall_ns), ...[window.on_cpu_ns, window.off_cpu_ns].map(duration),
			count(window.samples), count(window.blocked_samples), String(window.tid), threadOf(window),
			...labelled ? [window.label] : []]);

		row.window = window;
		row.onclick = () => {
			choose([window]);
			byId("chosen").scrollIntoView({ block: "nearest" });
		};
		return row;
	}));
}

function showFlames(flags) {
	const event = byId("event").selectedIndex, name = visible(data.events[event] ?? "");
	const { included, corrections } = new Groups(data, flags);
	const isTime = /^(cpu|task)-clock\b/.test(name);

	running.show(stacks.weigh(included, Math.max(event, 0)),
		weight => isTime ? `${duration(weight)} of ${name}` : `${count(weight)} ${name}`, "No samples.");
	blocked.show(stacks.weigh(included, EVENT_BLOCKED, corrections), duration,
		data.has_blocked ? "No blocked stacks." : "Blocked stacks were not recorded.");
}

function choose(picked) {
	const flags = new Uint8Array(windows.length);

	for (const window of picked)
		flags[window.index] = 1;
	// The list stays while one window after another is looked at.
	if (!chosen || picked.length !== 1)
		showList(chosen ? picked : windows);
	chosen = picked;
	for (const row of byId("list").tBodies[0].rows)
		row.ariaCurrent = chosen.length === 1 && row.window === chosen[0] ? "true" : null;
	plot.show(chosen, flags);
	showChoice();
	showFlames(flags);
}

function chooseFromAddress() {
	const wanted = Number(/^#(\d+)$/.exec(location.hash)?.[1]);
	const window = windows.find(({ number }) => number === wanted);

	choose(window ? [window] : windows);
}

function redraw() {
	plot.draw();
	running.draw();
	blocked.draw();
}

showOverview(summary, windows);
if (labelled)
	byId("list").tHead.rows[0].append(element("th", "Label"));
byId("event").append(...data.events.map(name => element("option", name)));
byId("event").hidden = data.events.length < 2;
byId("event").onchange = () => choose(chosen);
byId("everything").onclick = () => {
	choose(windows);
	byId("plot").focus();
};
byId("magnify").onclick = () => {
	plot.frame(plot.magnified ? windows : chosen);
	plot.draw();
	showButtons();
};
byId("search").oninput = ({ target }) => {
	stacks.search(target.value);
	running.draw();
	blocked.draw();
};
addEventListener("keydown", event => {
	if (event.key === "/" && event.target !== byId("search")) {
		event.preventDefault();
		byId("search").focus();
	}
});
addEventListener("resize", redraw);
addEventListener("hashchange", chooseFromAddress);
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", redraw);
chooseFromAddress();
