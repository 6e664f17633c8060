"""Opens a page in headless Chromium, and says what a reader gets. Usage: render.py PAGE"""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

with tempfile.TemporaryDirectory() as profile:
    browser = subprocess.run(
        ["chromium", "--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
         "--disable-background-networking", "--disable-component-update", f"--user-data-dir={profile}",
         *(["--no-sandbox"] if os.geteuid() == 0 else []), "--enable-logging=stderr", "--virtual-time-budget=5000",
         "--dump-dom", Path(sys.argv[1]).resolve().as_uri()], capture_output=True, text=True, check=True)
body = re.sub(r"<script>.*?</script>", "", browser.stdout.split("</head>")[-1], flags=re.S)
print("headings:", " | ".join(re.findall(r"<h1>(.*?)</h1>", body)))
print("plots drawn:", len(re.findall(r'id="plot-[\d-]+" class="js-plotly-plot"', body)), "of", body.count('id="plot-'))
print("script errors:", browser.stderr.count("Uncaught"))
print("foreign elements:", len(re.findall(r"<(img|iframe|link|script)\b", body)))
