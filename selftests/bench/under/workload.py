# SPDX-License-Identifier: GPL-2.0-only
# workload.py ROUNDS: the interpreter, modules that it loads late, a thread, signals and the vDSO.
import decimal
import hashlib
import json
import re
import signal
import sys
import threading
import time
import zlib


def work():
    for _ in range(int(sys.argv[1])):
        books = [{"title": f"book {n * 7919 % 1009}", "at": time.time()} for n in range(1000)]
        text = json.dumps(sorted(books, key=lambda book: book["title"]))
        json.loads(zlib.decompress(zlib.compress(text.encode())))
        hashlib.sha256(repr(re.findall(r"book (\d+)", text) + books).encode() * 8).digest()
        sum(decimal.Decimal(n).sqrt() for n in range(100))
        compile("[x + 1 for x in (1, 2)]\n" * 20, "text", "exec")


signal.signal(signal.SIGPROF, lambda *_: None)
signal.setitimer(signal.ITIMER_PROF, 0.001, 0.001)
thread = threading.Thread(target=work)
thread.start()
work()
thread.join()
signal.setitimer(signal.ITIMER_PROF, 0)
