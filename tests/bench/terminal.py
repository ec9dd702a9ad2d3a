"""A program on a pseudo-terminal, for the benchmarks that time keys."""
import fcntl, os, pty, re, select, signal, struct, subprocess, sys, termios, time


class Terminal:
    def __init__(self, argv):
        self.master, slave = pty.openpty()
        fcntl.ioctl(slave, termios.TIOCSWINSZ, struct.pack("HHHH", 50, 200, 0, 0))
        self.started, self.seen = time.perf_counter(), b""
        self.child = subprocess.Popen(["setsid", "--ctty", *argv], stdin=slave, stdout=slave, stderr=slave)
        os.close(slave)

    def read(self, seconds):
        ready = select.select([self.master], [], [], seconds)[0]
        self.seen += os.read(self.master, 1 << 16) if ready else b""

    def drain(self, seconds):
        until = time.perf_counter() + seconds
        while time.perf_counter() < until:
            self.read(max(0, until - time.perf_counter()))

    def await_text(self, pattern, since=0):
        until = time.perf_counter() + 300
        while not re.search(pattern.encode(), self.seen[since:]):
            if time.perf_counter() > until:
                sys.exit(f"{pattern} never appeared")
            self.read(1)
        return time.perf_counter() - self.started

    def latency(self, key, answer):
        since, start = len(self.seen), time.perf_counter()
        os.write(self.master, key.encode())
        self.await_text(answer, since)
        return (time.perf_counter() - start) * 1000

    def cpu_seconds(self):
        fields = open(f"/proc/{self.child.pid}/stat").read().rsplit(")")[-1].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")

    def peak_mb(self):
        return int(re.search(r"VmHWM:\s*(\d+)", open(f"/proc/{self.child.pid}/status").read())[1]) / 1024

    def idle(self, seconds):
        """The share of a core, and the bytes written, while nothing happens."""
        cpu, written = self.cpu_seconds(), len(self.seen)
        self.drain(seconds)
        return (self.cpu_seconds() - cpu) / seconds * 100, len(self.seen) - written

    def close(self):
        self.child.send_signal(signal.SIGKILL)
        self.child.wait()


def percentiles(samples):
    samples.sort()
    return f"median {samples[len(samples) // 2]:.1f} ms, 99th percentile {samples[int(len(samples) * 0.99)]:.1f} ms, worst {samples[-1]:.1f} ms, of {len(samples)}"
