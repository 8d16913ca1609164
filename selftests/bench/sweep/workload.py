# SPDX-License-Identifier: GPL-2.0-only
# Only built-in modules: imports would make most of the calls.
import _locale, _socket, _struct, _thread, itertools, math, posix, pwd, select, time


class Shape:
    def __init__(self, *sides, **tags):
        self.sides, self.tags = list(sides), tags

    @property
    def size(self):
        return sum(self.sides)

    def __repr__(self):
        return f"Shape({self.size:>6.2f}, {self.tags!r})"


def squares(limit):
    yield from (n * n for n in range(limit) if n & 1)


shapes = [Shape(n, n / 3, -n % 4, name=str(n)) for n in squares(12)]
print(sorted(shapes, key=lambda shape: -shape.size)[1:4], 7**80 // 3**20 >> 9, divmod(2.5, 1))
print(sorted({1, 2, 3} ^ frozenset(range(2, 6))), dict(zip("abc", itertools.count())), 1j**2)
print("Grüße, Welt".upper().encode("utf-8").split(b","), "%5d|%s" % (42, None), float("1e-3"))
print(_struct.unpack("<hq", bytearray(range(10))), bytes(memoryview(b"abcdef")[::2]), math.gcd(8, 6))
for risky in (lambda: {}["key"], lambda: int("x"), lambda: posix.stat("missing"), lambda: shapes.x):
    try:
        risky()
    except Exception as error:
        print(type(error).__name__, error)
print(eval(compile("[x + 1 for x in (1, 2)]", "text", "eval")))

posix.mkdir("folder")
with open("folder/file", "w+") as file:
    file.write("line\n" * 20)
    file.seek(5)
    print(len(file.readlines()), posix.fstat(file.fileno()).st_size)
posix.rename("folder/file", "folder/moved")
posix.symlink("moved", "folder/link")
posix.chmod("folder/moved", 0o600)
print(sorted(posix.listdir("folder")), posix.readlink("folder/link"), posix.access("folder", 4))
for name in ("link", "moved"):
    posix.unlink("folder/" + name)
posix.rmdir("folder")

posix.putenv("TZ", "UTC0")
time.tzset()
print(time.strftime("%c", time.gmtime(10**9)), time.mktime(time.localtime(86400)))
print(pwd.getpwuid(0).pw_name, _locale.strcoll("a", "b") < 0, _locale.strxfrm("abc"))
print(_socket.inet_ntop(_socket.AF_INET6, _socket.inet_pton(_socket.AF_INET6, "1:0::2")))
reader, writer = posix.pipe()
_thread.start_new_thread(posix.write, (writer, b"from a thread"))
print(len(select.select([reader], [], [])[0]), posix.read(reader, 99))
time.sleep(0.01)
