"""Runs `traceloom view`, and asks it what its page would."""

import http.client
import json
import signal
import subprocess
import time
import urllib.parse
from pathlib import Path
from typing import Any, Optional, Sequence, Union

POLL_SECONDS = 0.01


class Viewer:
    """A server that lasts until it is stopped, or until the end of a `with`."""

    def __init__(self, command: Sequence[Union[str, Path]], **options: Any) -> None:
        self.process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE,
                                        text=True, **options)
        assert self.process.stdout
        self.url: str = self.process.stdout.readline().strip()
        self.address = urllib.parse.urlsplit(self.url)
        self.said = ""
        if not self.url:
            raise RuntimeError(f"no server started: {self.process.communicate()[1]}")

    def __enter__(self) -> "Viewer":
        return self

    def __exit__(self, *failure: object) -> None:
        self.stop()

    def stop(self) -> int:
        """Presses Ctrl-C, and returns the exit status."""
        if self.process.returncode is None:
            self.process.send_signal(signal.SIGINT)
            self.said = self.process.communicate(timeout=60)[1]
        return self.process.wait()

    def request(self, path: str, method: str = "GET",
                host: Optional[str] = None) -> tuple[http.client.HTTPResponse, bytes]:
        connection = http.client.HTTPConnection(self.address.netloc, timeout=300)
        try:
            connection.request(method, path, headers={"Host": host or self.address.netloc})
            response = connection.getresponse()
            return response, response.read()
        finally:
            connection.close()

    def ask(self, path: str, start: float = 0, end: float = 0, **parameters: Any) -> Any:
        query = urllib.parse.urlencode({"from": start, "to": end, **parameters})
        response, body = self.request(f"{self.address.path}{path}?{query}")
        if response.status != http.client.OK:
            raise RuntimeError(f"{response.status}: {body.decode()}")
        return json.loads(body)

    def wait(self) -> Any:
        """Returns the status, once the captures have been read."""
        while "progress" in (status := self.ask("status")):
            time.sleep(POLL_SECONDS)
        return status

    def peak_bytes(self) -> int:
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return 1024 * int(status.split("VmHWM:")[1].split()[0])
