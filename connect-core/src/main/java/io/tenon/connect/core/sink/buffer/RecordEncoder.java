package io.tenon.connect.core.sink.buffer;

import static java.util.Objects.requireNonNull;

import io.tenon.connect.core.cdc.BeforeImage;
import io.tenon.connect.core.cdc.Delivery;
import io.tenon.connect.core.cdc.Envelope;
import io.tenon.connect.core.cdc.KeyChange;
import io.tenon.connect.core.cdc.Operation;
import io.tenon.connect.core.cdc.RowOrigin;
import io.tenon.connect.core.cdc.SourceTableName;
import io.tenon.connect.core.changelog.FilteredRow;
import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.record.RecordPosition;
import io.tenon.connect.core.record.RecordSize;
import io.tenon.connect.core.sink.config.RowOptions;
import io.tenon.connect.core.sink.config.SinkOptions;
import io.tenon.connect.core.sink.config.ValueOptions;
import io.tenon.connect.core.sink.config.WritePolicy;
import io.tenon.connect.core.value.Json;
import io.tenon.connect.core.value.Rows;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.function.ToIntFunction;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.sink.SinkRecord;
import org.jspecify.annotations.Nullable;

/**
 * Turns plain records, tombstones and change events into buffered records. For use by one thread.
 */
public final class RecordEncoder {

  /** The estimated heap of an event's {@link Delivery}. */
  private static final int DELIVERY_BYTES = 320;

  private final boolean reports;
  private final Predicate<TopicPartition> mayBeTied;
  private final boolean unwraps;
  private final boolean parsesJsonText;
  private final boolean deletesByAppending;
  private final WritePolicy policy;
  private final boolean addsUp;
  private final boolean evolves;

  private final ValueOptions valueOptions;
  private final VersionEncoder versions;
  private final RowPacker packer;
  private final KeylessEncoder keyless;
  private final RecordSize sizes = new RecordSize();

  private @Nullable Route route;

  /**
   * If there is no dead-letter queue, a buffered record keeps no reference to the consumed one,
   * which spares the garbage collector most of its work.
   */
  public RecordEncoder(SinkOptions options, boolean reports) {
    this(options, reports, topic -> 1, partition -> true);
  }

  /**
   * The function gives the number of a topic's partitions, and the predicate whether a partition
   * may feed a table that has foreign keys. Any thread may call them.
   */
  public RecordEncoder(
      SinkOptions options,
      boolean reports,
      ToIntFunction<String> partitionCounts,
      Predicate<TopicPartition> mayBeTied) {
    keyless = new KeylessEncoder(options, partitionCounts);
    this.reports = reports;
    this.mayBeTied = options.store() instanceof RowOptions ? mayBeTied : partition -> false;
    valueOptions = options.values();
    policy = options.policy();
    parsesJsonText = options.store().parsesJsonText();
    deletesByAppending = options.store().deletesByAppending();
    unwraps = options.unwraps();
    versions = new VersionEncoder(options);
    addsUp = options.rows().adds();
    evolves = options.autoEvolve();
    packer = new RowPacker(options.rows().replacesNulls());
  }

  public BufferedRecord encode(SinkRecord record) {
    return encode(record, record);
  }

  /** Encodes a record that the stages have made of the consumed one. */
  public BufferedRecord encode(SinkRecord record, SinkRecord consumed) {
    try {
      return encodeValid(parsesJsonText ? parsed(record) : record, consumed);
    } catch (BadRecordException e) {
      return rejected(consumed, e);
    }
  }

  public BufferedRecord rejected(SinkRecord consumed, BadRecordException cause) {
    BufferedRecord buffered = withNoValues(consumed.topic(), consumed, false);
    buffered.reject(cause);
    return buffered;
  }

  private BufferedRecord encodeValid(SinkRecord record, SinkRecord consumed) {
    packer.values.reset();
    Object value = record.value();
    Operation operation = unwraps ? Envelope.operationOf(value) : null;
    if (operation == Operation.TRUNCATE) {
      return truncate(record, consumed);
    }
    boolean unwrapped = operation != null;
    boolean deletes = value == null || operation == Operation.DELETE;
    WritePolicy ofRecord = policy.of(unwrapped, deletes);
    BeforeImage image = unwrapped || deletes ? BeforeImage.of(record, record.key(), value) : null;
    Object fields =
        deletes ? deletedRow(record, image, ofRecord) : rowOf(requireNonNull(value), operation);
    refuseRetractionIfSummed(operation, image);
    RecordSchema key = packKey(record, ofRecord);
    RecordSchema row = fields == null ? null : packer.pack(fields, record.valueSchema());
    RecordSchema changed =
        deletes || image != BeforeImage.WHOLE ? null : packChanged(value, ofRecord);
    byte[] packed = packer.values.bytes();
    Object[] references = packer.values.references();
    Route to = routeOf(record.topic(), consumed);
    KeylessEvent byRow = keyless.encode(record, consumed, to, operation, image);
    Delivery delivery = deliveryOf(record, operation, to, byRow);
    long bytes =
        RecordSize.ofBuffered(packed, references)
            + versions.bytesOfVersion()
            + (delivery == null ? 0 : DELIVERY_BYTES)
            + KeylessEncoder.bytesOf(byRow);
    BufferedRecord buffered =
        new BufferedRecord(
            to,
            consumed,
            origin(consumed),
            schemaOf(key, record, unwrapped),
            row == null ? null : schemaOf(row, record, unwrapped),
            deletes,
            packed,
            references,
            bytes + consumedBytes(record, bytes, key, unwrapped ? null : row));
    buffered.isChangeEvent = unwrapped;
    buffered.image = image;
    buffered.transaction = transactionOf(value, operation, image);
    readOrder(value, operation, buffered);
    buffered.keyless = byRow;
    buffered.changed = changed == null ? null : schemaOf(changed, record, true);
    buffered.delivery = delivery;
    readKeyChange(record, consumed, buffered);
    versions.readDeleteAndVersion(record, fields, buffered);
    return buffered;
  }

  /** Reads what orders a change event against the changes of other tables. */
  private static void readOrder(
      @Nullable Object value, @Nullable Operation operation, BufferedRecord buffered) {
    if (operation != null) {
      buffered.captureTime = Envelope.captureTime(value);
      buffered.isSnapshotRow = operation == Operation.READ;
      buffered.mayFollowUnloggedDelete =
          operation == Operation.CREATE && !Envelope.logsCascades(value);
    }
  }

  /** Returns null unless it could do harm to apply the event twice. */
  private @Nullable Delivery deliveryOf(
      SinkRecord record, @Nullable Operation operation, Route to, @Nullable KeylessEvent byRow) {
    boolean matters =
        operation != null
            && (byRow != null
                || (operation == Operation.UPDATE && packer.leavesValueOut)
                || (operation != Operation.READ && mayBeTied.test(to.source())));
    return matters ? Delivery.of(record, requireNonNull(record.value())) : null;
  }

  private void readKeyChange(SinkRecord record, SinkRecord consumed, BufferedRecord buffered) {
    KeyChange half = unwraps ? KeyChange.of(consumed) : null;
    // A filter may have turned the create into a delete.
    if (half != null && half.deletes() == buffered.deletes) {
      buffered.keyChange =
          Objects.equals(record.key(), consumed.key()) ? half : half.withoutOtherKey();
    }
  }

  private long transactionOf(
      @Nullable Object event, @Nullable Operation operation, @Nullable BeforeImage image) {
    return evolves
            && (operation == Operation.CREATE
                || (operation == Operation.UPDATE && image == BeforeImage.PARTIAL))
            && Rows.get(Envelope.source(event), "txId") instanceof Number id
        ? id.longValue()
        : -1;
  }

  private BufferedRecord truncate(SinkRecord record, SinkRecord consumed) {
    BufferedRecord buffered = withNoValues(record.topic(), consumed, true);
    buffered.isChangeEvent = true;
    readOrder(record.value(), Operation.TRUNCATE, buffered);
    buffered.truncated = SourceTableName.of(Envelope.source(record.value()));
    keyless.markTruncate(record, consumed, buffered);
    versions.readTruncate(record, buffered);
    return buffered;
  }

  private BufferedRecord withNoValues(String topic, SinkRecord consumed, boolean deletes) {
    return new BufferedRecord(
        routeOf(topic, consumed),
        consumed,
        origin(consumed),
        RecordSchema.NONE,
        null,
        deletes,
        new byte[0],
        new Object[0],
        sizes.ofRecord(consumed));
  }

  /** The schema by which the fields of a key or a row are to be coerced. */
  private RecordSchema schemaOf(RecordSchema fields, SinkRecord record, boolean inChangeEvent) {
    return (inChangeEvent || valueOptions.rowsFromDebezium()) && !RowOrigin.isNotDebezium(record)
        ? fields.fromDebezium(valueOptions.debezium())
        : fields;
  }

  /**
   * If the row gives the table's key, an update may have changed that key, and the former row must
   * then be deleted.
   */
  private @Nullable RecordSchema packChanged(@Nullable Object update, WritePolicy ofRecord) {
    return ofRecord.deletes().areApplied() && ofRecord.insertMode() == SinkOptions.InsertMode.UPSERT
        ? packer.packChanged(
            requireNonNull(Envelope.before(update)), Envelope.after(requireNonNull(update)))
        : null;
  }

  /**
   * A sum cannot be retracted. The delete of a row that a filter has left out retracts nothing, and
   * passes.
   */
  private void refuseRetractionIfSummed(
      @Nullable Operation operation, @Nullable BeforeImage image) {
    boolean undoes =
        (operation != null && operation.writesRow())
            ? operation == Operation.UPDATE
            : (image != null && image != BeforeImage.ABSENT);
    if (addsUp && undoes) {
      throw new BadRecordException(
          "sum and count take new events, and cannot undo one for an update or a delete");
    }
  }

  /**
   * The heap of the consumed bytes, which the worker keeps for the dead-letter queue. The plain row
   * is null if the value holds more than was packed.
   */
  private long consumedBytes(
      SinkRecord record, long eventBytes, RecordSchema key, @Nullable RecordSchema plainRow) {
    if (!reports) {
      return 0;
    }
    return RecordSize.ofConsumed(record, eventBytes)
        + key.nameBytes
        + (key.schemas.isEmpty() ? RecordSize.of(record.key()) : 0)
        + (plainRow == null ? sizes.ofWhole(record.value()) : plainRow.nameBytes);
  }

  private static @Nullable Object deletedRow(
      SinkRecord delete, @Nullable BeforeImage image, WritePolicy ofRecord) {
    Object row = image == BeforeImage.WHOLE ? null : FilteredRow.of(delete);
    row = row == null ? Envelope.before(delete.value()) : row;
    return ofRecord.deletes().areApplied() && Rows.isRow(row) ? row : null;
  }

  private static SinkRecord parsed(SinkRecord record) {
    return record.value() instanceof String text
        ? record.newRecord(
            record.topic(),
            record.kafkaPartition(),
            record.keySchema(),
            record.key(),
            null,
            Json.readMessage(text),
            record.timestamp())
        : record;
  }

  private static Object rowOf(Object value, @Nullable Operation operation) {
    if (operation != null && !operation.isRowChange()) {
      throw new BadRecordException(
          "the change event is a message, which has no row; leave its topic out, or use"
              + " topics.regex");
    }
    Object row = operation == null ? value : Envelope.after(value);
    Rows.require(row);
    return row;
  }

  /**
   * A worker's records are of a subclass that keeps the consumed bytes through {@code newRecord},
   * and those bytes are what it dead-letters. Any other record must stay whole to be reported.
   */
  private @Nullable SinkRecord origin(SinkRecord record) {
    if (!reports) {
      return null;
    }
    return record.getClass() == SinkRecord.class
        ? record
        : record.newRecord(
            record.topic(), record.kafkaPartition(), null, null, null, null, null, null);
  }

  private Route routeOf(String topic, SinkRecord consumed) {
    Route last = route;
    if (last == null
        || last.source().partition() != consumed.originalKafkaPartition()
        || !last.source().topic().equals(consumed.originalTopic())
        || !last.topic().equals(topic)) {
      last = new Route(RecordPosition.partition(consumed), topic);
      route = last;
    }
    return last;
  }

  private RecordSchema packKey(SinkRecord record, WritePolicy ofRecord) {
    Object key = record.key();
    boolean needed =
        switch (ofRecord.keyMode()) {
          case RECORD_KEY -> !(ofRecord.implied() && policy.fallsBackOnRow() && isUnparsed(key));
          case RECORD_VALUE ->
              Rows.isRow(key)
                  && (ofRecord.deletes().areApplied()
                      || (deletesByAppending
                          && ofRecord.insertMode() != SinkOptions.InsertMode.INSERT));
          case NONE, KAFKA -> false;
        };
    return needed ? packer.pack(key, record.keySchema()) : RecordSchema.NONE;
  }

  /**
   * A sink that only inserts plain records has no use for keys, so its key converter may leave them
   * as bytes or as JSON text.
   */
  private static boolean isUnparsed(@Nullable Object key) {
    return key instanceof byte[] || (key instanceof String text && text.startsWith("{"));
  }
}
