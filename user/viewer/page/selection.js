// SPDX-License-Identifier: GPL-2.0-only
// Sets of windows, always in order of number, and their short names for the address.

/**
 * A window as summary.c writes it. The page adds its index, and its time from the start.
 * @typedef {{ number: number, index: number, at: number, wall_ns: number, label?: string,
 *	typical?: boolean, [key: string]: any }} Kept
 */

/**
 * @param {Kept[]} some
 * @param {Kept[]} others
 */
function union(some, others) {
	return [...new Set([...some, ...others])].sort((a, b) => a.index - b.index);
}

/**
 * @param {Kept[]} some
 * @param {Kept[]} others
 */
function without(some, others) {
	const unwanted = new Set(others);

	return some.filter(window => !unwanted.has(window));
}

/**
 * @param {Kept[]} some
 * @param {Kept[]} others
 */
function sameWindows(some, others) {
	return some.length === others.length && some.every((window, i) => window === others[i]);
}

/**
 * Typical windows are a sample of the fast ones, so they are not mixed with slow ones unasked.
 * @param {Kept[]} some
 */
function slowIfAny(some) {
	return some.every(window => window.typical) ? some : some.filter(window => !window.typical);
}

/**
 * @param {Kept[]} some
 * @param {string} key
 */
function sumOf(some, key) {
	return some.reduce((total, window) => total + window[key], 0);
}

/**
 * @template Key
 * @param {Kept[]} some
 * @param {(window: Kept) => Key} keyOf
 * @returns {Map<Key, Kept[]>}
 */
function grouped(some, keyOf) {
	const groups = new Map();

	for (const window of some) {
		const key = keyOf(window);

		(groups.get(key) ?? groups.set(key, []).get(key)).push(window);
	}
	return groups;
}

/**
 * @param {Kept[]} some
 * @param {number} length
 */
function flagsOf(some, length) {
	const flags = new Uint8Array(length);

	for (const window of some)
		flags[window.index] = 1;
	return flags;
}

/**
 * "1-5,9" lists numbers. "1-500@12-80" is those of 1-500 that start no earlier than window 12 and
 * no later than 80. "like-7" is those with the label of 7, which stays out of the browser's history.
 */
class SelectionNames {
	/** @param {Kept[]} all */
	constructor(all) {
		this.all = all;
		this.byNumber = new Map(all.map(window => [String(window.number), window]));
	}

	/** @param {Kept[]} some */
	nameOf(some) {
		const runs = [], [first] = some;
		let [earliest, latest] = [first, first];

		some.forEach((window, i) => {
			if (some[i - 1]?.index !== window.index - 1)
				runs.push([window.number]);
			else
				runs.at(-1)[1] = window.number;
			earliest = window.at < earliest.at ? window : earliest;
			latest = window.at > latest.at ? window : latest;
		});

		const listed = runs.map(run => run.join("-")).join(",");

		return [`${first.number}-${some.at(-1).number}@${earliest.number}-${latest.number}`, `like-${first.number}`]
			.find(name => name.length < listed.length && sameWindows(this.find(name) ?? [], some)) ?? listed;
	}

	/**
	 * @param {string} text "7" or "7-9".
	 * @returns {?Kept[]} Its two ends.
	 */
	ends(text) {
		const ends = text.split("-").map(number => this.byNumber.get(number));

		return ends.length <= 2 && ends.every(Boolean) ? [ends[0], ends.at(-1)] : null;
	}

	/**
	 * @param {string} name
	 * @returns {?Kept[]} null if it names none, or one that is not here.
	 */
	find(name) {
		const model = name.startsWith("like-") && this.byNumber.get(name.slice("like-".length));

		if (model)
			return this.all.filter(({ label, typical }) => label === model.label && typical === model.typical);

		const [numbers, times] = name.split("@"), runs = numbers.split(",").map(run => this.ends(run));
		const span = times === undefined ? [{ at: -Infinity }, { at: Infinity }] : this.ends(times);
		const flags = new Uint8Array(this.all.length);

		if (!span || !runs.every(Boolean))
			return null;
		for (const [first, last] of runs)
			flags.fill(1, first.index, last.index + 1);

		const found = this.all.filter(({ index, at }) => flags[index] && at >= span[0].at && at <= span[1].at);

		return found.length ? found : null;
	}
}
