package io.tenon.connect.transforms.upsert;

import io.tenon.connect.core.cdc.BeforeImage;
import io.tenon.connect.core.cdc.Envelope;
import io.tenon.connect.core.cdc.RowChange;
import io.tenon.connect.core.record.Records;
import io.tenon.connect.core.value.Rows;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.connect.connector.ConnectRecord;
import org.apache.kafka.connect.transforms.Transformation;
import org.jspecify.annotations.Nullable;

/**
 * The envelopes in which changes of any format travel between stages, while later stages need their
 * former rows. As a transform, it unwraps them after the last of those stages.
 */
final class IntermediateEnvelopes<R extends ConnectRecord<R>> implements Transformation<R> {
  /** Maxwell and Canal read MySQL, which logs whole rows. */
  private static final Map<String, String> OF_MYSQL = Map.of("connector", "mysql");

  /** It never leaves the chain, so it can be a map even if its rows are Structs. */
  static Object wrap(RowChange change, ChangeEvent event) {
    Map<String, @Nullable Object> envelope = new HashMap<>();
    envelope.put(Envelope.SOURCE, event.isDebeziums() ? event.origin() : OF_MYSQL);
    envelope.put(Envelope.OP, change.operation().code());
    envelope.put(Envelope.BEFORE, change.before());
    envelope.put(Envelope.AFTER, change.after());
    return envelope;
  }

  @Override
  public R apply(R record) {
    Object event = record.value();
    if (Envelope.kindOf(event) == Envelope.Kind.PLAIN) {
      return record;
    }
    Object row = Rows.get(event, Envelope.AFTER);
    return unwrapped(Records.withValue(record, row), BeforeImage.of(record, record.key(), event));
  }

  /** Of a change's image, only a tombstone keeps that it may have no row to delete. */
  static <R extends ConnectRecord<R>> R unwrapped(R result, BeforeImage image) {
    return result.value() == null && image == BeforeImage.ABSENT
        ? image.mark(result, null, null)
        : BeforeImage.unmark(result);
  }

  @Override
  public ConfigDef config() {
    return new ConfigDef();
  }

  @Override
  public void configure(Map<String, ?> options) {}

  @Override
  public void close() {}
}
