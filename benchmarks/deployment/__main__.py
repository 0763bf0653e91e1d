"""python -m benchmarks.deployment [unknown] [guards] [unusual] [words] [streams]; with no name, all."""

import sys
from importlib import import_module

for name in sys.argv[1:] or ("unknown", "guards", "unusual", "words", "streams"):
    print(f"\n== {name}", flush=True)
    import_module(f"benchmarks.deployment.{name}").main()
