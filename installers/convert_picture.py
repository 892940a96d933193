"""Run with the build's own Python, which has Pillow: convert_picture.py SOURCE TARGET."""

import sys

from PIL import Image

Image.open(sys.argv[1]).save(sys.argv[2])
