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
 * @property {[bin: number, event: number, node: number, weight: number, samples?: number][]} cells
 * @property {TimelineData} [before] If there is one, neither has times or counts, and all is in bin 0.
 */

/**
 * A sampled event, or the blocked time, with a figure for each bin.
 * @typedef {{ event: number, name: string, samples: number[], weights: number[] }} Series
 */

class TimelinePage {
	/** @param {TimelineData} data */
	constructor(data) {
		this.data = data;
		if (data.before) {
			data.bins = data.bin_ns = 1;
			data.counts = data.cells.map(([bin, event, , , samples]) => [bin, event, samples]);
		}
		this.allSeries = data.events.map((name, event) => this.makeSeries(event, visible(name)));
		if (data.has_blocked)
			this.allSeries.push(this.makeSeries(EVENT_BLOCKED, "Blocked time"));
		this.menu = menuById("event");
		this.usualSeries = Math.max(this.allSeries.findIndex(({ samples }) => samples.some(Boolean)), 0);
		this.address = new Address(() => this.state(), fields => this.restore(fields));

		const changed = () => {
			this.showRange();
			this.address.save();
		};

		this.framing = new Framing(data.before ? [data, data.before] : [data], { zoom: byId("graph") },
			{ zoomed: () => this.address.save(), searched: () => this.search(), restacked: changed });
		this.flame = this.framing.flames.zoom;
		this.strip = new Strip(data.bins, data.bin_ns, changed, bin => [this.barText(bin)]);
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
		return isClock(name) ? `${duration(weight)} of CPU time` : `${count(weight)} ${name}`;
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

	/** @returns {?Comparison} */
	comparison() {
		const { data } = this;

		return data.before ? {
			sides: [data.before, data].map(recording => ({ recording, included: [true], calls: 0 })),
			headings: ["Before", "After"],
			title: `Against ${data.before.recording}`,
			note: "Without windows there are no calls to divide by. These totals compare only if both recordings " +
				"cover the same work; otherwise go by the shares. A row includes its callees, and Self is the part without them.",
		} : null;
	}

	showRange() {
		const { data, series } = this, { first, last, isWhole } = this.strip;
		const chosen = series.samples.map((_, bin) => bin >= first && bin <= last);
		const samples = series.samples.reduce((sum, number, bin) => sum + (chosen[bin] ? number : 0), 0);
		const all = series.samples.reduce((sum, number) => sum + number, 0);
		const noun = this.isBlocked ? "wait" : "sample", { stacks } = this.framing;
		const weights = stacks.withDescendants(stacks.tally({ recording: data, included: chosen }, series.event).weights);
		const event = this.isBlocked ? null : data.events[series.event], comparison = this.comparison();
		const compared = comparison && (this.isBlocked ? data.before.has_blocked : data.before.events.includes(event)) ?
			compareFlames(stacks, comparison, event) : null;
		const whole = data.span_ns ? `Whole recording, ${duration(data.span_ns)}` : "Whole recording";
		const share = `${count(samples)} of ${counted(all, noun)}${this.isBlocked ? " began here" : ""}`;

		byId("chosen").textContent = isWhole ? whole : this.strip.rangeText(first, last);
		byId("chosen-detail").textContent = (isWhole ? counted(all, noun) : share) + (weights[ROOT] ? " ·" : "");
		byId("command").textContent = data.perf_report + (isWhole ? "" : this.timeOption());
		enable(byId("everything"), !isWhole);
		byId("width-help").hidden = Boolean(compared);
		this.framing.table.show(comparison, event ?? data.events[0]);
		this.flame.show(stacks, compared?.widths ?? weights, (/** @type {number} */ weight) => this.weightText(weight),
			`No ${noun}s ${isWhole ? "were recorded" : "in this range"}.`, compared);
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

	search() {
		this.flame.draw();
		this.address.save();
	}

	state() {
		const { first, last, isWhole } = this.strip, width = this.data.bin_ns;

		return {
			select: !isWhole && [first, last + 1].map(bin => seconds(bin * width, 9).replace(/\.?0* s$/, "")).join("-"),
			event: this.menu.selectedIndex !== this.usualSeries && this.series.name,
			...this.framing.state(),
		};
	}

	/** @param {URLSearchParams} fields The range is in seconds from the first sample. */
	restore(fields) {
		const range = fields.get("select"), event = fields.get("event"), { bins, bin_ns } = this.data;
		const [first, end] = (range ?? "").split("-").map(text => Math.round(Number(text) * 1e9) / bin_ns);
		const isHere = first >= 0 && first < bins && end > first;
		const index = this.allSeries.findIndex(({ name }) => name === event);

		this.strip.outline(isHere ? Math.floor(first) : 0, isHere ? Math.ceil(end) - 1 : bins - 1);
		this.menu.selectedIndex = index < 0 ? this.usualSeries : index;
		this.framing.restore(fields);
		this.showSeries();
		return [range && !isHere && `The address names the seconds “${range}”, which are not in this recording.`,
			event && index < 0 && `This page has no event “${event}”.`].filter(Boolean);
	}

	/** @param {KeyboardEvent} event */
	press(event) {
		// In the flame graph, Esc has already reset the zoom.
		if (event.key === "Escape" && !event.defaultPrevented && event.target !== byId("search"))
			this.strip.chooseWhole();
	}

	listen() {
		this.menu.onchange = () => {
			this.showSeries();
			this.address.save();
		};
		onPress(byId("everything"), () => {
			this.strip.chooseWhole();
			byId("strip").focus();
		});
		addEventListener("keydown", event => this.press(event));
		addEventListener("resize", () => {
			this.strip.drawAxis();
			this.flame.draw();
		});
	}

	start() {
		const { data, allSeries } = this, warnings = data.warnings.map(oneLine);
		const isEmpty = !data.counts.length && !data.before?.cells.length;

		document.title = visible(`${data.recording} · perfgate`);
		byId("recording").textContent = visible(data.recording);
		if (!data.timed && data.counts.length)
			warnings.push("The samples have no timestamps, so no range of time can be chosen; record with -T for that");
		byId("warnings").append(...warnings.map(text => element("p", text, "warning")));
		byId("events").hidden = allSeries.length < 2 || isEmpty;
		byId("main").hidden = isEmpty;
		byId("over-time").hidden = !data.span_ns;
		if (isEmpty)
			return;
		this.menu.append(...allSeries.map(({ name }) => element("option", name)));
		this.listen();
		this.address.follow();
	}
}

new TimelinePage(JSON.parse(byId("data").textContent)).start();
