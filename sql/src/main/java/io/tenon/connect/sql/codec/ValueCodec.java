package io.tenon.connect.sql.codec;

import io.tenon.connect.core.record.StructShape;
import io.tenon.connect.core.value.WireValues;
import io.tenon.connect.sql.type.DataType;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.Struct;
import org.jspecify.annotations.Nullable;

/**
 * Writes and reads the values of one declared type. The bytes of two values sort as the values do,
 * with null first, and neither is a prefix of the other.
 */
@SuppressWarnings("JavaUtilDate") // Connect's own logical types use it.
public final class ValueCodec {
  private static final int ABSENT = 0;
  private static final int PRESENT = 1;

  private final BiConsumer<BinaryOutput, Object> writer;
  private final Function<BinaryInput, Object> reader;

  private ValueCodec(
      BiConsumer<BinaryOutput, Object> writer, Function<BinaryInput, Object> reader) {
    this.writer = writer;
    this.reader = reader;
  }

  /** Returns a codec that reads back exactly what it wrote. */
  public static ValueCodec exact(Schema type) {
    return of(type, false);
  }

  /**
   * Returns a codec that gives two values the same bytes exactly if {@code =} holds for them. It
   * writes -0.0 as 0.0, and a map's entries in sorted order.
   */
  public static ValueCodec canonical(Schema type) {
    return of(type, true);
  }

  /** Throws {@code BadRecordException} for text that has half of a surrogate pair. */
  public void write(BinaryOutput out, @Nullable Object value) {
    out.writeByte(value == null ? ABSENT : PRESENT);
    if (value != null) {
      writer.accept(out, value);
    }
  }

  public @Nullable Object read(BinaryInput in) {
    return in.readByte() == ABSENT ? null : reader.apply(in);
  }

  private static ValueCodec of(Schema type, boolean canonical) {
    return switch (DataType.of(type).kind()) {
      case BOOLEAN ->
          new ValueCodec(
              (out, value) -> out.writeByte((Boolean) value ? 1 : 0), in -> in.readByte() == 1);
      case INT ->
          new ValueCodec((out, value) -> out.writeLong((Integer) value), BinaryInput::readInt);
      case BIGINT ->
          new ValueCodec((out, value) -> out.writeLong((Long) value), BinaryInput::readLong);
      case DOUBLE ->
          new ValueCodec(
              (out, value) -> out.writeDouble(canonical ? (Double) value + 0.0 : (Double) value),
              BinaryInput::readDouble);
      case DECIMAL -> decimal(WireValues.scaleOf(type));
      case STRING ->
          new ValueCodec(
              (out, value) -> out.writeTerminated(WireValues.utf8((String) value)),
              BinaryInput::readText);
      case BYTES ->
          new ValueCodec(
              (out, value) -> out.writeTerminated(WireValues.bytes(value)),
              BinaryInput::readTerminated);
      case DATE, TIME, TIMESTAMP ->
          new ValueCodec(
              (out, value) -> out.writeLong(((java.util.Date) value).getTime()),
              in -> new java.util.Date(in.readLong()));
      case ARRAY -> array(of(type.valueSchema(), canonical));
      case MAP ->
          map(of(type.keySchema(), canonical), of(type.valueSchema(), canonical), canonical);
      case STRUCT -> struct(type, canonical);
      case NULL, ANY -> throw new IllegalArgumentException(type + " is no declared type");
    };
  }

  private static ValueCodec decimal(int scale) {
    return new ValueCodec(
        (out, value) ->
            out.writeBigInteger(
                ((BigDecimal) value).setScale(scale, RoundingMode.UNNECESSARY).unscaledValue()),
        in -> new BigDecimal(in.readBigInteger(), scale));
  }

  private static ValueCodec array(ValueCodec elements) {
    return new ValueCodec(
        (out, value) -> {
          ((List<?>) value).forEach(element -> elements.write(out.writeByte(PRESENT), element));
          out.writeByte(ABSENT);
        },
        in -> {
          List<@Nullable Object> list = new ArrayList<>();
          while (in.readByte() == PRESENT) {
            list.add(elements.read(in));
          }
          return list;
        });
  }

  private static ValueCodec map(ValueCodec keys, ValueCodec values, boolean sorted) {
    return new ValueCodec(
        (out, value) -> {
          List<byte[]> entries = new ArrayList<>();
          BinaryOutput entry = new BinaryOutput();
          for (Map.Entry<?, ?> each : ((Map<?, ?>) value).entrySet()) {
            keys.write(entry.reset(), each.getKey());
            values.write(entry, each.getValue());
            entries.add(entry.toByteArray());
          }
          if (sorted) {
            entries.sort(Arrays::compareUnsigned);
          }
          entries.forEach(each -> out.writeByte(PRESENT).writeRaw(each));
          out.writeByte(ABSENT);
        },
        in -> {
          Map<@Nullable Object, @Nullable Object> map = new LinkedHashMap<>();
          while (in.readByte() == PRESENT) {
            map.put(keys.read(in), values.read(in));
          }
          return map;
        });
  }

  private static ValueCodec struct(Schema type, boolean canonical) {
    List<Field> fields = type.fields();
    List<ValueCodec> codecs = fields.stream().map(field -> of(field.schema(), canonical)).toList();
    StructShape shape = new StructShape(type);
    return new ValueCodec(
        (out, value) ->
            fields.forEach(
                field -> codecs.get(field.index()).write(out, ((Struct) value).get(field))),
        in -> {
          Struct struct = shape.create();
          for (int i = 0; i < codecs.size(); i++) {
            shape.put(struct, i, codecs.get(i).read(in));
          }
          return struct;
        });
  }
}
