// SPDX-License-Identifier: GPL-2.0-only
// One flame graph, with its root at the top.

const ROW_HEIGHT = 19;
const NARROWEST_FRAME = 2;
const NARROWEST_LABEL = 24;

function shadeOf(name) {
	let hash = 0;

	for (let i = 0; i < name.length; i++)
		hash = (hash * 31 + name.charCodeAt(i)) % 1009;
	return hash % 28;
}

class Flame {
	constructor(section, changed) {
		this.section = section;
		this.changed = changed;
		this.area = section.querySelector(".flame");
		this.reset = section.querySelector(".reset");
		this.zoomed = ROOT;
		this.boxes = new Map();
		this.compared = null;

		onPress(this.reset, () => this.zoom(ROOT));
		this.area.onclick = ({ target }) => "node" in target && this.zoom(target.node);
		this.area.onkeydown = event => this.press(event);
		this.area.onpointermove = event => this.explain(event.target, event.clientX, event.clientY);
		this.area.onpointerleave = hideTip;
		this.area.addEventListener("focusin", ({ target }) => this.explainFocus(target));
		this.area.addEventListener("focusout", hideTip);
	}

	// format turns a weight into text, and nothing is what to say if there is no weight.
	show(stacks, weights, format, nothing, compared = null) {
		Object.assign(this, { stacks, weights, format, nothing, compared });
		if (!weights[this.zoomed])
			this.zoomed = ROOT;
		this.draw();
	}

	describe(node) {
		const weight = this.weights[node];

		if (this.compared)
			return [this.stacks.frame[node].name, ...this.compared.describe(node)];
		return [this.stacks.frame[node].name,
			`${this.format(weight)}, ${percent(weight, this.weights[ROOT])}`];
	}

	explain(box, x, y) {
		if ("node" in box)
			showTip(x, y, this.describe(box.node));
		else
			hideTip();
	}

	explainFocus(box) {
		if (box.matches(":focus-visible"))
			showTipAt(box, this.describe(box.node));
	}

	addBox(node, depth, left, width, pixels) {
		const { name, kind, matches } = this.stacks.frame[node];
		const box = element("div", width * pixels < NARROWEST_LABEL ? "" : name,
			`frame ${kind}${matches ? " match" : ""}`);

		box.node = node;
		box.tabIndex = node === this.zoomed ? 0 : -1;
		box.setAttribute("role", "treeitem");
		box.setAttribute("aria-level", depth + 1);
		box.setAttribute("aria-label", visible(this.describe(node).join(", ")));
		box.style.cssText = `left:${100 * left}%;width:${100 * width}%;` +
			`top:${depth * ROW_HEIGHT}px;--shade:${shadeOf(name)}`;
		this.compared?.paint(box, node);
		this.boxes.set(node, box);
		return box;
	}

	// Returns the number of rows.
	addBoxes(pixels) {
		const { weights, stacks: { parent, children } } = this;
		const whole = weights[this.zoomed], above = [];
		let rows = 0;

		for (let node = parent[this.zoomed]; node >= ROOT; node = parent[node])
			above.unshift(node);
		above.forEach((node, depth) => this.addBox(node, depth, 0, 1, pixels).classList.add("above"));
		for (const waiting = [[this.zoomed, above.length, 0]]; waiting.length;) {
			const [node, depth, left] = waiting.pop();
			let right = children[node].reduce((sum, child) => sum + weights[child] / whole, left);

			this.addBox(node, depth, left, weights[node] / whole, pixels);
			rows = Math.max(rows, depth + 1);

			for (const child of [...children[node]].reverse()) {
				right -= weights[child] / whole;
				if (weights[child] / whole * pixels >= NARROWEST_FRAME)
					waiting.push([child, depth + 1, right]);
			}
		}
		return rows;
	}

	matchText() {
		const weights = this.compared?.after ?? this.weights, { stacks, zoomed } = this;

		if (!weights[ROOT] || !stacks.searching)
			return "";

		const [here, all] = [zoomed, ROOT].map(top => stacks.matchedWeight(weights, top));

		if (!all)
			return "no match";
		if (zoomed === ROOT)
			return `${percent(all, weights[ROOT])} matched`;
		return `${here ? `${percent(here, weights[zoomed])} of the zoomed frame matched` : "no match in the zoomed frame"}, ` +
			`${percent(all, weights[ROOT])} of all`;
	}

	draw() {
		const total = this.weights[ROOT], content = document.createDocumentFragment();
		const focused = this.area.contains(document.activeElement) ? document.activeElement.node : undefined;

		this.boxes.clear();
		this.area.style.height = total ? `${this.addBoxes(this.area.clientWidth) * ROW_HEIGHT}px` : "";
		for (const box of this.boxes.values())
			content.append(box);
		this.area.replaceChildren(total ? content : element("p", this.nothing));
		enable(this.reset, this.zoomed !== ROOT);
		this.section.querySelector(".total").textContent = total ? this.compared?.total ?? this.format(total) : "";
		this.section.querySelector(".matched").textContent = this.matchText();
		if (focused !== undefined)
			(this.boxes.get(focused) ?? this.boxes.get(this.zoomed))?.focus({ preventScroll: true });
	}

	zoom(node) {
		hideTip();
		this.zoomed = node;
		this.draw();
		this.boxes.get(node).focus({ preventScroll: true });
		this.changed();
	}

	press(event) {
		const { parent, children } = this.stacks, from = event.target, node = from.node;
		const drawn = nodes => nodes.filter(other => this.boxes.has(other));
		const siblings = drawn(children[parent[node]] ?? []);
		const moves = {
			ArrowUp: parent[node],
			ArrowDown: drawn(children[node]).sort((a, b) => this.weights[b] - this.weights[a])[0],
			ArrowLeft: siblings[siblings.indexOf(node) - 1],
			ArrowRight: siblings[siblings.indexOf(node) + 1],
		};
		const to = this.boxes.get(moves[event.key]);

		if (event.altKey || event.ctrlKey || event.metaKey)
			return;
		if (event.key === "Enter" || event.key === " ")
			this.zoom(node);
		else if (event.key === "Escape")
			this.zoom(ROOT);
		else if (!(event.key in moves))
			return;
		event.preventDefault();
		if (to) {
			from.tabIndex = -1;
			to.tabIndex = 0;
			to.focus();
			showTipAt(to, this.describe(to.node));
		}
	}
}
