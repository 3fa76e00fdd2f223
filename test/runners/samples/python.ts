const CALC = 'def add(a, b):\n    return a - b\n\ndef pair():\n    return {"left": 1, "right": 3}\n';

export const PYTHON_SAMPLES = {
  pytest: {
    files: {
      "calc.py": CALC,
      "broken.py": "one = 1\ndef def two():\n",
      "tests/test_load.py": "import broken\n",
      "tests/test_calc.py": `import pytest
from calc import add, pair

def test_adds():
    assert add(2, 3) == 5

class TestPair:
    def test_pairs(self):
        assert pair() == {"left": 1, "right": 2}

@pytest.mark.parametrize("row", [{"n": 1}, {"n": 2}])
def test_rows(row):
    pass

@pytest.mark.skip
def test_divides():
    pass

@pytest.mark.xfail
def test_rounds():
    assert False

@pytest.fixture
def till():
    raise RuntimeError("no till")

def test_sells(till):
    pass

@pytest.fixture
def door():
    yield
    raise RuntimeError("no key")

def test_opens(door):
    assert add(1, 1) == 2
`,
    },
    runs: { "junit/pytest": "pytest --continue-on-collection-errors --junitxml=out.xml >&2; cat out.xml" },
    env: { PYTHONPATH: ".", PYTEST_DISABLE_PLUGIN_AUTOLOAD: "1" },
  },
  "pytest-rerunfailures": {
    prepare: "micromamba create --yes --prefix ./.env --override-channels --channel conda-forge pytest-rerunfailures",
    files: {
      "test_retry.py": `runs = []

def test_settles():
    runs.append(1)
    assert len(runs) > 1

def test_fails():
    assert 1 == 2

def test_passes():
    pass
`,
    },
    runs: { "junit/pytest-reruns": ".env/bin/pytest --reruns 2 --junitxml=out.xml >&2; cat out.xml" },
  },
};
