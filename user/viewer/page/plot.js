// SPDX-License-Identifier: GPL-2.0-only
// The windows as points: start time across, and duration up a log scale.

const MARGIN = { left: 58, right: 14, top: 10, bottom: 24 };
const REACH = 10;
const SHORTEST_DRAG = 5;

// 1, 2 and 5 times the powers of ten, rising.
const ROUND_NUMBERS = Array.from({ length: 57 }, (_, i) => [1, 2, 5][i % 3] * 10 ** Math.floor(i / 3));

class Plot {
	// choose is called with the windows that the user picks, slowest first.
	constructor(canvas, windows, span, choose) {
		Object.assign(this, { canvas, windows, span, choose });
		this.byTime = [...windows].sort((a, b) => a.at - b.at);
		this.frame(windows);

		canvas.onpointerdown = event => this.startDrag(event);
		canvas.onpointermove = event => this.move(event);
		canvas.onpointerup = () => this.endDrag();
		canvas.onpointercancel = () => this.cancelDrag();
		canvas.onpointerleave = hideTip;
		canvas.onkeydown = event => this.press(event);
	}

	// Fit the axes to these windows, which come slowest first.
	frame(windows) {
		const all = windows.length === this.windows.length;
		let [from, to] = all ? [0, this.span] : [Infinity, -Infinity];

		for (const { at, wall_ns } of windows) {
			from = Math.min(from, at);
			to = Math.max(to, at + wall_ns);
		}
		const room = all ? 0 : (to - from) * 0.04;

		this.magnified = !all;
		this.from = from - room;
		this.to = Math.max(to + room, from + 1000);
		this.low = Math.log(Math.max(windows.at(-1)?.wall_ns ?? 1e6, 1) / 1.5);
		this.high = Math.log(Math.max(windows[0]?.wall_ns ?? 1e9, 1) * 1.5);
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

	drawAxes(pen, colour) {
		const step = ROUND_NUMBERS.find(size => size >= (this.to - this.from) * 90 / this.width);
		const digits = Math.max(0, 9 - Math.floor(Math.log10(step)));
		const line = (...box) => {
			pen.fillStyle = colour("line");
			pen.fillRect(...box.map(Math.round));
			pen.fillStyle = colour("quiet");
		};
		const sparse = this.high - this.low > Math.log(2000);

		pen.font = "11px system-ui, sans-serif";
		pen.textBaseline = "middle";
		pen.textAlign = "right";
		for (const ns of ROUND_NUMBERS.filter((_, i) => !sparse || i % 3 === 0)) {
			if (!this.inView(MARGIN.left, this.y(ns)))
				continue;
			line(MARGIN.left, this.y(ns), this.width, 1);
			pen.fillText(duration(ns), MARGIN.left - 8, this.y(ns));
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
		const many = this.points.length > 1000, radius = many ? 1.5 : 3.5;
		const running = colour("running"), blocked = colour("blocked");

		for (const { window, x, y } of this.points) {
			pen.globalAlpha = this.flags[window.index] ? 0.85 : 0.35;
			pen.fillStyle = window.on_cpu_ns >= window.off_cpu_ns ? running : blocked;
			// Squares are several times quicker, and at this size look the same.
			if (many) {
				pen.fillRect(x - radius, y - radius, 2 * radius, 2 * radius);
				continue;
			}
			pen.beginPath();
			pen.arc(x, y, radius, 0, 2 * Math.PI);
			pen.fill();
		}
		pen.globalAlpha = 1;
	}

	drawOutline(pen, colour) {
		let [left, top, right, bottom] = [Infinity, Infinity, -Infinity, -Infinity];

		for (const { window, x, y } of this.points) {
			if (!this.flags[window.index])
				continue;
			[left, right] = [Math.min(left, x), Math.max(right, x)];
			[top, bottom] = [Math.min(top, y), Math.max(bottom, y)];
		}
		pen.strokeStyle = colour("accent");
		pen.lineWidth = 1.5;
		pen.beginPath();
		if (this.drag?.box)
			pen.rect(...this.drag.box);
		else if (this.chosen.length < this.windows.length)
			pen.roundRect(left - 7, top - 7, right - left + 14, bottom - top + 14, 7);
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
		this.drawOutline(pen, colour);
	}

	show(chosen, flags) {
		Object.assign(this, { chosen, flags });
		if (!flags[this.cursor?.index] || !flags[this.anchor?.index] || chosen.length === 1)
			this.cursor = this.anchor = chosen[0];
		if (this.magnified && chosen.some(({ at, wall_ns }) => !this.inView(this.x(at), this.y(wall_ns))))
			this.frame(this.windows);
		this.draw();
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
			showTip(clientX, clientY, [`Window ${window.number}`, window.label, threadOf(window),
				timesOf(window.wall_ns, window.on_cpu_ns, window.off_cpu_ns)].filter(Boolean));
		else
			hideTip();
		if (!drag || (!drag.box && Math.hypot(x - drag.x, y - drag.y) < SHORTEST_DRAG))
			return;
		// A level drag means a stretch of time, whatever the duration.
		const [top, height] = Math.abs(y - drag.y) < REACH ?
			[MARGIN.top, this.height] : [Math.min(y, drag.y), Math.abs(y - drag.y)];

		drag.box = [Math.min(x, drag.x), top, Math.abs(x - drag.x), height];
		this.draw();
	}

	dragged({ x, y, box }) {
		if (!box)
			return [this.nearest(x, y)].filter(Boolean);

		const [left, top, width, height] = box;

		return this.points
			.filter(({ x, y }) => x >= left && x <= left + width && y >= top && y <= top + height)
			.map(point => point.window);
	}

	cancelDrag() {
		this.drag = null;
		this.draw();
	}

	endDrag() {
		const windows = this.drag ? this.dragged(this.drag) : [];

		this.drag = null;
		if (windows.length)
			this.choose(windows);
		else
			this.draw();
	}

	press(event) {
		const { byTime, windows } = this;
		const moves = {
			ArrowLeft: byTime[byTime.indexOf(this.cursor) - 1],
			ArrowRight: byTime[byTime.indexOf(this.cursor) + 1],
			ArrowUp: windows[this.cursor?.index - 1],
			ArrowDown: windows[this.cursor?.index + 1],
			Home: byTime[0],
			End: byTime.at(-1),
		};

		if (event.key === "Escape")
			this.choose(windows);
		if (!(event.key in moves) || event.altKey || event.ctrlKey || event.metaKey || !windows.length)
			return;
		event.preventDefault();
		// From all of them, the first arrow goes to the slowest.
		if (this.chosen.length === windows.length && !event.shiftKey && event.key.startsWith("Arrow"))
			return this.choose([windows[0]]);
		this.cursor = moves[event.key] ?? this.cursor;

		const ends = [event.shiftKey ? this.anchor : this.cursor, this.cursor].map(end => byTime.indexOf(end));

		this.choose(byTime.slice(Math.min(...ends), Math.max(...ends) + 1).sort((a, b) => a.number - b.number));
	}
}
