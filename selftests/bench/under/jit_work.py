# SPDX-License-Identifier: GPL-2.0-only
"""jit_work.py WORK inside|alternate: the same work under checkout() and browse(), for ever."""
import json
import sys
import time


def loop():
    return sum(i % 7 for i in range(20000))


def objects():
    items = [{'id': i, 'name': f'item {i * 7919 % 500}'} for i in range(500)]
    return sorted(json.loads(json.dumps(items)), key=lambda item: item['name'])


def checkout():
    work()


def browse():
    work()


def play_round():
    checkout()
    if sys.argv[2] == 'alternate':
        start = time.monotonic_ns()
        browse()
        print(start, time.monotonic_ns(), flush=True)


work = globals()[sys.argv[1]]
play_round()
with open('ready', 'w') as ready:
    print(file=ready)
while True:
    play_round()
