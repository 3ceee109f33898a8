package io.tenon.connect.converters.protobuf.schema;

import com.google.protobuf.CodedInputStream;
import com.google.protobuf.CodedOutputStream;
import com.google.protobuf.Descriptors.EnumDescriptor;
import com.google.protobuf.Descriptors.EnumValueDescriptor;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.Descriptors.FieldDescriptor.Type;
import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.value.Decimals;
import io.tenon.connect.core.value.WireValues;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Supplier;
import org.apache.kafka.connect.data.Decimal;
import org.apache.kafka.connect.data.SchemaBuilder;

/** How a field that is not a message is typed in Connect, read and written. */
@SuppressWarnings("BadImport") // Type is Protobuf's, and Schema.Type is Connect's.
public record ScalarMapping(
    Supplier<SchemaBuilder> schema, ScalarReader reader, ScalarWriter writer) {
  /** The parameter that names an enum. Each of its constants is a parameter under it. */
  static final String ENUM = "io.confluent.connect.protobuf.Enum";

  private static final long MAX_UINT32 = 0xFFFF_FFFFL;

  /** Reads the value after a field's tag. */
  public interface ScalarReader {
    Object read(CodedInputStream in) throws IOException;
  }

  /** Writes the value after a field's tag. */
  public interface ScalarWriter {
    void write(CodedOutputStream out, Object value) throws IOException;
  }

  static String nameOf(Type type) {
    return type.name().toLowerCase(Locale.ROOT);
  }

  public static ScalarMapping of(FieldDescriptor field, ProtobufOptions options) {
    return switch (field.getType()) {
      case BOOL ->
          new ScalarMapping(
              SchemaBuilder::bool,
              CodedInputStream::readBool,
              (out, value) -> out.writeBoolNoTag((Boolean) value));
      case INT32 ->
          int32(
              field,
              ScalarMapping::readInt32,
              (out, value) -> out.writeInt32NoTag((Integer) value));
      case SINT32 ->
          int32(
              field,
              in -> (int) fit(in.readSInt64(), Integer.SIZE),
              (out, value) -> out.writeSInt32NoTag((Integer) value));
      case SFIXED32 ->
          int32(
              field,
              CodedInputStream::readSFixed32,
              (out, value) -> out.writeSFixed32NoTag((Integer) value));
      case FLOAT ->
          new ScalarMapping(
              SchemaBuilder::float32,
              CodedInputStream::readFloat,
              (out, value) -> out.writeFloatNoTag((Float) value));
      case DOUBLE ->
          new ScalarMapping(
              SchemaBuilder::float64,
              CodedInputStream::readDouble,
              (out, value) -> out.writeDoubleNoTag((Double) value));
      case STRING ->
          new ScalarMapping(
              SchemaBuilder::string,
              CodedInputStream::readStringRequireUtf8,
              (out, value) -> out.writeByteArrayNoTag(WireValues.utf8((String) value)));
      case BYTES ->
          new ScalarMapping(
              SchemaBuilder::bytes,
              CodedInputStream::readByteArray,
              (out, value) -> out.writeByteArrayNoTag(WireValues.bytes(value)));
      case ENUM -> ofEnum(field.getEnumType(), options);
      default -> wide(field.getType());
    };
  }

  /** The types that need more than 32 signed bits. */
  private static ScalarMapping wide(Type type) {
    return switch (type) {
      case INT64 ->
          new ScalarMapping(
              SchemaBuilder::int64,
              CodedInputStream::readInt64,
              (out, value) -> out.writeInt64NoTag((Long) value));
      case SINT64 ->
          new ScalarMapping(
              SchemaBuilder::int64,
              CodedInputStream::readSInt64,
              (out, value) -> out.writeSInt64NoTag((Long) value));
      case SFIXED64 ->
          new ScalarMapping(
              SchemaBuilder::int64,
              CodedInputStream::readSFixed64,
              (out, value) -> out.writeSFixed64NoTag((Long) value));
      case UINT32 ->
          new ScalarMapping(
              SchemaBuilder::int64,
              in -> requireUint32(in.readInt64()),
              (out, value) -> out.writeUInt64NoTag(requireUint32((Long) value)));
      case FIXED32 ->
          new ScalarMapping(
              SchemaBuilder::int64,
              in -> Integer.toUnsignedLong(in.readFixed32()),
              (out, value) -> out.writeFixed32NoTag((int) requireUint32((Long) value)));
      case UINT64 ->
          new ScalarMapping(
              ScalarMapping::uint64,
              in -> unsigned(in.readUInt64()),
              (out, value) -> out.writeUInt64NoTag(bitsOf(value)));
      case FIXED64 ->
          new ScalarMapping(
              ScalarMapping::uint64,
              in -> unsigned(in.readFixed64()),
              (out, value) -> out.writeFixed64NoTag(bitsOf(value)));
      default ->
          throw new BadRecordException(
              "a " + nameOf(type) + " cannot be read; declare a nested message instead");
    };
  }

  private static ScalarMapping int32(
      FieldDescriptor field, ScalarReader reader, ScalarWriter writer) {
    ScalarWriter widening = (out, value) -> writer.write(out, ((Number) value).intValue());
    return switch (MetaParams.of(field).getOrDefault(MetaParams.TYPE, "")) {
      case "int8" ->
          new ScalarMapping(
              SchemaBuilder::int8,
              in -> (byte) fit((Integer) reader.read(in), Byte.SIZE),
              widening);
      case "int16" ->
          new ScalarMapping(
              SchemaBuilder::int16,
              in -> (short) fit((Integer) reader.read(in), Short.SIZE),
              widening);
      default -> new ScalarMapping(SchemaBuilder::int32, reader, writer);
    };
  }

  /** A number that the enum lacks is read as its digits, as in Protobuf's JSON. */
  private static ScalarMapping ofEnum(EnumDescriptor type, ProtobufOptions options) {
    Supplier<SchemaBuilder> schema =
        () -> {
          SchemaBuilder builder =
              options.intEnums() ? SchemaBuilder.int32() : SchemaBuilder.string();
          builder.name(options.enhanced() ? type.getFullName() : type.getName());
          builder.parameter(ENUM, type.getName());
          type.getValues()
              .forEach(
                  each ->
                      builder.parameter(
                          ENUM + "." + each.getName(), Integer.toString(each.getNumber())));
          return builder;
        };
    if (options.intEnums()) {
      return new ScalarMapping(
          schema, ScalarMapping::readInt32, (out, value) -> out.writeEnumNoTag((Integer) value));
    }
    Map<Integer, String> names = new HashMap<>();
    Map<String, Integer> exact = new HashMap<>();
    Map<String, Integer> loose = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    for (EnumValueDescriptor constant : type.getValues()) {
      names.putIfAbsent(constant.getNumber(), constant.getName());
      exact.put(constant.getName(), constant.getNumber());
      loose.putIfAbsent(constant.getName(), constant.getNumber());
    }
    if (loose.size() < exact.size()) {
      loose.clear();
    }
    return new ScalarMapping(
        schema,
        in -> {
          int number = readInt32(in);
          String name = names.get(number);
          return name == null ? Integer.toString(number) : name;
        },
        (out, value) -> {
          Integer number = exact.get((String) value);
          number = number == null ? loose.get((String) value) : number;
          out.writeEnumNoTag(number == null ? numberOf((String) value, type) : number);
        });
  }

  private static int numberOf(String digits, EnumDescriptor type) {
    try {
      return Integer.parseInt(digits);
    } catch (NumberFormatException e) {
      throw new BadRecordException("the text is not a constant of the enum " + type.getFullName());
    }
  }

  /** The library would drop the high bits, as when the producer's field has become an int64. */
  private static int readInt32(CodedInputStream in) throws IOException {
    return (int) fit(in.readInt64(), Integer.SIZE);
  }

  private static long fit(long value, int bits) {
    if (value >> (bits - 1) != value >> (Long.SIZE - 1)) {
      throw new BadRecordException("the number does not fit in the " + bits + " bits of its type");
    }
    return value;
  }

  private static long requireUint32(long value) {
    if (value < 0 || value > MAX_UINT32) {
      throw new BadRecordException("the number is outside the range of 32 unsigned bits");
    }
    return value;
  }

  private static SchemaBuilder uint64() {
    return Decimal.builder(0).parameter(Decimals.PRECISION, "20");
  }

  private static BigDecimal unsigned(long bits) {
    return bits >= 0 ? BigDecimal.valueOf(bits) : new BigDecimal(Long.toUnsignedString(bits));
  }

  private static long bitsOf(Object value) {
    BigInteger number = ((BigDecimal) value).toBigInteger();
    if (number.signum() < 0 || number.bitLength() > Long.SIZE) {
      throw new BadRecordException("the number is outside the range of 64 unsigned bits");
    }
    return number.longValue();
  }
}
