# SPDX-License-Identifier: GPL-2.0-only
"""Takes page faults in and out of checkout(), a round for each line of the fifo "cue".

A fault's label is in the low bits of its address: 0xaa7 for a, 0xbb7 for b, and so on.
"""
import mmap
import os
import sys


def mark(offset, count):
    with mmap.mmap(-1, count * 4096, mmap.MAP_PRIVATE) as pages:
        for i in range(count):
            pages[i * 4096 + offset] = 1


def log():
    mark(0xcc7, 2)


class Cart:
    def checkout(self, forks):
        if forks:
            serve_in_child()
        mark(0xaa7, 3)
        log()


def browse():
    mark(0xbb7, 5)


def serve_in_child():
    if not os.fork():
        serve()
        os._exit(0)
    os.wait()


def serve():
    while True:
        print(os.getpid(), file=answer, flush=True)
        command = cue.readline().strip()
        if command == b'end':
            return
        if command == b'activate':
            sys.activate_stack_trampoline('perf')
        elif command == b'browse':
            browse()
        else:
            Cart().checkout(command == b'fork')


cue = open('cue', 'rb', buffering=0)
answer = open('answer', 'w')
serve()
