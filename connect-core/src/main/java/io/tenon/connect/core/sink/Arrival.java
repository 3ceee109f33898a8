package io.tenon.connect.core.sink;

import org.apache.kafka.connect.sink.SinkRecord;

/** A record that waits for the stages. */
final class Arrival {
  final SinkRecord record;

  /** The heap that it holds, by estimate. */
  final long bytes;

  /** As {@link Event#kafkaVersion}. */
  final long kafkaVersion;

  /** Whether its partition has gone to another task. Guarded by the buffer. */
  boolean revoked;

  Arrival(SinkRecord record, long bytes, long kafkaVersion) {
    this.record = record;
    this.bytes = bytes;
    this.kafkaVersion = kafkaVersion;
  }
}
