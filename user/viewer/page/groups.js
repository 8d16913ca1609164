// SPDX-License-Identifier: GPL-2.0-only
// The weights that a choice of windows holds, in linear time however they overlap. See groups.h.

/**
 * What report.c writes. Times count from the start of the recording.
 * @typedef {object} GroupData
 * @property {[window: number, firstInLane: number, end: number][]} lanes
 * @property {[own: number, everyone: number, until: number][]} groups
 * @property {[group: number, node: number, ns: number][]} overruns
 */

class Groups {
	/**
	 * @param {GroupData} data
	 * @param {Uint8Array} chosen A flag for each window.
	 */
	constructor({ lanes, groups, overruns }, chosen) {
		let latest = -Infinity;
		const reach = lanes.map(([window, firstInLane, end]) => {
			latest = Math.max(firstInLane ? -Infinity : latest, chosen[window] ? end : -Infinity);
			return latest;
		});
		const beyond = groups.map(([own, everyone, until]) =>
			Math.max(reach[own] ?? -Infinity, reach[everyone] ?? -Infinity) - until);

		this.included = beyond.map(ns => ns >= 0);
		// Cells that take back the part of each wait that comes after the chosen windows.
		this.corrections = overruns.map(([group, node, ns]) =>
			[group, EVENT_BLOCKED, node, Math.min(beyond[group] - ns, 0)]);
	}

	/**
	 * The other way round: a flag for each window that is in one of the marked groups.
	 * @param {GroupData} data
	 * @param {Uint8Array} marked
	 */
	static windowsOf({ lanes, groups }, marked) {
		const soonest = new Float64Array(lanes.length).fill(Infinity), flags = new Uint8Array(lanes.length);

		groups.forEach(([own, everyone, until], group) => {
			for (const place of [own, everyone])
				if (marked[group] && place >= 0)
					soonest[place] = Math.min(soonest[place], until);
		});
		for (let place = lanes.length - 1; place >= 0; place--) {
			const [window, firstInLane, end] = lanes[place];

			flags[window] = Number(end >= soonest[place]);
			if (!firstInLane)
				soonest[place - 1] = Math.min(soonest[place - 1], soonest[place]);
		}
		return flags;
	}
}
