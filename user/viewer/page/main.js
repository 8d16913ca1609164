// SPDX-License-Identifier: GPL-2.0-only
// The selection, and everything that follows it.

const LISTED = 50;

const data = JSON.parse(byId("data").textContent);
const { summary, windows } = data;

for (const window of windows)
	window.at = window.start_ns - summary.start_ns;

const stacks = new Stacks(data);
const running = new Flame(byId("running"), stacks), blocked = new Flame(byId("blocked"), stacks);
const plot = new Plot(byId("plot"), windows,
	summary.totals ? summary.totals.end_ns - summary.start_ns : 0, choose);
let chosen;

function showChoice() {
	const sum = key => chosen.reduce((total, window) => total + window[key], 0);
	const [first] = chosen, one = chosen.length === 1;
	const details = [timesOf(sum("wall_ns"), sum("on_cpu_ns"), sum("off_cpu_ns")),
		counted(sum("samples"), "sample")];

	if (one)
		details.push(`at ${seconds(first.at)}`, `thread ${first.tid} ${threadOf(first)}`);
	byId("chosen").textContent = one ? `Window ${first.number}` : counted(chosen.length, "window");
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
			...[window.wall_ns, window.on_cpu_ns, window.off_cpu_ns].map(duration),
			count(window.samples), count(window.blocked_samples), String(window.tid), threadOf(window)]);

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
	const isTime = /^(cpu|task)-clock\b/.test(name);

	running.show(stacks.weigh(flags, Math.max(event, 0)),
		weight => isTime ? `${duration(weight)} of ${name}` : `${count(weight)} ${name}`, "No samples.");
	blocked.show(stacks.weigh(flags, EVENT_BLOCKED), duration,
		data.has_blocked ? "No blocked stacks." : "Blocked stacks were not recorded.");
}

function choose(picked) {
	const flags = new Uint8Array(windows.length);

	for (const window of picked)
		flags[window.number - 1] = 1;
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
	const window = windows[/^#(\d+)$/.exec(location.hash)?.[1] - 1];

	choose(window ? [window] : windows);
}

function redraw() {
	plot.draw();
	running.draw();
	blocked.draw();
}

showOverview(summary, windows);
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
