package io.tenon.connect.core.sink;

import io.tenon.connect.core.failure.BadRecordException;
import org.apache.kafka.connect.sink.SinkRecord;
import org.jspecify.annotations.Nullable;

/** A record on its way through the pipeline, and what the writer has made of it so far. */
final class Pending {
  final SinkRecord record;
  final long bytes;

  @Nullable Change change;
  @Nullable BadRecordException rejection;

  /** Whether it was part of a commit whose reply never came. */
  boolean maybeWritten;

  Pending(SinkRecord record) {
    this.record = record;
    this.bytes = RecordSize.estimate(record);
  }
}
