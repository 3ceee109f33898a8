package io.tenon.connect.converters.avro.read;

import static java.util.Objects.requireNonNull;

import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.text.Names;
import io.tenon.connect.core.value.Coercion;
import io.tenon.connect.core.value.ConnectType;
import io.tenon.connect.core.value.ScalarTypes;
import io.tenon.connect.core.value.WireValues;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.apache.avro.Schema.Type;
import org.apache.kafka.connect.data.Schema;
import org.jspecify.annotations.Nullable;

/** Decodes a scalar, and promotes it as Avro's rules of resolution allow. */
@SuppressWarnings("BadImport") // Type is Avro's, and Schema.Type is Connect's.
final class AvroScalarReaders {
  private static final Map<Type, Set<Type>> PROMOTIONS =
      Map.of(
          Type.INT, Set.of(Type.LONG, Type.FLOAT, Type.DOUBLE),
          Type.LONG, Set.of(Type.FLOAT, Type.DOUBLE),
          Type.FLOAT, Set.of(Type.DOUBLE),
          Type.STRING, Set.of(Type.BYTES),
          Type.BYTES, Set.of(Type.STRING));

  private AvroScalarReaders() {}

  static boolean promotes(Type writer, Type reader) {
    return PROMOTIONS.getOrDefault(writer, Set.of()).contains(reader);
  }

  /**
   * Reads a value of the schema {@code written} as a value of {@code target}. Between two logical
   * types, the value is converted so that it keeps its meaning. Avro's own resolution would keep
   * the raw number instead.
   */
  static AvroValueReader of(
      org.apache.avro.Schema writer, Schema written, Schema target, ScalarTypes scalars) {
    ConnectType from = ConnectType.logicalOf(written);
    ConnectType to = ConnectType.logicalOf(target);
    if (from == null
        || to == null
        || (from == to
            && (to != ConnectType.DECIMAL
                || WireValues.scaleOf(written) == WireValues.scaleOf(target)))) {
      return of(writer, target);
    }
    AvroValueReader reader = of(writer, written);
    Coercion coercion = scalars.of(target).from(written);
    return in -> coercion.apply(requireNonNull(reader.read(in)));
  }

  private static Function<byte[], Object> ofBytes(Schema target) {
    if (ConnectType.javaTypeOf(target) == ConnectType.DECIMAL) {
      int scale = WireValues.scaleOf(target);
      return bytes -> WireValues.decimal(bytes, scale);
    }
    return bytes -> bytes;
  }

  static AvroValueReader ofEnum(org.apache.avro.Schema writer, org.apache.avro.Schema reader) {
    @Nullable String[] symbols =
        writer.getEnumSymbols().stream()
            .map(symbol -> reader.hasEnumSymbol(symbol) ? symbol : reader.getEnumDefault())
            .toArray(String[]::new);
    return in -> {
      int index = in.readIndex(symbols.length, "enum");
      if (symbols[index] == null) {
        throw new BadRecordException(
            "the reader's enum has neither "
                + Names.quote(writer.getEnumSymbols().get(index))
                + " nor a default");
      }
      return symbols[index];
    };
  }

  private static AvroValueReader of(org.apache.avro.Schema writer, Schema target) {
    Type type = writer.getType();
    return switch (ConnectType.javaTypeOf(target)) {
      case BOOLEAN -> AvroInput::readBoolean;
      case INT8 -> in -> (byte) within(in.readInt(), Byte.MAX_VALUE);
      case INT16 -> in -> (short) within(in.readInt(), Short.MAX_VALUE);
      case INT32 -> AvroInput::readInt;
      case INT64 -> in -> in.decoder().readLong();
      case FLOAT32 ->
          type == Type.FLOAT
              ? in -> in.decoder().readFloat()
              : in -> (float) in.decoder().readLong();
      case FLOAT64 ->
          switch (type) {
            case DOUBLE -> in -> in.decoder().readDouble();
            case FLOAT -> in -> (double) in.decoder().readFloat();
            default -> in -> (double) in.decoder().readLong();
          };
      case STRING -> AvroInput::readString;
      case DATE -> in -> WireValues.date(in.readInt());
      case TIME -> in -> WireValues.time(in.readInt());
      case TIMESTAMP -> in -> WireValues.timestamp(in.decoder().readLong());
      default -> bytes(writer, ofBytes(target));
    };
  }

  private static AvroValueReader bytes(
      org.apache.avro.Schema writer, Function<byte[], Object> meaning) {
    if (writer.getType() != Type.FIXED) {
      return in -> meaning.apply(in.readBytes());
    }
    int size = writer.getFixedSize();
    return in -> meaning.apply(in.readFixed(size));
  }

  private static int within(int value, int max) {
    if (value > max || value < -max - 1) {
      throw new BadRecordException("the number is outside " + (-max - 1) + " to " + max);
    }
    return value;
  }
}
