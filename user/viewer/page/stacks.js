// SPDX-License-Identifier: GPL-2.0-only
// The tree of all stacks, and its weights for a choice of windows. See profile.h for the tables.

const ROOT = 0;
const EVENT_BLOCKED = -1;
const FRAME_KINDS = { t: "thread", u: "user", k: "kernel" };

class Stacks {
	// Merges the stacks of these recordings. nodeOf gives the node here for each node in their data.
	constructor(recordings) {
		const frames = new Map();
		const frameOf = text => frames.get(text) ?? frames.set(text, {
			name: text.slice(1),
			lowered: text.slice(1).toLowerCase(),
			kind: FRAME_KINDS[text[0]],
		}).get(text);

		this.parent = [-1];
		this.frame = [{ name: "all", kind: "thread" }];
		this.branches = [new Map()];
		this.nodeOf = new Map();
		this.query = { text: "" };
		this.hidesCallers = false;
		for (const recording of recordings) {
			const own = recording.frames.map(frameOf), nodes = [];

			for (const [parent, frame] of recording.nodes)
				nodes.push(this.child(nodes[parent] ?? ROOT, own[frame]));
			this.nodeOf.set(recording, nodes);
		}
		this.frames = [...frames.values()];
		this.sortChildren();
	}

	child(parent, frame) {
		if (!this.branches[parent].has(frame)) {
			this.branches[parent].set(frame, this.parent.length);
			this.parent.push(parent);
			this.frame.push(frame);
			this.branches.push(new Map());
		}
		return this.branches[parent].get(frame);
	}

	sortChildren() {
		this.children = this.branches.map(branch =>
			[...branch.values()].sort((a, b) => this.frame[a].name < this.frame[b].name ? -1 : 1));
		this.branches = null;
	}

	// In each thread, the last of the frames that its stacks share, but for those cut short.
	commonEnds() {
		const innermost = new Float64Array(this.parent.length);

		for (const [recording, nodes] of this.nodeOf)
			for (const [, , node] of recording.cells)
				innermost[nodes[node]]++;

		const cells = this.withDescendants(innermost);

		return new Set(this.children[ROOT].map(thread => {
			let node = this.children[thread].find(child => cells[child] > cells[thread] / 2) ?? thread;

			while (!innermost[node] && this.children[node].length === 1 &&
			       this.frame[this.children[node][0]].kind === "user")
				[node] = this.children[node];
			return node;
		}));
	}

	// The same stacks, less the frames between the thread and the first node that isStart.
	from(isStart) {
		const cut = new Stacks([]), moved = [ROOT], thread = [ROOT], started = [false];

		cut.branches = [new Map()];
		cut.frames = this.frames;
		cut.query = this.query;
		for (let node = 1; node < this.parent.length; node++) {
			const parent = this.parent[node];
			const starts = parent !== ROOT && !started[parent] && isStart(node);

			moved[node] = cut.child(starts ? thread[parent] : moved[parent], this.frame[node]);
			thread[node] = parent === ROOT ? moved[node] : thread[parent];
			started[node] = starts || started[parent];
			cut.hidesCallers ||= starts && this.parent[parent] !== ROOT;
		}
		for (const [recording, nodes] of this.nodeOf)
			cut.nodeOf.set(recording, nodes.map(node => moved[node]));
		cut.sortChildren();
		return cut;
	}

	// What ends at each node. included has a flag for each group.
	tally({ recording, included, corrections = [] }, wanted) {
		const nodes = this.nodeOf.get(recording);
		const [weights, samples, squares] = [0, 0, 0].map(() => new Float64Array(this.parent.length));

		for (const cells of [recording.cells, corrections]) {
			for (const [group, event, node, weight, number = 0, square] of cells) {
				if (event !== wanted || !included[group])
					continue;
				weights[nodes[node]] += weight;
				samples[nodes[node]] += number;
				squares[nodes[node]] += square ?? (number && weight * weight / number);
			}
		}
		return { weights, samples, squares };
	}

	withDescendants(own) {
		const sums = own.slice();

		for (let node = sums.length - 1; node > ROOT; node--)
			sums[this.parent[node]] += sums[node];
		return sums;
	}

	search(text) {
		const lowered = text.trim().toLowerCase();

		this.query.text = lowered;
		for (const frame of this.frames)
			frame.matches = this.searching && frame.lowered.includes(lowered);
	}

	get searching() {
		return this.query.text !== "";
	}

	// A flag for each node with a matching frame on its stack.
	matchingNodes() {
		const inside = new Uint8Array(this.parent.length);

		for (let node = 1; node < inside.length; node++)
			inside[node] = inside[this.parent[node]] || this.frame[node].matches;
		return inside;
	}

	// A stack counts once, however many of its frames match.
	matchedWeight(weights, top) {
		const inside = this.matchingNodes(), below = new Uint8Array(weights.length);
		let sum = 0;

		if (inside[top])
			return weights[top];
		below[top] = 1;
		for (let node = top + 1; node < weights.length; node++) {
			below[node] = below[this.parent[node]];
			if (below[node] && inside[node] && !inside[this.parent[node]])
				sum += weights[node];
		}
		return sum;
	}
}
