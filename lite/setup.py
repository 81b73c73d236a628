"""With this folder, `pip install ./lite` and `git+URL#subdirectory=lite` give the light install."""

import os
import runpy
from pathlib import Path

os.chdir(Path(__file__).resolve().parents[1])
os.environ["DGOT_LITE"] = "1"
runpy.run_path("setup.py")
