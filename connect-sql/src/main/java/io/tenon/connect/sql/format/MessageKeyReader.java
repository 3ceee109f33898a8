package io.tenon.connect.sql.format;

import io.tenon.connect.converters.data.NullHandling;
import io.tenon.connect.converters.data.SchemaProjector;
import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.format.MessageFormat;
import io.tenon.connect.core.format.MessageFormat.Trait;
import io.tenon.connect.core.value.Rows;
import io.tenon.connect.core.value.ScalarTypes;
import io.tenon.connect.core.value.Temporals;
import io.tenon.connect.sql.config.SqlOptions;
import io.tenon.connect.sql.logical.TopicColumn;
import io.tenon.connect.sql.logical.TopicRelation;
import io.tenon.connect.sql.type.DataType;
import io.tenon.connect.sql.type.TypeKind;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.apache.kafka.connect.storage.Converter;
import org.jspecify.annotations.Nullable;

/**
 * Reads the key columns of a record. A single column is a bare value, as in ksqlDB, or an object
 * with that one field, as Debezium writes it.
 */
final class MessageKeyReader {
  /** Any number of this many digits fits its type. */
  private static final int INT_DIGITS = 9;

  private static final int BIGINT_DIGITS = 18;

  private final MessageFormat format;
  private final int[] columns;
  private final MessageColumnReader reader;
  private final @Nullable SingleColumn single;

  /** The type of a key that is one whole number in JSON, or else null. */
  private final @Nullable TypeKind wholeNumber;

  /** Whether the last key was a bare value. The next is tried as one first, which is faster. */
  private boolean wasBare;

  /** What is needed only to read one column from a key that may be an object. */
  private record SingleColumn(
      TopicColumn column,
      MessageColumnReader wrapped,
      Converter untyped,
      SchemaProjector projector) {}

  MessageKeyReader(TopicRelation relation, SqlOptions options) {
    ConverterFactory converters = new ConverterFactory(relation, true, options);
    format = converters.format;
    columns = relation.indexesOf(TopicColumn.RecordPart.KEY);
    // Two keys that differ only in an undeclared field would become one key of a table.
    String unknownFields = relation.isTable() || columns.length == 1 ? "fail" : "ignore";
    reader =
        new MessageColumnReader(
            converters.ofColumns(
                columns, converters.wrapsKey(columns.length), "unknown.fields", unknownFields),
            columns);
    TopicColumn first = relation.column(columns[0]);
    TypeKind kind = DataType.of(first.type()).kind();
    wholeNumber =
        columns.length == 1 && format == MessageFormat.JSON && kind.isWhole() ? kind : null;
    single =
        columns.length > 1 || !format.namesFields() || DataType.of(first.type()).kind().isNested()
            ? null
            : new SingleColumn(
                first,
                new MessageColumnReader(
                    converters.ofColumns(columns, true, "unknown.fields", unknownFields), columns),
                converters.untyped(),
                new SchemaProjector(
                    first.type(),
                    new SchemaProjector.Rules(
                        new ScalarTypes(Temporals.UTC_MILLIS),
                        false,
                        name -> name,
                        NullHandling.KEEP)));
  }

  /** Returns whether any column of the key has a value. */
  boolean read(TopicRecord record, @Nullable Object[] row) {
    byte[] key = record.key();
    if (key == null) {
      return false;
    } else if (wholeNumber != null && readDigits(key, row)) {
      return true;
    } else if (single != null && (format.has(Trait.REGISTRY) || startsAsObject(key))) {
      readSingle(single, record, key, row);
    } else {
      reader.read(record, key, row);
    }
    for (int column : columns) {
      if (row[column] != null) {
        return true;
      }
    }
    return false;
  }

  /** A JSON key of eight bytes, such as <code>{"id":1}</code>, would pass for a BIGINT. */
  void checkEventKey(byte @Nullable [] key) {
    if (key == null) {
      throw new BadRecordException(
          "the change event has no key; give its table a primary key, or set Debezium's"
              + " message.key.columns");
    } else if (!format.namesFields()
        && key.length > 2
        && key[0] == '{'
        && key[1] == '"'
        && key[key.length - 1] == '}') {
      throw new BadRecordException(
          "the change event's key is JSON; give the table KEY_FORMAT='JSON'");
    }
  }

  /**
   * Reads the commonest key, a few plain digits, for which starting a parser would cost the most.
   */
  private boolean readDigits(byte[] key, @Nullable Object[] row) {
    if (key.length == 0
        || key.length > (wholeNumber == TypeKind.INT ? INT_DIGITS : BIGINT_DIGITS)) {
      return false;
    }
    long number = 0;
    for (byte digit : key) {
      if (digit < '0' || digit > '9') {
        return false;
      }
      number = 10 * number + (digit - '0');
    }
    row[columns[0]] = wholeNumber == TypeKind.INT ? (Object) (int) number : (Object) number;
    return true;
  }

  private void readSingle(
      SingleColumn single, TopicRecord record, byte[] key, @Nullable Object[] row) {
    if (wasBare && readBare(single, untyped(single, record, key), row)) {
      return;
    }
    try {
      single.wrapped.read(record, key, row);
    } catch (BadRecordException notWrapped) {
      SchemaAndValue content = untyped(single, record, key);
      Object value = content.value();
      if (readBare(single, content, row)) {
        return;
      } else if (single.column.type().type() == Schema.Type.STRING && content.schema() == null) {
        reader.read(record, key, row);
      } else {
        throw new BadRecordException(
            ("the key has the fields "
                    + Rows.names(value)
                    + ", and cannot be read as the column "
                    + single.column.name())
                + "; declare a key column of the right name and type for each field");
      }
    }
  }

  /** Reads a bare value in a registry's format, or in the envelope of Kafka's JSON converter. */
  private boolean readBare(SingleColumn single, SchemaAndValue content, @Nullable Object[] row) {
    Object value = content.value();
    wasBare = !Rows.isRow(value);
    if (wasBare) {
      row[columns[0]] = value == null ? null : single.projector.apply(content.schema(), value);
    }
    return wasBare;
  }

  private static SchemaAndValue untyped(SingleColumn single, TopicRecord record, byte[] key) {
    return single.untyped.toConnectData(record.topic(), record.headers(), key);
  }

  private static boolean startsAsObject(byte[] json) {
    int first = 0;
    while (first < json.length && json[first] <= ' ') {
      first++;
    }
    return first < json.length && json[first] == '{';
  }
}
