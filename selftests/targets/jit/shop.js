// SPDX-License-Identifier: GPL-2.0-only
// Takes page faults in and out of checkout(), as shop.py does. Needs --allow-natives-syntax.
'use strict';

// @ts-ignore: node's types are not installed
const fs = require('fs'); // eslint-disable-line no-undef
const PAGE = 4096;
// Unlike an ArrayBuffer, this starts on a page. It is too small for a huge one.
const memory = new Uint8Array(new WebAssembly.Memory({ initial: 24 }).buffer);
let used = 0;

/** @param {number} offset @param {number} count */
function mark(offset, count) {
	for (let i = 0; i < count; i++)
		memory[used++ * PAGE + offset] = 1;
}

function log() {
	mark(0xcc7, 2);
}

function checkout() {
	mark(0xaa7, 3);
	log();
}

function browse() {
	mark(0xbb7, 5);
}

/** @param {string} call of one of V8's intrinsics, on f */
function tell(call) {
	for (const f of [mark, log, checkout, browse])
		new Function('f', call)(f);
}

/** @type {Object<string, function(): void>} */
const commands = {
	checkout,
	browse,
	prepare: () => tell('%PrepareFunctionForOptimization(f)'),
	baseline: () => tell('%CompileBaseline(f)'),
	optimize: () => tell('%OptimizeFunctionOnNextCall(f)'),
};
const cue = fs.openSync('cue', 'r');
const answer = fs.openSync('answer', 'w');
const line = new Uint8Array(64);

for (;;) {
	fs.writeSync(answer, 'ready\n');
	const command = String.fromCharCode(...line.subarray(0, fs.readSync(cue, line))).trim();

	if (command === 'end')
		break;
	commands[command]();
}
