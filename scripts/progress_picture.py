"""Draw docs/progress.svg from a terminal: tmux capture-pane -e -p | python scripts/progress_picture.py"""

import re
import sys
from pathlib import Path

from rich.console import Console
from rich.terminal_theme import MONOKAI
from rich.text import Text

PICTURE = Path(__file__).resolve().parent.parent / "docs" / "progress.svg"

screen = Text.from_ansi(sys.stdin.read())
screen.rstrip()
console = Console(record=True, width=max(map(len, screen.plain.splitlines())) + 1)
console.print(screen)
svg = console.export_svg(title="archiver", theme=MONOKAI, unique_id="screen")
# The picture should load no font from another host.
PICTURE.write_text(re.sub(r"\s*@font-face \{.*?\}", "", svg, flags=re.S), encoding="utf-8")
