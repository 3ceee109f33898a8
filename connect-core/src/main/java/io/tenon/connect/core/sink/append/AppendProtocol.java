package io.tenon.connect.core.sink.append;

import io.tenon.connect.core.failure.Retrier;
import io.tenon.connect.core.sink.buffer.BufferedRecord;
import io.tenon.connect.core.sink.mapping.TableChange;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.kafka.common.TopicPartition;

/**
 * What a delivery guarantee adds around the inserts of a batch. The default methods add nothing,
 * which gives {@code at_least_once}. {@link IntentProtocol} gives {@code exactly_once}.
 */
interface AppendProtocol {
  AppendProtocol AT_LEAST_ONCE = new AppendProtocol() {};

  /** Announces the records that are about to be mapped. */
  default void expect(List<BufferedRecord> batch) {}

  /** Whether the record's row is known to be in its table, so that it need not be mapped. */
  default boolean isStored(BufferedRecord record) {
    return false;
  }

  /** Whether the change goes through {@link #claim}, and not through a plain insert. */
  default boolean needsIntent(TableChange change) {
    return false;
  }

  /**
   * Announces the records that were mapped and may be written now, which is a prefix of the batch.
   */
  default void startWriting(List<BufferedRecord> records) {}

  /**
   * Returns the appenders for those of the changes that can be sent now.
   *
   * @param stored is given each record whose row turns out to be in its table already
   */
  default Map<Appender, List<TableChange>> claim(
      List<TableChange> changes, Retrier retrier, Consumer<BufferedRecord> stored) {
    return Map.of();
  }

  /** Stores the outcome of the inserts so far, so that no later task finds them in doubt. */
  default void finish() {}

  /** As {@link io.tenon.connect.core.sink.writer.BatchWriter#forget}. */
  default void forget(Set<TopicPartition> partitions) {}
}
