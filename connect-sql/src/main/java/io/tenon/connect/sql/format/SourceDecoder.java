package io.tenon.connect.sql.format;

import static java.util.Objects.requireNonNull;

import io.tenon.connect.core.cdc.Envelope;
import io.tenon.connect.core.cdc.Operation;
import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.format.MessageFormat.Trait;
import io.tenon.connect.core.record.StructShape;
import io.tenon.connect.sql.codec.BinaryOutput;
import io.tenon.connect.sql.config.SqlOptions;
import io.tenon.connect.sql.logical.RowField;
import io.tenon.connect.sql.logical.TopicColumn;
import io.tenon.connect.sql.logical.TopicColumn.RecordPart;
import io.tenon.connect.sql.logical.TopicRelation;
import io.tenon.connect.sql.logical.WindowedKey;
import java.util.BitSet;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.storage.Converter;
import org.jspecify.annotations.Nullable;

/**
 * Reads the records of one stream or table as rows. Where messages name their fields, it parses
 * only the columns that are needed. Throws {@link BadRecordException}. Not thread-safe.
 */
public final class SourceDecoder {
  private final TopicRelation relation;
  private final BitSet needed;
  private final int width;
  private final int[] headerColumns;
  private final @Nullable MessageKeyReader keys;
  private final @Nullable MessageColumnReader values;
  private final @Nullable EventReader events;
  private final BinaryOutput position = new BinaryOutput();

  /** What a record does to its stream or table. */
  public enum Outcome {
    /** The row is added to the stream, or replaces its key's row in the table. */
    ROW,
    /** The same for a Debezium event, whose row may have markers of unchanged values. */
    EVENT_ROW,
    /** The key's row is deleted. Only the key's columns have been read. */
    DELETE,
    /** The record is a stream's with no value, or a table's with no key. */
    SKIP
  }

  private record EventReader(Converter untyped, MessageColumnReader typed) {}

  public SourceDecoder(TopicRelation relation, BitSet needed, SqlOptions options) {
    this.relation = relation;
    this.needed = needed;
    width = relation.fields().size();
    headerColumns =
        IntStream.of(relation.indexesOf(RecordPart.HEADERS)).filter(needed::get).toArray();
    keys =
        relation.isTable() || IntStream.of(relation.indexesOf(RecordPart.KEY)).anyMatch(needed::get)
            ? new MessageKeyReader(relation, options)
            : null;
    boolean wrapped = relation.topic().wrapsValue();
    boolean byName = wrapped && relation.topic().valueFormat().namesFields();
    int[] columns =
        IntStream.of(relation.indexesOf(RecordPart.VALUE))
            .filter(i -> !byName || needed.get(i))
            .toArray();
    ConverterFactory converters = new ConverterFactory(relation, false, options);
    values =
        !byName && columns.length == 0
            ? null
            : new MessageColumnReader(converters.ofColumns(columns, wrapped), columns);
    // A table that declares the columns of an event is meant to hold whole events.
    boolean unwraps =
        relation.isTable()
            && byName
            && !Envelope.fitsColumns(relation.columns().stream().map(TopicColumn::name).toList());
    events =
        unwraps
            ? new EventReader(
                converters.untyped(),
                new MessageColumnReader(converters.ofEvents(columns), columns))
            : null;
  }

  public @Nullable Object[] newRow() {
    return new Object[width];
  }

  /** Fills a new row with the record's columns. */
  public Outcome read(TopicRecord source, @Nullable Object[] row) {
    WindowedKey window = relation.topic().window();
    TopicRecord record = window == null ? source : WindowedKeys.split(window, source, row);
    Outcome outcome = readValue(record, row);
    if (outcome == Outcome.SKIP || (outcome == Outcome.DELETE && !relation.isTable())) {
      return Outcome.SKIP;
    } else if (keys != null && !keys.read(record, row) && relation.isTable()) {
      return Outcome.SKIP;
    }
    readMetadata(record, row);
    for (int column : headerColumns) {
      row[column] = headers(relation.column(column), record.headers());
    }
    return outcome;
  }

  private Outcome readValue(TopicRecord record, @Nullable Object[] row) {
    byte[] message = record.value();
    if (message == null) {
      return Outcome.DELETE;
    }
    Operation operation =
        events != null && mayBeEvent(message)
            ? Envelope.operationOf(
                events.untyped.toConnectData(record.topic(), record.headers(), message).value())
            : null;
    if (operation != null) {
      return readEvent(operation, record, message, row);
    }
    return values == null || values.read(record, message, row) ? Outcome.ROW : Outcome.DELETE;
  }

  private Outcome readEvent(
      Operation operation, TopicRecord record, byte[] message, @Nullable Object[] row) {
    if (operation == Operation.MESSAGE) {
      return Outcome.SKIP;
    } else if (operation == Operation.TRUNCATE) {
      throw new BadRecordException(
          "a TRUNCATE names no rows, so they cannot be retracted; delete the rows at the source"
              + " instead");
    }
    requireNonNull(keys).checkEventKey(record.key());
    if (operation == Operation.DELETE) {
      return Outcome.DELETE;
    }
    MessageColumnReader typed = requireNonNull(events).typed;
    typed.copy((Struct) Envelope.after(requireNonNull(typed.parse(record, message))), row);
    return Outcome.EVENT_ROW;
  }

  /** Plain JSON rarely holds the name {@code op}, and so is parsed only once. */
  private boolean mayBeEvent(byte[] message) {
    if (!relation.topic().valueFormat().has(Trait.JSON_TEXT)) {
      return true;
    }
    for (int i = 2; i + 1 < message.length; i++) {
      if (message[i] == 'p'
          && message[i - 1] == 'o'
          && message[i - 2] == '"'
          && message[i + 1] == '"') {
        return true;
      }
    }
    return false;
  }

  private void readMetadata(TopicRecord record, @Nullable Object[] row) {
    row[RowField.ROWTIME] = record.timestamp();
    if (needed.get(RowField.ROWPARTITION)) {
      row[RowField.ROWPARTITION] = record.partition();
    }
    if (needed.get(RowField.ROWOFFSET)) {
      row[RowField.ROWOFFSET] = record.offset();
    }
    if (needed.get(RowField.HEADERS)) {
      row[RowField.HEADERS] = CarriedHeaders.encode(record.headers());
    }
    if (needed.get(RowField.POSITION)) {
      row[RowField.POSITION] =
          position
              .reset()
              .writeLong(record.partitionTime())
              .writeLong(record.partition())
              .writeLong(record.offset())
              .toByteArray();
    }
  }

  private static @Nullable Object headers(TopicColumn column, Headers headers) {
    if (column.header() != null) {
      Header last = headers.lastHeader(column.header());
      return last == null ? null : last.value();
    }
    StructShape entry = new StructShape(column.type().valueSchema());
    return Stream.of(headers.toArray())
        .map(header -> entry.putAll(entry.create(), 0, new Object[] {header.key(), header.value()}))
        .toList();
  }
}
