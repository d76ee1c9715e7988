"""Intermediate results of one job."""

from contextlib import ExitStack

from pyspark.sql import DataFrame


class Storage(ExitStack):
    """Keeps DataFrames that are read more than once. Leaving the `with` block frees the cached ones."""

    def cache(self, frame: DataFrame) -> DataFrame:
        """Keep a DataFrame once it is computed."""
        self.callback(frame.unpersist)
        return frame.persist()

    def checkpoint(self, frame: DataFrame) -> DataFrame:
        """Compute a DataFrame now and cut off its plan: in the checkpoint directory if there is one."""
        session = frame.sparkSession
        context = getattr(session, "_sc", None)  # Spark Connect has none.
        reliable = context.getCheckpointDir() if context else session.conf.get("spark.checkpoint.dir", None)
        return frame.checkpoint() if reliable else frame.localCheckpoint()
