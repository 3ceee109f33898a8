package io.tenon.connect.transforms.upsert;

import io.tenon.connect.core.cdc.BeforeImage;
import io.tenon.connect.core.cdc.Envelope;
import io.tenon.connect.core.cdc.Operation;
import io.tenon.connect.core.cdc.RowChange;
import io.tenon.connect.core.record.Records;
import io.tenon.connect.core.value.Rows;
import java.util.Map;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.connect.connector.ConnectRecord;
import org.apache.kafka.connect.transforms.Transformation;
import org.jspecify.annotations.Nullable;

/**
 * The envelopes in which ToUpsert passes changes of any format to later stages that need before
 * images. As a transform, this class unwraps them after the last of those stages.
 */
final class IntermediateEnvelopes<R extends ConnectRecord<R>> implements Transformation<R> {
  /** Maxwell and Canal read MySQL, which logs whole rows. */
  private static final Map<String, String> OF_MYSQL = Map.of("connector", "mysql");

  /** An extra field that tells these envelopes from events that a predicate kept from ToUpsert. */
  private static final String MARKER = "__tenon.intermediate";

  /** The envelope never leaves the chain, so it can be a map even if its rows are Structs. */
  static Object wrap(RowChange change, ChangeEvent event) {
    Object source = event.fromDebezium() ? event.origin() : OF_MYSQL;
    // An envelope with an extra field is recognised only if its source is an object.
    Map<String, @Nullable Object> envelope =
        Envelope.create(change, Rows.isRow(source) ? source : Map.of());
    envelope.put(MARKER, true);
    return envelope;
  }

  @Override
  public R apply(R record) {
    Object event = record.value();
    if (Rows.get(event, MARKER) == null) {
      return record;
    }
    Object row = Operation.of(event).writesRow() ? Envelope.after(event) : null;
    return unwrapped(Records.withValue(record, row), BeforeImage.of(record, record.key(), event));
  }

  /**
   * Removes the before image header from an unwrapped record. Only a tombstone keeps {@link
   * BeforeImage#ABSENT}, which tells later steps that there may be no row to delete.
   */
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
