"""pmutop in a terminal of tmux's, on a server of the test's own."""

import itertools
import re
import shlex
import subprocess

import harness

NUMBERS = itertools.count()


class Terminal:
    """An interactive shell, in which `command` has been typed."""

    def __init__(self, case, *arguments, size=(80, 24), before="", locale="C.UTF-8"):
        number = next(NUMBERS)
        self.prefix = ["tmux", "-u", "-S", str(case.folder / f"tmux-{number}"), "-f", "/dev/null"]
        subprocess.run([*self.prefix, "new", "-d", "exec env PS1='$ ' sh -i"], cwd=case.folder, check=True,
                       env=dict(case.environment, LC_ALL=locale, TMUX="", NO_COLOR=""))
        case.addCleanup(subprocess.run, [*self.prefix, "kill-server"], capture_output=True)
        self.tmux("set", "status", "off")
        self.tmux("set", "escape-time", "0")
        self.resize(*size)
        self.script = case.write(f"run-{number}", f"{before} {shlex.join([harness.PMUTOP, *map(str, arguments)])}")
        self.keys(f"stty -g >modes; clear; . ./{self.script.name}; echo status $?", "Enter")

    def tmux(self, *arguments):
        return subprocess.run([*self.prefix, *map(str, arguments)], check=True, capture_output=True).stdout.decode()

    def resize(self, width, height):
        self.tmux("resize-window", "-x", width, "-y", height)

    def keys(self, *keys):
        self.tmux("send-keys", "--", *keys)

    def click(self, x, y, button=0):
        """In the encoding that the program asked the terminal for."""
        if self.tmux("display", "-p", "#{mouse_sgr_flag}") == "1\n":
            self.keys(f"\x1B[<{button};{x + 1};{y + 1}M\x1B[<{button};{x + 1};{y + 1}m")
        else:
            self.keys("".join(f"\x1B[M{32 + code:c}{33 + x:c}{33 + y:c}" for code in (button, 3)))

    def text(self, *options):
        return self.tmux("capture-pane", "-p", *options)

    def wait_for(self, *patterns):
        """Gives the screen, once every pattern is on it and it is not in the middle of a frame."""
        def matching():
            text = self.text()
            return all(re.search(p, text, re.M) for p in patterns) and text == self.text() and text

        return harness.wait_for(matching, lambda: f"{patterns} in:\n{self.text()}")

    def press(self, keys, *patterns):
        self.keys(*keys.split())
        return self.wait_for(*patterns)

    def pid(self):
        """pmutop's, as a child of this terminal's shell."""
        shell = self.tmux("display", "-p", "#{pane_pid}").strip()
        return int(subprocess.check_output(["pgrep", "-P", shell, "-x", "pmutop"]))
