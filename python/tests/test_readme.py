import re
from pathlib import Path

import wire


def test_the_code_in_the_readme_runs(server, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    monkeypatch.setenv("OPENAI_API_KEY", "none")
    server.bodies = [wire.chat(wire.CUT, cut=True), wire.chat(wire.CUT, cut=True), wire.chat(wire.REST)]
    readme = (Path(__file__).parents[1] / "README.md").read_text()
    exec("".join(re.findall(r"^```python\n(.*?)^```$", readme, re.MULTILINE | re.DOTALL)), {"__name__": __name__})
    assert server.bodies == []
