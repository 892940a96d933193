"""How well “Fit my weights” recovers a hidden recipe: python -m tests.benchmarks.fitting"""

from tests.support.rating_simulation import averages

for title, correlation, how in [
    ("correlated metrics", 0.6, {}),
    ("unrelated metrics", 0, {}),
    ("correlated, answers drawn at random", 0.6, {"in_order": False}),
    ("random ratings", 0.6, {"at_random": True}),
]:
    figures = averages(correlation, **how)._asdict()
    print(f"{title}:", ", ".join(f"{name} {value:.1%}" for name, value in figures.items()))
