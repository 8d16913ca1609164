# SPDX-License-Identifier: GPL-2.0-only
"""Headless Chromium, driven through the DevTools protocol on a pair of pipes."""
import base64
import json
import os
import pathlib
import shutil
import subprocess
import tempfile

FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
         "--disable-background-networking", "--disable-component-update", "--remote-debugging-pipe"]
SHIFT = 8


class Browser:
    def __init__(self):
        self.profile = tempfile.mkdtemp(prefix="perfgate-chromium.")
        flags = FLAGS + ["--user-data-dir=" + self.profile]
        if os.geteuid() == 0:
            flags.append("--no-sandbox")
        # It reads descriptor 3 and writes 4.
        self.process = subprocess.Popen(
            ["sh", "-c", 'exec chromium "$@" 3<&0 4>&1 </dev/null >&2', "sh", *flags],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.received = b""
        self.events = []
        self.last_id = 0
        self.session = {}
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **target)
        for domain in "Page", "Runtime", "Log", "Network":
            self.call(domain + ".enable")
        self.call("Emulation.setFocusEmulationEnabled", enabled=True)
        self.resize(1280, 1000)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        # It ends when its pipe does.
        self.process.stdin.close()
        self.process.wait()
        shutil.rmtree(self.profile, ignore_errors=True)

    def receive(self):
        while b"\0" not in self.received:
            more = self.process.stdout.read1()
            assert more, "Chromium has ended"
            self.received += more
        text, self.received = self.received.split(b"\0", 1)
        message = json.loads(text)
        if "method" in message:
            self.events.append(message)
        return message

    def call(self, method, **params):
        self.last_id += 1
        request = {"id": self.last_id, "method": method, "params": params, **self.session}
        self.process.stdin.write(json.dumps(request).encode() + b"\0")
        self.process.stdin.flush()
        while (message := self.receive()).get("id") != self.last_id:
            pass
        assert "error" not in message, message
        return message["result"]

    def seen(self, *methods):
        return [event["params"] for event in self.events if event["method"] in methods]

    def open(self, path):
        self.events.clear()
        self.call("Page.navigate", url=pathlib.Path(path).resolve().as_uri())
        while not (self.seen("Page.frameNavigated") and self.ask("document.readyState") == "complete"):
            self.receive()

    def ask(self, expression):
        answer = self.call("Runtime.evaluate", expression=expression, returnByValue=True,
                           awaitPromise=True)
        assert "exceptionDetails" not in answer, answer
        return answer["result"].get("value")

    def resize(self, width, height):
        self.call("Emulation.setDeviceMetricsOverride", width=width, height=height,
                  deviceScaleFactor=1, mobile=False)

    def prefer(self, scheme):
        self.call("Emulation.setEmulatedMedia",
                  features=[{"name": "prefers-color-scheme", "value": scheme}])
        self.painted()

    def painted(self):
        self.ask("new Promise(done => requestAnimationFrame(() => setTimeout(done)))")

    def mouse(self, kind, x, y):
        self.call("Input.dispatchMouseEvent", type=kind, x=x, y=y, button="left", clickCount=1)

    def drag(self, start, end):
        self.mouse("mousePressed", *start)
        self.mouse("mouseMoved", *end)
        self.mouse("mouseReleased", *end)

    def box(self, element):
        """Bring the element that this expression gives into view, and say where it is."""
        return self.ask(f"""(found => {{
            found.scrollIntoView({{ block: "nearest" }});
            return found.getBoundingClientRect().toJSON();
        }})({element})""")

    def click(self, element):
        box = self.box(element)
        middle = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
        self.drag(middle, middle)

    def press(self, *keys, modifiers=0):
        for key in keys:
            text = {"text": key} if len(key) == 1 else {}
            self.call("Input.dispatchKeyEvent", type="keyDown", key=key, modifiers=modifiers, **text)
            self.call("Input.dispatchKeyEvent", type="keyUp", key=key, modifiers=modifiers)

    def screenshot(self, path):
        self.painted()
        pathlib.Path(path).write_bytes(base64.b64decode(self.call("Page.captureScreenshot")["data"]))
