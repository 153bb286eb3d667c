"""Progress and Ctrl-C. Pipes hold the command in a phase for as long as a test needs."""

import os
import pty
import resource
import signal
import subprocess

from test_command import COMMAND, Command

ERASE = b"\r\033[K"


class Terminal(Command):
    def start(self, *arguments, stderr=subprocess.PIPE, interrupt=signal.SIG_DFL):
        process = subprocess.Popen(
            [COMMAND, *arguments],
            cwd=self.folder,
            stdout=subprocess.PIPE,
            stderr=stderr,
            preexec_fn=lambda: (signal.signal(signal.SIGINT, interrupt), signal.alarm(60)),
        )
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(process.kill)
        return process

    def pipe(self):
        os.mkfifo(self.folder / "pipe")
        return self.folder / "pipe"

    def test_shows_a_long_phase_and_erases_it(self):
        pipe = self.pipe()
        screen, terminal = pty.openpty()
        self.addCleanup(os.close, screen)
        process = self.start("solve", pipe, stderr=terminal)
        os.close(terminal)
        shown = b""
        while b"sunder: reading A, " not in shown:
            shown += os.read(screen, 4096)
        pipe.write_text("1 1 2\n")
        while not shown.endswith(ERASE):
            shown += os.read(screen, 4096)
        self.assertNotIn(b"\n", shown)
        self.assertRegex(process.communicate()[0], b"^matrix +1 row")

    def test_dies_of_ctrl_c_and_keeps_the_old_output(self):
        (self.folder / "x").write_text("old")
        pipe = self.pipe()
        process = self.start("solve", pipe, "-o", "x")
        with open(pipe, "wb"):
            process.send_signal(signal.SIGINT)
            self.assertEqual(process.communicate(), (b"", b"sunder: interrupted\n"))
        self.assertEqual(process.returncode, -signal.SIGINT)
        self.assertEqual((self.folder / "x").read_text(), "old")

    def test_dies_of_ctrl_c_while_it_writes(self):
        (self.folder / "a").write_text("1 1 3\n")
        (self.folder / "b").write_text("1 " * 50_000)
        pipe = self.pipe()
        process = self.start("solve", "a", "b", "-o", pipe)
        with open(pipe, "rb") as output:
            process.send_signal(signal.SIGINT)
            self.assertLess(output.read().count(b"\n"), 50_000)
        self.assertEqual(process.communicate(), (b"", b"sunder: interrupted\n"))
        self.assertEqual(process.returncode, -signal.SIGINT)

    def test_keeps_the_old_output_if_the_report_cannot_be_printed(self):
        (self.folder / "x").write_text("old")
        unread, closed_pipe = os.pipe()
        os.close(unread)
        full = os.open("/dev/full", os.O_WRONLY)
        for stdout, status in [(full, 2), (closed_pipe, -signal.SIGPIPE)]:
            self.addCleanup(os.close, stdout)
            for arguments in [("solve", "a", "-o", "x"), ("analyze", "a", "--plot", "x")]:
                result = subprocess.run(
                    [COMMAND, *arguments], cwd=self.folder, stdout=stdout, stderr=subprocess.PIPE
                )
                self.assertEqual(result.returncode, status, result.stderr)
                self.assertEqual((self.folder / "x").read_text(), "old")
                self.assertEqual(sorted(os.listdir(self.folder)), ["a", "x"])

    def test_keeps_the_old_output_past_the_limit_on_file_sizes(self):
        (self.folder / "x").write_text("old")
        result = subprocess.run(
            [COMMAND, "solve", "a", "-o", "x"],
            cwd=self.folder,
            capture_output=True,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (10, 10)),
        )
        self.assertEqual(result.returncode, 2, result.stderr)
        self.assertIn(b"File too large", result.stderr)
        self.assertEqual((self.folder / "x").read_text(), "old")
        self.assertEqual(sorted(os.listdir(self.folder)), ["a", "x"])

    def test_ignores_a_signal_that_its_parent_ignores(self):
        pipe = self.pipe()
        process = self.start("solve", pipe, interrupt=signal.SIG_IGN)
        with open(pipe, "wb") as matrix:
            process.send_signal(signal.SIGINT)
            matrix.write(b"1 1 2\n")
        self.assertEqual((process.communicate()[1], process.returncode), (b"", 0))
