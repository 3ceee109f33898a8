package io.tenon.connect.core.sink.writer;

import io.tenon.connect.core.failure.Retrier;
import io.tenon.connect.core.sink.buffer.BufferedRecord;
import io.tenon.connect.core.sink.buffer.DeadLetterHandshake;
import io.tenon.connect.core.sink.buffer.RecordBuffer;
import io.tenon.connect.core.sink.config.SinkOptions;
import io.tenon.connect.core.time.Clock;
import java.util.List;

/** What a pipeline gives its writer, whatever the kind of store. */
public record WriterContext(
    SinkOptions options,
    RecordBuffer buffer,
    DeadLetterHandshake deadLetters,
    SinkMetrics metrics,
    Clock clock) {
  /** Each batch has its own timeout for an outage. */
  public Retrier newRetrier() {
    return new Retrier(options.retry(), clock, metrics.retries::increment);
  }

  /** Passes bad records to the task's thread, which reports them. */
  public void deadLetter(List<BufferedRecord> bad) {
    metrics.rejected.add(bad.size());
    buffer.deadLetter(bad);
  }
}
