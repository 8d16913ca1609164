// SPDX-License-Identifier: GPL-2.0-only
// A bar for each bin of time, from which a range of bins is chosen.

const PIXELS_PER_TICK = 90;

class Strip {
	/**
	 * @param {number} bins
	 * @param {number} binNs
	 * @param {() => void} changed Called when the user has chosen another range.
	 * @param {(bin: number) => string[]} describe Gives the lines of a bar's tooltip.
	 */
	constructor(bins, binNs, changed, describe) {
		this.bins = bins;
		this.binNs = binNs;
		this.changed = changed;
		this.describe = describe;
		// The range's two ends, in either order. Dragging and Shift move the cursor.
		this.anchor = 0;
		this.cursor = bins - 1;
		/** @type {?[number, number]} The range before the drag that is under way. */
		this.beforeDrag = null;
		this.area = byId("strip");
		/** @type {HTMLElement[]} */
		this.bars = Array.from({ length: bins }, () => element("div"));
		byId("bars").append(...this.bars);

		this.area.onpointerdown = event => this.startDrag(event);
		this.area.onpointermove = event => this.move(event);
		this.area.onpointerup = () => this.endDrag();
		this.area.onpointercancel = () => this.cancelDrag();
		this.area.onpointerleave = hideTip;
		this.area.onkeydown = event => this.press(event);
	}

	get first() {
		return Math.min(this.anchor, this.cursor);
	}

	get last() {
		return Math.max(this.anchor, this.cursor);
	}

	get isWhole() {
		return this.first === 0 && this.last === this.bins - 1;
	}

	/**
	 * A time since the first sample, with the digits that tell multiples of stepNs apart.
	 * @param {number} ns
	 * @param {number} stepNs
	 */
	timeText(ns, stepNs) {
		const [power, unit] = this.bins * this.binNs >= 1e9 ? [9, "s"] : [6, "ms"];
		const digits = Math.max(0, power - (String(stepNs).length - 1));

		return `${(ns / 10 ** power).toFixed(digits)} ${unit}`;
	}

	/**
	 * @param {number} first
	 * @param {number} last
	 */
	rangeText(first, last) {
		return [first, last + 1].map(bin => this.timeText(bin * this.binNs, this.binNs)).join(" to ");
	}

	/** @param {number[]} values One for each bin. */
	show(values) {
		const most = Math.max(...values, 1);

		// One sample stays visible beside thousands.
		values.forEach((value, bin) => {
			this.bars[bin].style.height = value ? `max(2px, ${100 * value / most}%)` : "0";
		});
		this.drawAxis();
		this.drawRange();
	}

	drawAxis() {
		const span = this.bins * this.binNs, width = Math.max(this.area.clientWidth, PIXELS_PER_TICK);
		const least = Math.max(span * PIXELS_PER_TICK / width, 1);
		const step = [1, 2, 5, 10].map(factor => factor * 10 ** Math.floor(Math.log10(least)))
			.find(size => size >= least);

		byId("axis").replaceChildren();
		// Stop where a label would be cut off.
		for (let at = 0; at + least / 2 < span; at += step) {
			const tick = element("span", this.timeText(at, step));

			tick.style.left = `${100 * at / span}%`;
			byId("axis").append(tick);
		}
	}

	drawRange() {
		const { first, last } = this, range = byId("range");

		this.bars.forEach((bar, bin) => bar.classList.toggle("outside", bin < first || bin > last));
		range.hidden = this.isWhole;
		range.style.left = `${100 * first / this.bins}%`;
		range.style.width = `${100 * (last + 1 - first) / this.bins}%`;
	}

	/**
	 * @param {number} anchor
	 * @param {number} cursor
	 */
	outline(anchor, cursor) {
		[this.anchor, this.cursor] = [this.clamp(anchor), this.clamp(cursor)];
		this.drawRange();
	}

	chooseWhole() {
		this.beforeDrag = null;
		this.outline(0, this.bins - 1);
		this.changed();
	}

	/** @param {number} bin */
	clamp(bin) {
		return Math.max(0, Math.min(bin, this.bins - 1));
	}

	/** @param {PointerEvent} event */
	binUnder(event) {
		const { left, width } = this.area.getBoundingClientRect();

		return this.clamp(Math.floor((event.clientX - left) / width * this.bins));
	}

	/** @param {PointerEvent} event */
	startDrag(event) {
		if (event.button)
			return;
		this.beforeDrag = [this.anchor, this.cursor];
		this.area.setPointerCapture(event.pointerId);
		this.outline(this.binUnder(event), this.binUnder(event));
	}

	/** @param {PointerEvent} event */
	move(event) {
		const bin = this.binUnder(event);

		if (this.beforeDrag)
			this.outline(this.anchor, bin);
		showTip(event.clientX, event.clientY, this.beforeDrag ?
			[this.rangeText(this.first, this.last)] : [this.rangeText(bin, bin), ...this.describe(bin)]);
	}

	endDrag() {
		if (!this.beforeDrag)
			return;
		this.beforeDrag = null;
		hideTip();
		this.changed();
	}

	cancelDrag() {
		if (this.beforeDrag)
			this.outline(...this.beforeDrag);
		this.beforeDrag = null;
	}

	/** @param {KeyboardEvent} event */
	press(event) {
		const { bins, anchor, cursor } = this, page = Math.ceil(bins / 10);
		/** @type {number | undefined} */
		const step = { ArrowLeft: -1, ArrowRight: 1, PageUp: -page, PageDown: page, Home: -bins, End: bins }[event.key];

		if (!step || event.altKey || event.ctrlKey || event.metaKey)
			return;
		event.preventDefault();
		if (event.shiftKey) {
			this.outline(anchor, cursor + step);
		} else if (this.isWhole) {
			// The whole cannot move, so start with a tenth of it.
			const first = event.key === "End" ? bins - page : 0;

			this.outline(first, first + page - 1);
		} else {
			const shift = Math.max(-this.first, Math.min(step, bins - 1 - this.last));

			this.outline(anchor + shift, cursor + shift);
		}
		hideTip();
		this.changed();
	}
}
