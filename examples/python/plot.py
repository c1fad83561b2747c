"""Prints a capture's costliest functions as a pandas table, and plots when each of them ran."""

import argparse

import pandas
from matplotlib.figure import Figure

import traceloom

STEPS = 60
SHOWN = 7

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("capture")
parser.add_argument("--elf")
parser.add_argument("--symfs")
parser.add_argument("-o", "--output", default="plot.png")
arguments = parser.parse_args()

with traceloom.open(arguments.capture, elf=arguments.elf, symfs=arguments.symfs) as capture:
    functions = pandas.DataFrame(capture.profile()["functions"])
    print(functions[["name", "instructions", "inclusive", "calls"]].head(10).to_string(index=False))

    # A long capture has more ranges than fit in memory, so each batch is summed as it comes.
    sums = []
    done = 0
    for batch in capture.ranges(order="time"):
        ranges = pandas.DataFrame(batch)
        before = done + ranges.instructions.cumsum() - ranges.instructions
        ranges["step"] = before * STEPS // functions.instructions.sum()
        done += ranges.instructions.sum()
        sums.append(ranges.groupby(["step", "start", "code_file"]).instructions.sum())
    table = pandas.concat(sums).reset_index()
    table["function"] = [each.function for each in capture.locate_all(table.start, table.code_file)]

table.loc[~table.function.isin(functions.name.head(SHOWN)), "function"] = "others"
counts = table.groupby(["step", "function"]).instructions.sum().unstack(fill_value=0)
counts = counts[counts.sum().sort_values().index]
shares = counts.div(counts.sum(axis="columns"), axis="index") * 100
shares.index *= 100 / STEPS

figure = Figure(figsize=(10, 4), layout="constrained")
axes = shares.plot.area(ax=figure.subplots(), linewidth=0, xlabel="Instructions so far (%)",
                        ylabel="Share of instructions (%)", ylim=(0, 100))
axes.margins(0)
axes.legend(loc="upper left", bbox_to_anchor=(1, 1))
figure.savefig(arguments.output)
