package io.tenon.connect.converters;

import io.tenon.connect.converters.data.DataOptions;
import io.tenon.connect.converters.data.RowAdapter;
import io.tenon.connect.core.config.OptionException;
import io.tenon.connect.core.config.OptionGroup;
import io.tenon.connect.core.config.UnsupportedOptions;
import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.notation.Declaration;
import io.tenon.connect.core.notation.TypeNotation;
import io.tenon.connect.core.value.ConnectType;
import io.tenon.connect.core.value.Numbers;
import io.tenon.connect.core.value.Rows;
import io.tenon.connect.core.value.WireValues;
import java.nio.ByteBuffer;
import java.util.Set;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.apache.kafka.connect.data.Struct;
import org.jspecify.annotations.Nullable;

/** The KAFKA format: one number, text or run of bytes, with no framing and no name. */
final class KafkaFormat {
  private static final Set<ConnectType> KINDS =
      Set.of(
          ConnectType.INT32,
          ConnectType.INT64,
          ConnectType.FLOAT64,
          ConnectType.STRING,
          ConnectType.BYTES);

  private final Schema schema;
  private final @Nullable Field column;
  private final ConnectType kind;

  private KafkaFormat(Declaration declared) {
    if (declared.columns().size() > 1) {
      throw new IllegalArgumentException(
          ("the KAFKA format holds a single field, and this has " + declared.columns().size())
              + " columns; use JsonFormatConverter or AvroFormatConverter for several");
    }
    schema = declared.schema();
    column = declared.columns().isEmpty() ? null : declared.columns().get(0);
    kind = ConnectType.javaTypeOf(column == null ? schema : column.schema());
    if (!KINDS.contains(kind)) {
      throw new IllegalArgumentException(
          ("the KAFKA format holds an INT, BIGINT, DOUBLE, STRING or BYTES, and no " + kind)
              + "; use JsonFormatConverter or AvroFormatConverter for that");
    }
  }

  static void define(OptionGroup group) {
    group.optional(
        DataOptions.SCHEMA,
        ConfigDef.Type.STRING,
        "STRING",
        OptionGroup.parsedBy(text -> DataOptions.check(text, KafkaFormat::new)),
        "`INT`, `BIGINT`, `DOUBLE`, `STRING` or `BYTES`. With a name before it, as in `id BIGINT`,"
            + " a message is read as a Struct of that one field.");
  }

  static KafkaFormat of(AbstractConfig config, boolean isKey) {
    new UnsupportedOptions()
        .refuse(
            DataOptions.WRAP,
            "the KAFKA format is never wrapped; name the column in schema to read a Struct",
            "false")
        .enforce(config.originals());
    Declaration declared = DataOptions.declared(config, isKey);
    try {
      return new KafkaFormat(declared == null ? TypeNotation.parse("STRING", isKey) : declared);
    } catch (IllegalArgumentException e) {
      throw new OptionException(DataOptions.SCHEMA, String.valueOf(e.getMessage()));
    }
  }

  SchemaAndValue read(byte[] message) {
    Object value =
        switch (kind) {
          case INT32 -> sized(message, Integer.BYTES).getInt();
          case INT64 -> sized(message, Long.BYTES).getLong();
          case FLOAT64 -> sized(message, Double.BYTES).getDouble();
          case STRING -> WireValues.text(message, 0, message.length);
          default -> message;
        };
    return new SchemaAndValue(
        schema, column == null ? value : new Struct(schema).put(column, value));
  }

  byte @Nullable [] write(@Nullable Schema given, Object row) {
    Object value = RowAdapter.unwrap(given, row).value();
    if (value == null) {
      return null;
    } else if (Rows.isRow(value)) {
      throw new BadRecordException(
          "the KAFKA format holds a single field, and this row is not one; use JsonFormatConverter"
              + " or AvroFormatConverter");
    }
    // Schemaless JSON makes every whole number a Long, so an integer of any width is accepted if
    // its value fits.
    long whole = Numbers.isWhole(value) ? ((Number) value).longValue() : 0;
    ConnectType found = Numbers.isWhole(value) ? ConnectType.INT64 : ConnectType.ofValue(value);
    if (kind == ConnectType.INT32 && found == ConnectType.INT64) {
      if (whole != (int) whole) {
        throw new BadRecordException("the number does not fit in an INT; set schema=BIGINT");
      }
      return ByteBuffer.allocate(Integer.BYTES).putInt((int) whole).array();
    } else if (found != kind) {
      throw new BadRecordException(
          "the schema is "
              + typeName()
              + " and the value is a "
              + value.getClass().getSimpleName()
              + "; set the option schema to its type");
    }
    return switch (kind) {
      case INT64 -> ByteBuffer.allocate(Long.BYTES).putLong(whole).array();
      case FLOAT64 ->
          ByteBuffer.allocate(Long.BYTES).putLong(Double.doubleToLongBits((Double) value)).array();
      case STRING -> WireValues.utf8((String) value);
      default -> WireValues.bytes(value);
    };
  }

  private ByteBuffer sized(byte[] message, int length) {
    if (message.length != length) {
      throw new BadRecordException(
          typeName()
              + " takes "
              + length
              + " bytes, and the message has "
              + message.length
              + "; check the option schema, or in a script the column's type and format");
    }
    return ByteBuffer.wrap(message);
  }

  private String typeName() {
    return switch (kind) {
      case INT32 -> "INT";
      case INT64 -> "BIGINT";
      case FLOAT64 -> "DOUBLE";
      default -> kind.name();
    };
  }
}
