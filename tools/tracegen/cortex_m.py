"""Builds Cortex-M firmware, runs it under QEMU into a HardFault, and saves what a debugger would.

The firmware is linked by examples/demo/firmware/link.ld. Its fault handler is HardFault_Handler,
and ends in the loop of `halt`. Its other exceptions come right after an instruction that is no
branch, as those that it raises itself do.
"""

import re
import subprocess
from pathlib import Path
from typing import Iterator, NamedTuple, Sequence

from tracegen import mtb

LINKER_SCRIPT = Path(__file__).resolve().parents[2] / "examples/demo/firmware/link.ld"
RAM_SIZE = 0x2000
SYSTEM_CONTROL = 0xe000ed00
LOOP_TURNS = 6


class Board(NamedTuple):
    machine: str
    flash: int
    ram: int
    flags: Sequence[str]


M0 = Board("mps2-an386", 0, 0x20000000, ["-mcpu=cortex-m0plus"])
M3 = Board("mps2-an386", 0, 0x20000000, ["-mcpu=cortex-m3"])
M4F = Board("mps2-an386", 0, 0x20000000, ["-mcpu=cortex-m4", "-mfloat-abi=hard"])
M33 = Board("mps2-an505", 0x10000000, 0x38000000, ["-mcpu=cortex-m33", "-mfloat-abi=hard"])


def build(board: Board, sources: Sequence[Path], program: Path, *flags: str) -> Path:
    """Debug information names the sources by their bare names, wherever they were built."""
    folder = sources[0].parent.resolve()
    subprocess.run(["clang-19", "--target=arm-none-eabi", *board.flags, "-g", "-ffreestanding",
                    "-nostdlib", "-ffunction-sections", "-fuse-ld=lld", "-T", LINKER_SCRIPT,
                    f"-Wl,--gc-sections,-n,--defsym=flash={board.flash},--defsym=ram={board.ram}",
                    f"-fdebug-prefix-map={folder}=.", *(each.name for each in sources), *flags,
                    "-o", program.resolve()], cwd=folder, check=True)
    program.chmod(0o644)
    return program


def _sizes(board: Board, program: Path) -> dict[int, int]:
    """The size of an instruction, for each address at which one might start."""
    code = subprocess.run(["llvm-objcopy", "-Obinary", "-j.vectors", "-j.text", program, "-"],
                          check=True, capture_output=True).stdout
    return {board.flash + at: 4 if code[at + 1] >= 0xe8 else 2 for at in range(0, len(code), 2)}


def _packets(log: str, sizes: dict[int, int], fault: int) -> Iterator[bytes]:
    """QEMU logs an instruction before it runs, even one that then faults or is put off."""
    log = re.sub(r"Trace .*\nStopped execution.*\n", "", log)
    events = re.findall(r"\[\w+/(\w+)/|magic PC (\w+)|taking pending \w+ exception (\d+)", log)
    last = source = None
    for index, (address, returned, taken) in enumerate(events):
        is_fault = events[index + 1:index + 2] == [("", "", str(mtb.HARD_FAULT))]
        if address and not (is_fault and int(address, 16) == fault):
            pc = int(address, 16)
            if source is not None:
                yield mtb.exception(source, pc)
            elif last is None:
                yield mtb.branch(pc, pc, start=True)
            elif pc != last + sizes[last]:
                yield mtb.branch(last, pc)
            last, source = pc, None
        elif returned and last is not None:
            source = int(returned, 16)
            yield mtb.branch(last, source)
        elif taken and last is not None and source is None:
            source = fault if int(taken) == mtb.HARD_FAULT else last + sizes[last]
            if source != last + sizes[last]:
                yield mtb.branch(last, source)


def crash(board: Board, program: Path, folder: Path, *commands: str) -> bytes:
    """Returns the packets of the whole run. The folder gets ram.bin, scb.bin and halted.core.

    GDB runs `commands` at the start of main()."""
    log = folder / "qemu.log"
    steps = [
        f"target remote | qemu-system-arm -M {board.machine} -nodefaults -display none -S"
        f" -gdb stdio -singlestep -d exec,nochain,int -D {log} -kernel {program.resolve()}",
        "tbreak *main", "continue", *commands, "tbreak *halt", "continue", f"stepi {LOOP_TURNS}",
        "output/x fault_record[6]",
        f"dump binary memory ram.bin {board.ram} {board.ram + RAM_SIZE}",
        f"dump binary memory scb.bin {SYSTEM_CONTROL} {SYSTEM_CONTROL + 0x40}",
        "echo \\n", "generate-core-file halted.core", "kill"]
    said = subprocess.run(["gdb-multiarch", "-nx", "-batch", program.resolve(),
                           *(word for step in steps for word in ("-ex", step))], cwd=folder,
                          capture_output=True, text=True, timeout=60).stdout
    fault = int(re.findall(r"(?m)^0x\w+$", said)[-1], 16)
    packets = b"".join(_packets(log.read_text(), _sizes(board, program), fault))
    log.unlink()
    return packets
