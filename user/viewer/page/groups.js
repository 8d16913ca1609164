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
}
