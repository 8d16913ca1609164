// SPDX-License-Identifier: GPL-2.0-only
// Which part of the stacks the flame graphs show and mark: the callers, the zoom and the search.

class Framing {
	/**
	 * @param {any[]} recordings As report.c writes them.
	 * @param {Record<string, HTMLElement>} sections One for each flame graph, by its name in the address.
	 * @param {{ zoomed: () => void, searched: () => void, restacked: () => void }} listener
	 */
	constructor(recordings, sections, { zoomed, searched, restacked }) {
		const full = new Stacks(recordings);

		markGated(full.frames, recordings.map(({ summary }) => summary?.triggers ?? "").join(" "));

		const ends = full.frames.some(frame => frame.gated) ? null : full.commonEnds();
		const search = () => {
			full.search(inputById("search").value);
			searched();
		};

		this.full = full;
		this.cut = full.from(node => ends ? ends.has(node) : full.frame[node].gated);
		this.flames = Object.fromEntries(Object.entries(sections).map(([name, section]) => [name, new Flame(section, zoomed)]));
		this.table = new FunctionTable(full, search);
		byId("search").oninput = search;
		byId("callers-label").hidden = !this.cut.hidesCallers;
		byId("callers").onchange = () => {
			for (const flame of Object.values(this.flames))
				flame.zoomed = ROOT;
			restacked();
		};
	}

	get stacks() {
		return inputById("callers").checked ? this.full : this.cut;
	}

	draw() {
		for (const flame of Object.values(this.flames))
			flame.draw();
	}

	state() {
		return {
			callers: Number(inputById("callers").checked),
			...Object.fromEntries(Object.entries(this.flames).map(([name, flame]) => [name, flame.zoomed])),
			search: inputById("search").value.trim(),
		};
	}

	/** @param {URLSearchParams} fields */
	restore(fields) {
		inputById("callers").checked = fields.has("callers");
		inputById("search").value = fields.get("search") ?? "";
		this.full.search(inputById("search").value);
		// A flame graph drops a zoom that has no weight.
		for (const [name, flame] of Object.entries(this.flames))
			flame.zoomed = Number(fields.get(name));
	}
}
