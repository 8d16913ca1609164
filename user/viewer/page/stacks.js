// SPDX-License-Identifier: GPL-2.0-only
// The tree of all stacks, and its weights for a choice of windows. See profile.h for the tables.

const ROOT = 0;
const EVENT_BLOCKED = -1;
const FRAME_KINDS = { t: "thread", u: "user", k: "kernel" };

class Stacks {
	// Node numbers here are one higher than in the data, to make room for a root.
	constructor({ frames, nodes, cells }) {
		this.frames = [...frames, "tall"].map(frame => ({
			name: frame.slice(1),
			lowered: frame.slice(1).toLowerCase(),
			kind: FRAME_KINDS[frame[0]],
		}));
		this.parent = [-1, ...nodes.map(([parent]) => parent + 1)];
		this.frame = [frames.length, ...nodes.map(([, frame]) => frame)].map(i => this.frames[i]);
		this.children = this.parent.map(() => []);
		for (let node = 1; node < this.parent.length; node++)
			this.children[this.parent[node]].push(node);
		for (const children of this.children)
			children.sort((a, b) => this.frame[a].name < this.frame[b].name ? -1 : 1);
		this.cells = cells;
	}

	// Each node's weight with its descendants'. included has a flag for each group.
	weigh(included, wanted, moreCells = []) {
		const weights = new Float64Array(this.parent.length);

		for (const [group, event, node, weight] of this.cells.concat(moreCells))
			if (event === wanted && included[group])
				weights[node + 1] += weight;
		for (let node = weights.length - 1; node > ROOT; node--)
			weights[this.parent[node]] += weights[node];
		return weights;
	}

	search(text) {
		const lowered = text.toLowerCase();

		this.searching = text !== "";
		for (const frame of this.frames)
			frame.matches = this.searching && frame.lowered.includes(lowered);
		this.frame[ROOT].matches = false;
	}

	// A stack counts once, however many of its frames match.
	matchedWeight(weights) {
		const inside = new Uint8Array(weights.length);
		let sum = 0;

		for (let node = 1; node < weights.length; node++) {
			inside[node] = inside[this.parent[node]] || this.frame[node].matches;
			if (inside[node] && !inside[this.parent[node]])
				sum += weights[node];
		}
		return sum;
	}
}
