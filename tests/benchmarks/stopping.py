"""“Stop when it is clear” beside equal repeats: python -m tests.benchmarks.stopping [PROJECT…]

Without a project it simulates. A project is run with 20 repeats and then with the option, which
reuses those answers.
"""

import sys
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from studio.store.project_file import ProjectFile
from tests.support.projects import figures_of, run
from tests.support.stopping_simulation import POPULATIONS, bias_of, simulate

for path in sys.argv[1:]:
    with closing(ProjectFile.open(Path(path))) as file:
        full, early = (
            run(file, replace(file.project, repeats=20, stop_when_clear=on)) for on in (False, True)
        )
        print(f"{file.project.name}: {early.done:,} of {full.done:,} answers")
        for at, scenario in enumerate(file.project.scenarios):
            for each in (
                figures_of(file, outcome.run_id, position=at) for outcome in (full, early)
            ):
                scores = [f"{each.standings[n].score:.3f}" for n in each.ranking]
                print(
                    f"  {scenario.name}: {sum(s.scored for s in each.standings)}",
                    each.ranking,
                    *scores,
                )

for name in () if sys.argv[1:] else POPULATIONS:
    close, equal = simulate(name, 4000, 0.01), simulate(name, 4000, 0)
    print(f"{name}: {close}\n  equal models: false winners {equal.winners:.1%}")
for rates, cases in () if sys.argv[1:] else (((0.7, 0.5), 10), ((0.7, 0.55), 24), ((0.6,), 10)):
    print(f"Bias at pass rates {rates} on {cases} cases: {bias_of(rates, cases, 10_000)}")
