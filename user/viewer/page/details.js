// SPDX-License-Identifier: GPL-2.0-only
// What the page says of the selected windows.

/**
 * Windows may share samples, so only one window's are told apart by event.
 * @param {Kept} window
 * @param {string[]} events
 */
function samplesOf({ samples, samples_by_event }, events) {
	if (!samples_by_event || events.length < 2)
		return counted(samples, "sample");
	return events.map(name =>
		`${counted(Object.hasOwn(samples_by_event, name) ? samples_by_event[name] : 0, "sample")} of ${name}`).join(", ");
}

/** @param {Kept[]} some */
function nameWindows(some) {
	const typical = some.filter(window => window.typical).length;

	if (some.length === 1)
		return `window ${some[0].number}`;
	if (typical === some.length)
		return counted(typical, "typical window");
	return counted(some.length, "window") + (typical ? ` (${count(typical)} typical)` : "");
}

/**
 * @param {Kept[]} chosen
 * @param {string[]} events
 * @param {string} how They were chosen, or "".
 */
function showDetails(chosen, events, how) {
	const sum = (/** @type {string} */ key) => sumOf(chosen, key);
	const [first] = chosen, one = chosen.length === 1;
	const oneLabel = labelled && chosen.every(window => window.label === first.label);
	const details = [how, !one && `${wall(chosen.at(-1).wall_ns)} to ${wall(first.wall_ns)} each`,
		(one ? "" : "together ") + timesOf(sum("wall_ns"), sum("on_cpu_ns"), sum("off_cpu_ns"))];

	if (chosen.every(window => "sleeping_ns" in window))
		details.push(`${duration(sum("sleeping_ns"))} sleeping, ${duration(sum("waiting_ns"))} waiting for a CPU`);
	details.push(one ? samplesOf(first, events) : counted(sum("samples"), "sample"));
	if (one)
		details.push(`at ${seconds(first.at)}`, first.time_of_day, `thread ${first.tid} ${threadOf(first)}`);
	byId("label").textContent = oneLabel ? first.label : "";
	byId("label").hidden = !oneLabel;
	byId("chosen").textContent = nameWindows(chosen).replace(/^w/, "W");
	byId("chosen-detail").textContent = visible(details.filter(Boolean).join(" · "));
	byId("command").textContent = one ? first.perf_report : "";
	byId("command").hidden = !one;
}
