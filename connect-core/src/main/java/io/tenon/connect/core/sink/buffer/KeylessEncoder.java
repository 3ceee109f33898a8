package io.tenon.connect.core.sink.buffer;

import static java.util.Objects.requireNonNull;

import io.tenon.connect.core.cdc.BeforeImage;
import io.tenon.connect.core.cdc.Delivery;
import io.tenon.connect.core.cdc.Envelope;
import io.tenon.connect.core.cdc.Operation;
import io.tenon.connect.core.record.RecordSize;
import io.tenon.connect.core.sink.config.SinkOptions;
import io.tenon.connect.core.value.DebeziumJson;
import io.tenon.connect.core.value.Rows;
import java.util.function.ToIntFunction;
import org.apache.kafka.connect.sink.SinkRecord;
import org.jspecify.annotations.Nullable;

/** Makes the {@link KeylessEvent} of a record with a null key. For use by one thread. */
final class KeylessEncoder {

  private final boolean enabled;
  private final DebeziumJson debezium;
  private final RowPacker packer;
  private final ToIntFunction<String> partitionCounts;

  KeylessEncoder(SinkOptions options, ToIntFunction<String> partitionCounts) {
    this.partitionCounts = partitionCounts;
    enabled =
        options.unwraps()
            && options.policy().appliesByRow()
            && options.rows().functions().isEmpty();
    debezium = options.values().debezium();
    packer = new RowPacker(options.rows().replacesNulls());
  }

  /** A truncate that Debezium sends again would remove rows whose events are then skipped. */
  void markTruncate(SinkRecord record, SinkRecord consumed, BufferedRecord truncate) {
    if (enabled) {
      truncate.keyless = new KeylessEvent(null, isInOrder(consumed));
    }
    truncate.delivery = Delivery.of(record, requireNonNull(record.value()));
  }

  private boolean isInOrder(SinkRecord consumed) {
    return partitionCounts.applyAsInt(consumed.originalTopic()) == 1;
  }

  static long bytesOf(@Nullable KeylessEvent event) {
    return (event == null || event.former() == null) ? 0 : event.former().bytes;
  }

  /**
   * A delete's {@code before} counts even if it looks partial, since a row may hold only nulls and
   * zeros. If it is partial, it matches no row.
   */
  @Nullable KeylessEvent encode(
      SinkRecord record,
      SinkRecord consumed,
      Route route,
      @Nullable Operation operation,
      @Nullable BeforeImage image) {
    if (!enabled
        || record.key() != null
        || image == null
        || (operation != null && !operation.isRowChange())) {
      return null;
    }
    boolean inOrder = isInOrder(consumed);
    Object before = Envelope.before(record.value());
    boolean whole =
        image == BeforeImage.WHOLE
            || (image == BeforeImage.PARTIAL && operation == Operation.DELETE);
    if (!whole || Rows.names(before).isEmpty()) {
      return new KeylessEvent(null, inOrder);
    }
    packer.values.reset();
    RecordSchema row = packer.pack(before, null).fromDebezium(debezium);
    byte[] packed = packer.values.bytes();
    Object[] references = packer.values.references();
    BufferedRecord former =
        new BufferedRecord(
            route,
            consumed,
            null,
            RecordSchema.NONE,
            row,
            false,
            packed,
            references,
            RecordSize.ofBuffered(packed, references));
    former.isChangeEvent = true;
    return new KeylessEvent(former, inOrder);
  }
}
