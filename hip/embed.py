#!/usr/bin/env python3
# SPDX-License-Identifier: LGPL-2.1-or-later
"""embed.py NAME [IMAGE...]: prints C that defines NAME, a list of NsrImage.

Each IMAGE is a file named ANYTHING.TARGET.
"""

import sys
from pathlib import Path


def main(name: str, images: list[Path]) -> None:
    print('#include "hip/images.h"')
    for index, image in enumerate(images):
        code = "".join(f"\\{byte:o}" for byte in image.read_bytes())
        print(f'static _Alignas (64) const char code_{index}[] = "{code}";')
    print(f"const NsrImage {name}[] = {{")
    for index, image in enumerate(images):
        print(f'  {{"{image.suffix[1:]}", code_{index}}},')
    print("  {NULL, NULL},\n};")


if __name__ == "__main__":
    main(sys.argv[1], [Path(argument) for argument in sys.argv[2:]])
