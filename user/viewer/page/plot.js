// SPDX-License-Identifier: GPL-2.0-only
// The windows as points: start time across, and duration up a log scale.

const MARGIN = { left: 58, right: 14, top: 10, bottom: 24 };
const REACH = 10;
const SHORTEST_DRAG = 5;

// 1, 2 and 5 times the powers of ten, rising.
const ROUND_NUMBERS = Array.from({ length: 57 }, (_, i) => [1, 2, 5][i % 3] * 10 ** Math.floor(i / 3));

class Plot {
	// choose is called with the windows that the user picks, slowest first, and the event.
	constructor(canvas, windows, span, choose) {
		Object.assign(this, { canvas, windows, span, choose });
		this.byTime = [...windows].sort((a, b) => a.at - b.at);
		this.frame(windows);

		canvas.onpointerdown = event => this.startDrag(event);
		canvas.onpointermove = event => this.move(event);
		canvas.onpointerup = event => this.endDrag(event);
		canvas.onpointercancel = () => this.cancelDrag();
		canvas.onpointerleave = hideTip;
		canvas.onblur = hideTip;
		canvas.onkeydown = event => this.press(event);
	}

	// Fit the axes to these windows, which come slowest first.
	frame(windows) {
		const all = windows.length === this.windows.length;
		let [from, to] = all ? [0, this.span] : [Infinity, -Infinity], [low, high] = [Infinity, 0];

		for (const { at, wall_ns } of windows) {
			[from, to] = [Math.min(from, at), Math.max(to, all ? at + wall_ns : at)];
			[low, high] = [Math.min(low, wall_ns), Math.max(high, wall_ns)];
		}
		[low, high] = [low, high].map(ns => Math.log(Math.max(ns, 1)));

		const room = all ? 0 : (to - from) * 0.04 + 500, headroom = (high - low) * 0.08 || 0.4;

		this.framed = windows;
		this.magnified = !all;
		this.from = from - room;
		this.to = Math.max(to + room, from + 1000);
		this.low = low - headroom;
		this.high = high + headroom;
	}

	x(at) {
		return MARGIN.left + (at - this.from) / (this.to - this.from) * this.width;
	}

	y(ns) {
		return MARGIN.top + (this.high - Math.log(Math.max(ns, 1))) / (this.high - this.low) * this.height;
	}

	inView(x, y) {
		return x >= MARGIN.left && x <= MARGIN.left + this.width &&
			y >= MARGIN.top && y <= MARGIN.top + this.height;
	}

	durationTicks() {
		const [low, high] = [this.low, this.high].map(Math.exp), sparse = high / low > 2000;
		const step = ROUND_NUMBERS.find(size => size >= (high - low) / 5);

		if (high / low > 8)
			return ROUND_NUMBERS.filter((_, i) => !sparse || i % 3 === 0).map(ns => [ns, duration(ns)]);
		return Array.from({ length: 6 }, (_, i) => (Math.ceil(low / step) + i) * step)
			.map(ns => [ns, duration(ns, { digits: 6 })]);
	}

	drawAxes(pen, colour) {
		const step = ROUND_NUMBERS.find(size => size >= (this.to - this.from) * 90 / this.width);
		const digits = Math.max(0, 9 - Math.floor(Math.log10(step)));
		const line = (...box) => {
			pen.fillStyle = colour("line");
			pen.fillRect(...box.map(Math.round));
			pen.fillStyle = colour("quiet");
		};

		pen.font = "11px system-ui, sans-serif";
		pen.textBaseline = "middle";
		pen.textAlign = "right";
		for (const [ns, text] of this.durationTicks()) {
			if (!this.inView(MARGIN.left, this.y(ns)))
				continue;
			line(MARGIN.left, this.y(ns), this.width, 1);
			pen.fillText(text, MARGIN.left - 8, this.y(ns), MARGIN.left - 8);
		}
		pen.textAlign = "center";
		for (let i = 0, first = Math.ceil(this.from / step); i <= (this.to / step) - first; i++) {
			const at = (first + i) * step;

			line(this.x(at), MARGIN.top, 1, this.height);
			pen.fillText(seconds(at, digits), this.x(at), MARGIN.top + this.height + 14);
		}
		line(MARGIN.left, MARGIN.top + this.height, this.width, 1);
	}

	drawPoints(pen, colour) {
		const slow = this.points.filter(({ window }) => !window.typical).length;
		const running = colour("running"), blocked = colour("blocked");

		for (const { window, x, y } of this.points) {
			const many = (window.typical ? this.points.length : slow) > 1000, radius = many ? 1.5 : 3.5;

			pen.globalAlpha = this.flags[window.index] ? 0.9 : 0.3;
			pen.fillStyle = pen.strokeStyle = window.on_cpu_ns >= window.off_cpu_ns ? running : blocked;
			// Squares are several times quicker, and at this size look the same.
			if (many) {
				pen[window.typical ? "strokeRect" : "fillRect"](x - radius, y - radius, 2 * radius, 2 * radius);
				continue;
			}
			pen.beginPath();
			pen.arc(x, y, radius, 0, 2 * Math.PI);
			pen[window.typical ? "stroke" : "fill"]();
		}
		pen.globalAlpha = 1;
	}

	drawMatches(pen, colour) {
		const matches = this.points.filter(({ window }) => this.matches?.[window.index]);

		pen.strokeStyle = pen.fillStyle = colour("accent");
		pen.lineWidth = 2;
		for (const { x, y } of matches) {
			if (matches.length > 300) {
				pen.fillRect(x - 2, y - 2, 4, 4);
				continue;
			}
			pen.beginPath();
			pen.arc(x, y, 5.5, 0, 2 * Math.PI);
			pen.stroke();
		}
	}

	drawOutline(pen, colour) {
		const chosen = this.whole ? [] : this.points.filter(({ window }) => this.flags[window.index]);
		let [left, top, right, bottom] = [Infinity, Infinity, -Infinity, -Infinity];

		for (const { x, y } of chosen) {
			[left, right] = [Math.min(left, x), Math.max(right, x)];
			[top, bottom] = [Math.min(top, y), Math.max(bottom, y)];
		}
		pen.strokeStyle = colour("text");
		pen.lineWidth = 1;
		pen.beginPath();
		if (this.drag?.box)
			pen.rect(...this.drag.box);
		else if (this.within(left, top, right, bottom).length === chosen.length)
			pen.roundRect(left - 8, top - 8, right - left + 16, bottom - top + 16, 8);
		else if (chosen.length <= 100)
			for (const { x, y } of chosen)
				pen.roundRect(x - 8, y - 8, 16, 16, 8);
		pen.stroke();
	}

	draw() {
		const { canvas } = this, style = getComputedStyle(canvas), pen = canvas.getContext("2d");
		const colour = name => style.getPropertyValue(`--${name}`);

		canvas.width = canvas.clientWidth * devicePixelRatio;
		canvas.height = canvas.clientHeight * devicePixelRatio;
		this.width = Math.max(canvas.clientWidth - MARGIN.left - MARGIN.right, 1);
		this.height = canvas.clientHeight - MARGIN.top - MARGIN.bottom;
		this.points = this.windows
			.map(window => ({ window, x: this.x(window.at), y: this.y(window.wall_ns) }))
			.filter(({ x, y }) => this.inView(x, y));
		pen.scale(devicePixelRatio, devicePixelRatio);
		this.drawAxes(pen, colour);
		this.drawPoints(pen, colour);
		this.drawMatches(pen, colour);
		this.drawOutline(pen, colour);
	}

	show(chosen, flags, whole) {
		Object.assign(this, { chosen, flags, whole, run: null });
		if (!flags[this.cursor?.index] || whole)
			this.cursor = chosen[0];
		this.draw();
	}

	reveal(windows) {
		if (this.magnified && windows.some(({ at, wall_ns }) => !this.inView(this.x(at), this.y(wall_ns))))
			this.frame(this.windows);
	}

	within(left, top, right, bottom) {
		return this.points
			.filter(({ x, y }) => x >= left && x <= right && y >= top && y <= bottom)
			.map(point => point.window);
	}

	describe(window) {
		return [`Window ${window.number}`, window.label, threadOf(window),
			timesOf(window.wall_ns, window.on_cpu_ns, window.off_cpu_ns)].filter(Boolean);
	}

	nearest(x, y) {
		let best, least = REACH;

		for (const point of this.points) {
			const distance = Math.hypot(point.x - x, point.y - y);

			if (distance < least)
				[best, least] = [point.window, distance];
		}
		return best;
	}

	startDrag(event) {
		if (event.button)
			return;
		this.drag = { x: event.offsetX, y: event.offsetY };
		this.canvas.setPointerCapture(event.pointerId);
	}

	move({ offsetX: x, offsetY: y, clientX, clientY }) {
		const { drag } = this, window = !drag && this.nearest(x, y);

		if (window)
			showTip(clientX, clientY, this.describe(window));
		else
			hideTip();
		if (!drag || (!drag.box && Math.hypot(x - drag.x, y - drag.y) < SHORTEST_DRAG))
			return;
		// A drag along one axis takes all of the other.
		const [top, height] = drag.y > MARGIN.top + this.height && y > MARGIN.top + this.height - REACH ?
			[MARGIN.top, this.height] : [Math.min(y, drag.y), Math.abs(y - drag.y)];
		const [left, width] = drag.x < MARGIN.left && x < MARGIN.left + REACH ?
			[MARGIN.left, this.width] : [Math.min(x, drag.x), Math.abs(x - drag.x)];

		drag.box = [left, top, width, height];
		this.draw();
	}

	dragged({ x, y, box }) {
		if (!box)
			return [this.nearest(x, y)].filter(Boolean);

		const [left, top, width, height] = box;

		return this.within(left, top, left + width, top + height);
	}

	cancelDrag() {
		this.drag = null;
		this.draw();
	}

	endDrag(event) {
		const windows = this.drag ? this.dragged(this.drag) : [];

		this.drag = null;
		if (windows.length)
			this.choose(windows, event);
		else
			this.draw();
	}

	// Add to the selection, from its edge in this order. Going back takes away what was added.
	extend(order, step) {
		let { run } = this;

		if (run?.order !== order) {
			const base = this.whole ? [this.cursor] : this.chosen, inBase = new Set(base);
			const edge = order[step < 0 ? "findIndex" : "findLastIndex"](window => inBase.has(window));

			run = { order, base, edge, end: edge };
		}
		run.end = Math.max(0, Math.min(run.end + step, order.length - 1));
		this.cursor = order[run.end];
		this.choose(union(run.base, order.slice(Math.min(run.edge, run.end), Math.max(run.edge, run.end) + 1)));
		this.run = run;
	}

	press(event) {
		const { byTime, windows } = this;
		const [order, step] = {
			ArrowLeft: [byTime, -1],
			ArrowRight: [byTime, 1],
			ArrowUp: [windows, -1],
			ArrowDown: [windows, 1],
			Home: [byTime, -Infinity],
			End: [byTime, Infinity],
		}[event.key] ?? [];

		if (event.key === "Escape") {
			hideTip();
			this.choose(null);
		}
		if (!order || event.altKey || event.ctrlKey || event.metaKey)
			return;
		event.preventDefault();
		if (event.shiftKey) {
			this.extend(order, step);
		} else {
			// From all of them, the first arrow goes to the slowest.
			if (!this.whole || !event.key.startsWith("Arrow"))
				this.cursor = order[Math.max(0, Math.min(order.indexOf(this.cursor) + step, order.length - 1))];
			this.choose([this.cursor]);
		}
		showTipAt(this.canvas, this.describe(this.cursor), this.x(this.cursor.at), this.y(this.cursor.wall_ns));
	}
}
