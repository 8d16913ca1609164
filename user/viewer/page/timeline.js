// SPDX-License-Identifier: GPL-2.0-only
// The page of a recording without windows: a strip of time, and the flame graph of a range of it.

/**
 * What report.c writes. See profile.h and bins.h for the tables.
 * @typedef {object} TimelineData
 * @property {string} recording
 * @property {string} perf_report
 * @property {string[]} warnings
 * @property {boolean} timed
 * @property {string} start_ns
 * @property {number} span_ns
 * @property {number} bin_ns
 * @property {number} bins
 * @property {string[]} events
 * @property {boolean} has_blocked
 * @property {string[]} frames
 * @property {[parent: number, frame: number][]} nodes
 * @property {[bin: number, event: number, samples: number][]} counts
 * @property {[bin: number, event: number, node: number, weight: number][]} cells
 */

/**
 * A sampled event, or the blocked time, with a figure for each bin.
 * @typedef {{ event: number, name: string, samples: number[], weights: number[] }} Series
 */

class TimelinePage {
	/** @param {TimelineData} data */
	constructor(data) {
		this.data = data;
		this.allSeries = data.events.map((name, event) => this.makeSeries(event, visible(name)));
		if (data.has_blocked)
			this.allSeries.push(this.makeSeries(EVENT_BLOCKED, "Blocked time"));
		this.menu = /** @type {HTMLSelectElement} */ (byId("event"));
		this.stacks = new Stacks(data);
		this.flame = new Flame(byId("graph"), this.stacks);
		this.strip = new Strip(data.bins, data.bin_ns, () => this.showRange(), bin => [this.barText(bin)]);
	}

	/**
	 * @param {number} wanted
	 * @param {string} name
	 * @returns {Series}
	 */
	makeSeries(wanted, name) {
		const samples = Array(this.data.bins).fill(0), weights = [...samples];

		for (const [bin, event, number] of this.data.counts)
			if (event === wanted)
				samples[bin] += number;
		for (const [bin, event, , weight] of this.data.cells)
			if (event === wanted)
				weights[bin] += weight;
		return { event: wanted, name, samples, weights };
	}

	get series() {
		return this.allSeries[this.menu.selectedIndex];
	}

	get isBlocked() {
		return this.series.event === EVENT_BLOCKED;
	}

	/** @param {number} weight */
	weightText(weight) {
		const { name } = this.series;

		if (this.isBlocked)
			return `${duration(weight)} blocked`;
		return /^(cpu|task)-clock\b/.test(name) ? `${duration(weight)} of CPU time` : `${count(weight)} ${name}`;
	}

	/** @param {number} bin */
	barText(bin) {
		const { samples, weights } = this.series;

		return this.isBlocked ? this.weightText(weights[bin]) : counted(samples[bin], "sample");
	}

	// perf's --time includes both ends.
	timeOption() {
		const { first, last } = this.strip, width = BigInt(this.data.bin_ns), start = BigInt(this.data.start_ns);
		const ends = [start + BigInt(first) * width, start + BigInt(last + 1) * width - 1n];

		return ` --time ${ends.map(ns => String(ns).padStart(10, "0").replace(/\d{9}$/, ".$&")).join(",")}`;
	}

	showRange() {
		const { data, series } = this, { first, last, isWhole } = this.strip;
		const chosen = series.samples.map((_, bin) => bin >= first && bin <= last);
		const samples = series.samples.reduce((sum, number, bin) => sum + (chosen[bin] ? number : 0), 0);
		const all = series.samples.reduce((sum, number) => sum + number, 0);
		const noun = this.isBlocked ? "wait" : "sample", weights = this.stacks.weigh(chosen, series.event);
		const whole = data.span_ns ? `Whole recording, ${duration(data.span_ns)}` : "Whole recording";
		const share = `${count(samples)} of ${counted(all, noun)}${this.isBlocked ? " began here" : ""}`;

		byId("chosen").textContent = isWhole ? whole : this.strip.rangeText(first, last);
		byId("chosen-detail").textContent = (isWhole ? counted(all, noun) : share) + (weights[ROOT] ? " ·" : "");
		byId("command").textContent = data.perf_report + (isWhole ? "" : this.timeOption());
		byId("everything").toggleAttribute("disabled", isWhole);
		this.flame.show(weights, (/** @type {number} */ weight) => this.weightText(weight),
			`No ${noun}s ${isWhole ? "were recorded" : "in this range"}.`);
	}

	showSeries() {
		const { series, isBlocked } = this, values = isBlocked ? series.weights : series.samples;
		const tallest = values.indexOf(Math.max(...values));

		byId("main").className = isBlocked ? "blocked" : "running";
		byId("strip-title").textContent = isBlocked ? "Blocked time" : "Samples over time";
		byId("strip-scale").textContent = [isBlocked ? "all threads together" : series.name,
			`each bar is ${duration(this.data.bin_ns)}`, `the tallest has ${this.barText(tallest)}`].join(" · ");
		this.strip.show(values);
		this.showRange();
	}

	/** @param {KeyboardEvent} event */
	press(event) {
		if (event.target === byId("search"))
			return;
		// In the flame graph, Esc has already reset the zoom.
		if (event.key === "Escape" && !event.defaultPrevented)
			this.strip.chooseWhole();
		if (event.key === "/") {
			event.preventDefault();
			byId("search").focus();
		}
	}

	listen() {
		const search = /** @type {HTMLInputElement} */ (byId("search"));

		this.menu.onchange = () => this.showSeries();
		byId("everything").onclick = () => {
			this.strip.chooseWhole();
			byId("strip").focus();
		};
		search.oninput = () => {
			this.stacks.search(search.value);
			this.flame.draw();
		};
		addEventListener("keydown", event => this.press(event));
		addEventListener("resize", () => {
			this.strip.drawAxis();
			this.flame.draw();
		});
	}

	start() {
		const { data, allSeries } = this, warnings = data.warnings.map(text => text.replace(/\n +/, "; "));

		document.title = visible(`${data.recording} · perfgate`);
		byId("recording").textContent = visible(data.recording);
		if (!data.timed && data.counts.length)
			warnings.push("The samples have no timestamps, so no range of time can be chosen; record with -T for that");
		byId("warnings").append(...warnings.map(text => element("p", text, "warning")));
		byId("events").hidden = allSeries.length < 2 || !data.counts.length;
		byId("main").hidden = !data.counts.length;
		byId("over-time").hidden = !data.span_ns;
		if (!data.counts.length)
			return;
		this.menu.append(...allSeries.map(({ name }) => element("option", name)));
		this.menu.selectedIndex = allSeries.findIndex(({ samples }) => samples.some(Boolean));
		this.listen();
		this.showSeries();
	}
}

new TimelinePage(JSON.parse(byId("data").textContent)).start();
