package io.tenon.connect.transforms.upsert;

import io.tenon.connect.core.cdc.BeforeImage;
import io.tenon.connect.core.cdc.Envelope;
import io.tenon.connect.core.cdc.Operation;
import io.tenon.connect.core.cdc.RowChange;
import io.tenon.connect.core.record.Records;
import java.util.Map;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.connect.connector.ConnectRecord;
import org.apache.kafka.connect.transforms.Transformation;

/**
 * The envelopes in which ToUpsert passes changes of any format to later stages that need before
 * images. As a transform, this class unwraps them after the last of those stages.
 */
final class IntermediateEnvelopes<R extends ConnectRecord<R>> implements Transformation<R> {
  /** Maxwell and Canal read MySQL, which logs whole rows. */
  private static final Map<String, String> OF_MYSQL = Map.of("connector", "mysql");

  /** The envelope never leaves the chain, so it can be a map even if its rows are Structs. */
  static Object wrap(RowChange change, ChangeEvent event) {
    return Envelope.create(change, event.fromDebezium() ? event.origin() : OF_MYSQL);
  }

  @Override
  public R apply(R record) {
    Object event = record.value();
    Operation operation = Envelope.operationOf(event);
    if (operation == null) {
      return record;
    }
    Object row = operation.writesRow() ? Envelope.after(event) : null;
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
