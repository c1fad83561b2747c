"""The fleet on real clusters, whose workers die."""

import json
import os
import signal
import subprocess
import time
from pathlib import Path

import fleets
from fleets import files_of
from support import BUILD, PYTHON, TestCase, main, run, traceloom

HAZARDS = Path(__file__).with_name("fleet_hazards.py")
LOOPBACK = "0100007F"
PATIENCE = 120


def wait_for(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline, "it did not happen"
        time.sleep(0.02)


def listening_hosts(process):
    """The addresses that a process listens on, as /proc has them."""
    sockets = {os.path.basename(os.path.realpath(each))
               for each in Path(f"/proc/{process}/fd").iterdir()}
    rows = [line.split() for table in Path(f"/proc/{process}/net").glob("tcp*")
            for line in table.read_text().splitlines()[1:]]
    return {row[1].partition(":")[0] for row in rows
            if row[3] == "0A" and f"socket:[{row[9]}]" in sockets}


class Clusters(TestCase):
    def setUp(self):
        self.folder = self.scratch()
        self.paths = [path.name for path in fleets.write(self.folder, 40)]
        self.environment = {**os.environ, "PYTHONPATH": str(BUILD / "python"),
                            "DASK_TEMPORARY_DIRECTORY": str(self.folder),
                            "DASK_DISTRIBUTED__WORKER__PRELOAD": repr([str(HAZARDS)])}

    def start(self, *words, **options):
        process = subprocess.Popen([PYTHON, "-B", "-m", *map(str, words)], env=self.environment,
                                   text=True, **options)
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(process.kill)
        return process

    def start_fleet(self, *words):
        return self.start("traceloom.fleet", *words, "--symfs=symfs", "--format=counts", "-o",
                          "fleet", "--json", cwd=self.folder, stdout=subprocess.PIPE,
                          stderr=subprocess.PIPE, start_new_session=True)

    def start_stalling_fleet(self, *words):
        """Returns it with the process ID of the worker that is stuck halfway through the work."""
        paths = list(self.paths)
        paths[20] = f"stalling://{self.folder}/20.data"
        fleet = self.start_fleet(*paths, *words)
        mark = self.folder / "20.data.stalled"
        wait_for(mark.exists)
        worker = int(mark.read_text())
        mark.unlink()
        mark.touch()
        return fleet, worker

    def finish(self, fleet):
        """Checks that it has written what one machine writes, and returns its summary."""
        summary, said = fleet.communicate(timeout=PATIENCE)
        self.assertEqual(fleet.returncode, 0, said)
        traceloom("export", *self.paths, "--symfs=symfs", "--format=counts", "-o", "alone",
                  cwd=self.folder)
        self.assertEqual(files_of(self.folder / "fleet"), files_of(self.folder / "alone"))
        return json.loads(summary)

    def test_a_lost_worker_loses_nothing(self):
        file = self.folder / "scheduler.json"
        common = ["--host=127.0.0.1", "--no-dashboard", "--dashboard-address=127.0.0.1:0",
                  f"--scheduler-file={file}"]
        # The cluster has a working folder of its own.
        options = {"cwd": self.scratch(), "stderr": subprocess.DEVNULL}
        self.start("dask", "scheduler", "--port=0", *common, **options)
        wait_for(lambda: file.exists() and file.read_text().endswith("}"))
        address = json.loads(file.read_text())["address"]
        workers = [self.start("dask", "worker", "--no-nanny", "--nthreads=1", *common, **options)
                   for _ in range(2)]
        run(PYTHON, "-c",
            f"import distributed; distributed.Client({address!r}).wait_for_workers(2)")

        fleet, stuck = self.start_stalling_fleet("--scheduler", address, "--strict")
        next(worker for worker in workers if worker.pid == stuck).kill()
        self.assertEqual(self.finish(fleet)["decoded"], len(self.paths))

    def test_a_recording_that_kills_its_worker_costs_only_itself(self):
        self.environment["DASK_DISTRIBUTED__SCHEDULER__ALLOWED_FAILURES"] = "0"
        deadly = f"deadly://{self.folder}/0.data"
        summary = self.finish(
            self.start_fleet(*self.paths[:21], deadly, *self.paths[21:], "--workers=1"))
        self.assertEqual(summary["bad"], [{"recording": deadly,
                                           "cause": "each worker that tried to decode it died"}])

    def test_a_local_cluster_stays_on_loopback_and_goes_on_after_ctrl_c(self):
        fleet, worker = self.start_stalling_fleet("--workers=1", "--cache=cache")
        self.assertEqual([listening_hosts(each) for each in (fleet.pid, worker)], [{LOOPBACK}] * 2)
        os.killpg(fleet.pid, signal.SIGINT)
        said = fleet.communicate(timeout=PATIENCE)[1].splitlines()
        self.assertEqual([line for line in said if "INFO" not in line], ["traceloom: interrupted"])
        self.assertEqual(fleet.returncode, 130)
        self.assertFalse(Path(f"/proc/{worker}").exists())
        kept = len([*self.folder.glob("cache/*/*.counts")])
        summary = self.finish(self.start_fleet(*self.paths, "--workers=1", "--cache=cache"))
        self.assertEqual((summary["cached"], summary["decoded"]), (kept, len(self.paths) - kept))


if __name__ == "__main__":
    main()
