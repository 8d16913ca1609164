// SPDX-License-Identifier: GPL-2.0-only
// Which functions make one side cost more than another. It must agree with compare.c.

const PASSED_ON = 0.9;
const TIED = 0.9;

/**
 * Some of a recording's groups. Their weights are divided by calls, which is 0 without windows.
 * @typedef {{ recording: any, included: ArrayLike<unknown>, corrections?: number[][], calls: number }} Side
 */

/** @typedef {{ total: number, self: number, samples: number, squares: number }} Cost */

/**
 * @typedef {object} Compared
 * @property {{ name: string, kind: string, gated?: boolean }} frame
 * @property {Cost[][]} costs For before and after, and then for each measure. Not divided.
 * @property {Map<Compared, number>} callees What each adds when this one calls it.
 * @property {number} depth
 * @property {number} added
 * @property {boolean} unsure
 */

/**
 * Flag the frames that an --in or --under names, as in "--in libc.so.6:read --under ns::parse*".
 * @param {{ name: string, kind: string, gated?: boolean }[]} frames
 * @param {string} triggers
 */
function markGated(frames, triggers) {
	const patterns = [...triggers.matchAll(/(?:^| )--(?:in|under) (?:[^ :]*:(?!:))?([^ ]+)/g)].map(([, glob]) =>
		glob.replace(/\[(!?)((?:\w|-(?!\w)|[a-z]-[a-z]|\d-\d)+)\]|[^\w]/g, (all, not, set) =>
			set ? `[${not && "^"}${set}]` : { "*": ".*", "?": "." }[all] ?? `\\${all}`));

	for (const pattern of patterns) {
		let gated;

		try {
			gated = new RegExp(`^${pattern}$`, "s");
		} catch {
			// A range that runs backwards matches nothing.
			continue;
		}
		for (const frame of frames)
			frame.gated ||= frame.kind !== "thread" && gated.test(frame.name);
	}
}

/**
 * @param {Side} side
 * @param {?string} event null for blocked time.
 */
function eventNumber({ recording }, event) {
	if (event === null)
		return EVENT_BLOCKED;
	return recording.events.includes(event) ? recording.events.indexOf(event) : NaN;
}

/**
 * Is a difference under two standard errors? To have no sample is no proof, so it counts as one.
 * @param {number} added
 * @param {Side[]} sides
 * @param {{ samples: number, squares: number }[][]} costs By side, and then by measure.
 * @param {{ samples: number, total: number }[][]} all Likewise, of every sample.
 */
function tooFewSamples(added, sides, costs, all) {
	let variance = 0;

	costs.forEach((measures, side) => measures.forEach(({ samples, squares }, measure) => {
		const model = all[all[side][measure].samples ? side : 1 - side][measure];
		const lacking = !samples && costs[1 - side][measure].samples;

		variance += (lacking ? (model.total / model.samples) ** 2 : squares) / (sides[side].calls || 1) ** 2;
	}));
	return added * added < 4 * variance;
}

class Difference {
	/**
	 * @param {Stacks} stacks With their callers.
	 * @param {Side[]} sides Before and after.
	 * @param {(?string)[]} measures Events whose weights can be added together; null is blocked time.
	 */
	constructor(stacks, sides, measures) {
		this.stacks = stacks;
		this.sides = sides;
		this.measures = measures;
		/** @type {Map<object, Compared>} */
		this.functions = new Map();
		this.all = this.blank({ name: "(all samples)", kind: "thread" });
		sides.forEach((_, side) => measures.forEach((__, measure) => this.addMeasure(side, measure)));
		for (const row of [this.all, ...this.functions.values()]) {
			row.added = this.each(row, 1) - this.each(row, 0);
			row.unsure = tooFewSamples(row.added, sides, row.costs, this.all.costs);
		}
		this.present = sides.map(side => this.framesOf(side));
		this.rows = this.ranked([...this.functions.values()].filter(row => row.added && !this.passesOn(row)));
	}

	/**
	 * @param {Compared["frame"]} frame
	 * @returns {Compared}
	 */
	blank(frame) {
		const costs = this.sides.map(() => this.measures.map(() => ({ total: 0, self: 0, samples: 0, squares: 0 })));

		return { frame, costs, callees: new Map(), depth: Infinity, added: 0, unsure: false };
	}

	/**
	 * A side's weight for each call, in one measure or in all.
	 * @param {Compared} row
	 * @param {number} side
	 * @param {"total" | "self"} part
	 * @param {number} [only]
	 */
	each(row, side, part = "total", only) {
		return row.costs[side].reduce((sum, cost, measure) => sum + ((only ?? measure) === measure ? cost[part] : 0), 0) /
			(this.sides[side].calls || 1);
	}

	/**
	 * From the innermost function to the outermost gated one, or if there is none to the thread's.
	 * @param {number} leaf
	 */
	stackOf(leaf) {
		const { parent, frame } = this.stacks, frames = [];
		let gated = 0;

		for (let node = leaf; parent[node] !== ROOT; node = parent[node]) {
			frames.push(frame[node]);
			gated = frame[node].gated ? frames.length : gated;
		}
		return frames.slice(0, gated || frames.length)
			.map(one => this.functions.get(one) ?? this.functions.set(one, this.blank(one)).get(one));
	}

	/**
	 * @param {number} side
	 * @param {number} measure
	 */
	addMeasure(side, measure) {
		const event = this.measures[measure], scale = (side ? 1 : -1) / (this.sides[side].calls || 1);
		const { weights, samples, squares } = this.stacks.tally(this.sides[side], eventNumber(this.sides[side], event));

		for (let node = 1; node < weights.length; node++) {
			if (!samples[node])
				continue;

			const stack = this.stackOf(node), seen = new Set([this.all, ...stack]);
			// The scheduler's frames end every blocked stack, so its cost goes to the user code above them.
			const owner = event === null && stack.find(row => row.frame.kind === "user") || stack[0];

			for (const { costs: { [side]: { [measure]: cost } } } of seen) {
				cost.total += weights[node];
				cost.samples += samples[node];
				cost.squares += squares[node];
			}
			if (owner)
				owner.costs[side][measure].self += weights[node];
			stack.forEach((row, i) => {
				row.depth = Math.min(row.depth, stack.length - 1 - i);
				// Only its innermost frame counts, or a cycle would pass its cost round for ever.
				if (seen.delete(row) && i)
					row.callees.set(stack[i - 1], (row.callees.get(stack[i - 1]) ?? 0) + weights[node] * scale);
			});
		}
	}

	/** @param {Side} side Its stacks of any event count. */
	framesOf({ recording, included }) {
		const { parent, frame, nodeOf } = this.stacks, nodes = nodeOf.get(recording), seen = new Set([ROOT]);

		for (const [group, , leaf] of recording.cells)
			for (let node = nodes[leaf]; included[group] && !seen.has(node); node = parent[node])
				seen.add(node);
		return new Set([...seen].map(node => frame[node]));
	}

	/** @param {Compared} row */
	passesOn({ frame, callees, added }) {
		// What the kernel does for a function is that function's doing.
		return (frame.gated || this.present.every(frames => frames.has(frame))) &&
			[...callees].some(([callee, through]) =>
				!(frame.kind === "user" && callee.frame.kind === "kernel") && through / added >= PASSED_ON);
	}

	/** @param {Compared[]} rows */
	ranked(rows) {
		const size = (/** @type {Compared} */ row) => Math.abs(row.added), runs = [];
		const key = (/** @type {Compared} */ { frame }) => frame.kind + frame.name;

		for (const row of rows.sort((a, b) => size(b) - size(a) || (key(a) < key(b) ? -1 : 1))) {
			if (runs.length && size(row) >= TIED * size(runs.at(-1)[0]))
				runs.at(-1).push(row);
			else
				runs.push([row]);
		}
		return /** @type {Compared[]} */ (runs.flatMap(run => run.sort((a, b) => a.depth - b.depth)));
	}
}
