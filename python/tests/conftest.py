import subprocess
import sys

import numpy as np
import pytest


def pytest_addoption(parser):
    parser.addoption("--spark", action="store_true", help="run the Spark tests too")


def pytest_collection_modifyitems(config, items):
    if not config.getoption("--spark"):
        for item in items:
            if item.get_closest_marker("spark"):
                item.add_marker(pytest.mark.skip(reason="needs --spark"))


@pytest.fixture
def command(tmp_path):
    """Runs the command in the test's folder, checks its exit status, and returns what it printed."""

    def run(*arguments, status=0, stdin=""):
        words = [sys.executable, "-m", "corrclust", *map(str, arguments)]
        done = subprocess.run(words, cwd=tmp_path, input=stdin, capture_output=True, text=True)
        assert done.returncode == status, done.stderr
        return done.stdout + done.stderr

    return run


@pytest.fixture
def noisy():
    """Makes `(uv, weights)` with planted clusters of five, and noise within `reach` vertices."""

    def make(vertices, seed=0, reach=7):
        rng = np.random.default_rng(seed)
        uv = np.array([(u, v) for u in range(vertices) for v in range(u + 1, min(u + reach, vertices))])
        same = uv[:, 0] // 5 == uv[:, 1] // 5
        return uv, np.round(rng.normal(np.where(same, 3.0, -3.5), 2.0), 3)

    return make


@pytest.fixture(scope="session")
def spark():
    """A cluster of two executor processes, on loopback only."""
    from pyspark.sql import SparkSession

    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        patch.setenv("SPARK_LOCAL_HOSTNAME", "localhost")
        patch.setenv("PYSPARK_PYTHON", sys.executable)
        patch.setenv("JAVA_TOOL_OPTIONS", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC")
        settings = {
            "spark.driver.host": "127.0.0.1",
            "spark.driver.bindAddress": "127.0.0.1",
            "spark.ui.enabled": "false",
            "spark.ui.showConsoleProgress": "false",
            "spark.sql.shuffle.partitions": "2",
            # On so few rows, compiling takes far longer than running.
            "spark.sql.codegen.wholeStage": "false",
            "spark.sql.codegen.factoryMode": "NO_CODEGEN",
        }
        with SparkSession.builder.master("local-cluster[2,1,1024]").config(map=settings).getOrCreate() as session:
            yield session
