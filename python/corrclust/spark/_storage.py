"""Intermediate results of one job."""

from contextlib import ExitStack
from itertools import count
from uuid import uuid4

from pyspark import StorageLevel
from pyspark.errors import PySparkException
from pyspark.sql import DataFrame, SparkSession


def setting(session: SparkSession, name: str) -> str | None:
    """A setting of Spark's, unless it is unset or, as on a serverless cluster, hidden."""
    try:
        return session.conf.get(name, None)
    except PySparkException:
        return None


class Storage(ExitStack):
    """Keeps DataFrames that are read more than once: in a folder if there is one, and otherwise on the executors.

    Leaving the `with` block frees all but the lasting ones.
    """

    def __init__(self, session: SparkSession, folder: str | None = None) -> None:
        super().__init__()
        self._context = getattr(session, "_sc", None)  # Spark Connect has none.
        folder = folder or (self._context and self._context.getCheckpointDir())
        folder = folder or setting(session, "spark.checkpoint.dir")
        self._paths = (f"{folder}/corrclust-{uuid4().hex}" for _ in count()) if folder else None
        self._held: dict[int, tuple[DataFrame, str | None]] = {}
        self.callback(self._free_all)

    def cache(self, frame: DataFrame, *, lasting: bool = False) -> DataFrame:
        """Keep a DataFrame that could be computed again."""
        try:
            frame = frame.persist()
        except PySparkException:
            return self.checkpoint(frame, lasting=lasting)
        self.callback(frame.unpersist)
        return frame

    def checkpoint(self, frame: DataFrame, *, lasting: bool = False, eager: bool = True) -> DataFrame:
        """Compute a DataFrame once and cut off its plan. Unless `eager`, the next action must read all of it."""
        if path := next(self._paths) if self._paths else None:
            # Spark's own reliable checkpoint computes everything twice, and serverless clusters lack it.
            frame.write.parquet(path)
            kept = frame.sparkSession.read.schema(frame.schema).parquet(path)
        else:
            try:
                # In memory, Spark misjudges the size of rows of megabytes, until collecting garbage takes all the time.
                kept = frame.localCheckpoint(eager=False, storageLevel=StorageLevel.DISK_ONLY)
            except PySparkException as refusal:
                raise ValueError("this cluster keeps no results on its executors; give checkpoint_folder") from refusal
            # Spark Connect collects rows in a way that leaves the lineage uncut, until it overflows a task's stack.
            if eager or self._context is None:
                kept.write.format("noop").mode("append").save()
        if not lasting:
            self._held[id(kept)] = kept, path
        return kept

    def _free_all(self) -> None:
        for frame, _ in list(self._held.values()):
            self.free(frame)

    def free(self, frame: DataFrame) -> None:
        """Delete a checkpoint."""
        _, path = self._held.pop(id(frame))
        if self._context is None:
            # A client can reach the folder only through Spark. Local checkpoints go when their DataFrames do.
            if path:
                frame.sparkSession.range(0).write.parquet(path, mode="overwrite")
        elif path:
            folder = self._context._jvm.org.apache.hadoop.fs.Path(path)
            folder.getFileSystem(self._context._jsc.hadoopConfiguration()).delete(folder, True)
        else:
            # Spark would wait for the driver's next garbage collection, while the executors' disks fill.
            self._context._jsc.sc().unpersistRDD(frame._jdf.queryExecution().logical().rdd().id(), False)
