package io.tenon.connect.sql.format;

import io.tenon.connect.core.notation.TypeNotation;
import io.tenon.connect.sql.config.SqlOptions;
import io.tenon.connect.sql.logical.TopicColumn.RecordPart;
import io.tenon.connect.sql.logical.TopicRelation;
import io.tenon.connect.sql.logical.WindowedKey;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.storage.Converter;
import org.jspecify.annotations.Nullable;

/**
 * Writes rows as the keys and values of one stream's or table's records. A converter may add a
 * header that names its schema. Throws {@code BadRecordException}. Not thread-safe.
 */
public final class ResultEncoder {
  private final String topic;
  private final @Nullable WindowedKey window;
  private final @Nullable MessageColumnWriter keys;
  private final @Nullable MessageColumnWriter values;

  private record MessageColumnWriter(Converter converter, RowAsStruct struct) {}

  /**
   * Shows some columns of a row to a converter. Putting them into a Struct would check each value's
   * class again, which the plan has settled, and costs a third of the writing.
   */
  private static final class RowAsStruct extends Struct {
    private final int[] columns;
    @Nullable Object[] row = {};

    RowAsStruct(Schema schema, int[] columns) {
      super(schema);
      this.columns = columns;
    }

    @Override
    public @Nullable Object get(Field field) {
      return row[columns[field.index()]];
    }

    @Override
    public @Nullable Object get(String name) {
      return get(schema().field(name));
    }

    @Override
    public @Nullable Object getWithoutDefault(String name) {
      return get(name);
    }
  }

  public ResultEncoder(TopicRelation relation, SqlOptions options) {
    topic = relation.topic().name();
    window = relation.topic().window();
    int[] keyColumns = relation.indexesOf(RecordPart.KEY);
    int[] valueColumns = relation.indexesOf(RecordPart.VALUE);
    ConverterFactory ofKeys = new ConverterFactory(relation, true, options);
    keys =
        keyColumns.length == 0
            ? null
            : writer(ofKeys, keyColumns, ofKeys.wrapsKey(keyColumns.length));
    values =
        valueColumns.length == 0 && !relation.topic().wrapsValue()
            ? null
            : writer(
                new ConverterFactory(relation, false, options),
                valueColumns,
                relation.topic().wrapsValue());
  }

  public byte @Nullable [] key(@Nullable Object[] row, Headers headers) {
    byte[] key = keys == null ? null : write(keys, row, headers);
    return key == null || window == null ? key : WindowedKeys.append(window, key, row);
  }

  public byte @Nullable [] value(@Nullable Object[] row, Headers headers) {
    return values == null ? new byte[0] : write(values, row, headers);
  }

  private byte @Nullable [] write(
      MessageColumnWriter writer, @Nullable Object[] row, Headers headers) {
    writer.struct.row = row;
    return writer.converter.fromConnectData(topic, headers, writer.struct.schema(), writer.struct);
  }

  private static MessageColumnWriter writer(
      ConverterFactory converters, int[] columns, boolean wrapped) {
    converters.checkWritable(columns, wrapped);
    return new MessageColumnWriter(
        converters.ofColumns(columns, wrapped),
        new RowAsStruct(TypeNotation.parse(converters.notation(columns), false).schema(), columns));
  }
}
