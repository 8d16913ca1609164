// SPDX-License-Identifier: GPL-2.0-only
// The two flame graphs of a selection, and what it is compared with.

class Graphs {
	/**
	 * @param {any} recording As report.c writes it.
	 * @param {() => void} changed
	 * @param {() => void} searched Called when other windows may match the search.
	 */
	constructor(recording, changed, searched) {
		const { before, events, windows: all } = recording, update = () => {
			this.show(this.chosen);
			changed();
		};
		const restack = () => {
			this.show(this.chosen);
			searched();
		};

		this.recording = recording;
		this.framing = new Framing(before ? [recording, before] : [recording],
			{ zoom: byId("running"), blocked: byId("blocked") }, { zoomed: changed, searched, restacked: restack });
		/** @type {Kept[]} */
		this.chosen = [];
		/** @type {?Kept[]} */
		this.baseline = null;
		/** @type {Kept[]} */
		this.typical = slowIfAny(all).length < all.length ? all.filter(window => window.typical) : [];
		this.usual = before ? "before" : this.typical.length ? "typical" : "nothing";
		this.menu = menuById("against");
		this.menu.append(...[
			["nothing", "nothing"],
			before && ["before", visible(before.summary.recording)],
			before && labelled && ["labels", `the same labels in ${visible(before.summary.recording)}`],
			this.typical.length && ["typical", "the typical windows"],
			["rest", "the remaining windows"],
			["baseline", "the baseline"],
		].filter(Boolean).map(([value, text]) => new Option(text, value)));
		this.menu.onchange = update;
		byId("event").append(...events.map(name => element("option", name)));
		byId("event").hidden = events.length < 2;
		byId("event").onchange = restack;
		onPress(byId("pin"), () => {
			this.baseline = this.chosen;
			this.menu.value = "baseline";
			update();
		});
	}

	get event() {
		return this.recording.events[menuById("event").selectedIndex] ?? "";
	}

	/**
	 * @param {any} recording
	 * @param {Kept[]} some
	 * @returns {Side}
	 */
	sideOf(recording, some) {
		return { recording, calls: some.length, ...new Groups(recording, flagsOf(some, recording.windows.length)) };
	}

	/** @returns {[heading: string, windows: Kept[], ifNone: string]} */
	others() {
		const { chosen, recording: { before, windows: all } } = this, labels = new Set(chosen.map(({ label }) => label));

		switch (this.menu.value) {
		case "before":
			return ["Before", before.windows, "The other recording has no window."];
		case "labels":
			return ["Before", before.windows.filter(({ label }) => labels.has(label)),
				"No window of the other recording has these labels."];
		case "typical":
			return ["Typical", without(this.typical, chosen), "All the typical windows are selected. Select slow ones."];
		case "rest":
			return ["Remaining", without(slowIfAny(all), chosen),
				"No window remains. Select some, such as a row of the histogram."];
		default:
			return ["Baseline", this.baseline && !sameWindows(this.baseline, chosen) ? this.baseline : [],
				this.baseline ? "This selection is the baseline. Now select the windows to compare with it." :
					"Select some windows and press “Set as baseline”. Then select others."];
		}
	}

	/**
	 * @param {Side} selected
	 * @returns {?Comparison} With no sides if there is nothing to compare with.
	 */
	comparison(selected) {
		if (this.menu.value === "nothing")
			return null;

		const [heading, others, ifNone] = this.others(), { chosen } = this;
		const recording = heading === "Before" ? this.recording.before : this.recording;
		const where = recording === this.recording ? "" : ` of ${recording.summary.recording}`;
		const mean = (/** @type {Kept[]} */ some) => wall(sumOf(some, "wall_ns") / some.length);
		const shared = where ? 0 : others.length - without(others, chosen).length;

		if (!others.length)
			return { sides: null, headings: [], title: "Nothing to compare with", note: ifNone };
		return {
			sides: [this.sideOf(recording, others), selected],
			headings: [heading, where ? "After" : "Selected"],
			title: `Against ${nameWindows(others)}${where}`,
			note: [`A call takes ${mean(chosen)} on average, against ${mean(others)}.`,
				shared && `Both sides have ${counted(shared, "window")}.`,
				where && recording.summary.slower_than_ns && !others[0].typical &&
					"Only slow calls are compared: one that became fast is not here.",
				"A row includes its callees, and Self is the part without them."].filter(Boolean).join(" "),
		};
	}

	/**
	 * @param {Flame} flame
	 * @param {Side} side
	 * @param {?Comparison} comparison
	 * @param {?string} event null for blocked time.
	 * @returns {number} How many samples the selection has.
	 */
	showFlame(flame, side, comparison, event) {
		const { stacks } = this.framing, { weights, samples } = stacks.tally(side, eventNumber(side, event));
		const compared = comparison?.sides?.every(({ recording }) =>
			event === null ? recording.has_blocked : recording.events.includes(event)) ?
			compareFlames(stacks, comparison, event) : null;
		const format = (/** @type {number} */ weight) => event === null ? duration(weight) :
			isClock(event) ? `${duration(weight)} of ${visible(event)}` : `${count(weight)} ${visible(event)}`;

		flame.show(stacks, compared?.widths ?? stacks.withDescendants(weights), format,
			event === null ? whyNoBlockedStacks(this.chosen, this.recording.has_blocked) : whyNoSamples(this.chosen, event),
			compared);
		return samples.reduce((sum, number) => sum + number, 0);
	}

	/** @param {Kept[]} chosen */
	show(chosen) {
		this.chosen = chosen;

		const { event, framing: { flames, table } } = this;
		const side = this.sideOf(this.recording, chosen), comparison = this.comparison(side);
		const samples = this.showFlame(flames.zoom, side, comparison, event);

		this.showFlame(flames.blocked, side, comparison, null);
		table.show(comparison, event);
		byId("running-note").textContent = !samples ? flames.zoom.compared?.widths[ROOT] ? whyNoSamples(chosen, event) : "" :
			!isClock(event) ? "" :
				`An estimate from ${counted(samples, "sample")}. The ${duration(sumOf(chosen, "on_cpu_ns"))} on CPU above ` +
				"is measured. They can differ by chance, and because some time, such as the probes', is not sampled." +
				(chosen.some(window => window.everyone) ? " It also has other threads' samples." : "");
	}

	draw() {
		this.framing.draw();
	}

	/** @returns {?Uint8Array} A flag for each window, if there is a search. */
	matchingWindows() {
		const { recording, framing: { stacks } } = this, shown = [EVENT_BLOCKED, menuById("event").selectedIndex];

		if (!stacks.searching)
			return null;

		const matching = stacks.matchingNodes(), nodes = stacks.nodeOf.get(recording);
		const marked = new Uint8Array(recording.groups.length);

		for (const [group, event, node] of recording.cells)
			if (matching[nodes[node]] && shown.includes(event))
				marked[group] = 1;
		return Groups.windowsOf(recording, marked);
	}

	state() {
		return {
			against: this.menu.value !== this.usual && this.menu.value,
			event: menuById("event").selectedIndex > 0 && this.event,
			...this.framing.state(),
		};
	}

	/**
	 * @param {URLSearchParams} fields
	 * @returns {string[]} What they name that is not here.
	 */
	restore(fields) {
		const against = fields.get("against") ?? this.usual, event = fields.get("event");
		const known = [...this.menu.options].some(({ value }) => value === against);
		const index = event === null ? 0 : this.recording.events.indexOf(event);

		this.menu.value = known ? against : this.usual;
		menuById("event").selectedIndex = Math.max(index, 0);
		this.framing.restore(fields);
		return [!known && `This page has no “${against}” to compare with.`,
			index < 0 && `This page has no event “${event}”.`].filter(Boolean);
	}
}
