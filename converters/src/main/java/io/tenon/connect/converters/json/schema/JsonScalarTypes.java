package io.tenon.connect.converters.json.schema;

import io.tenon.connect.core.value.ConnectType;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.Map;
import org.apache.kafka.connect.data.Decimal;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.jspecify.annotations.Nullable;

/** Chooses the Connect types of JSON's strings and numbers. */
public final class JsonScalarTypes {
  private static final int DIGITS_OF_A_DOUBLE = 17;

  /** These types keep a value as its text, with every digit, and tell a sink what it is. */
  private static final Map<String, ConnectType> FORMATS =
      Map.of(
          "date-time", ConnectType.ZONED_TIMESTAMP,
          "date", ConnectType.ISO_DATE,
          "time", ConnectType.ZONED_TIME,
          "duration", ConnectType.INTERVAL,
          "uuid", ConnectType.UUID);

  private JsonScalarTypes() {}

  /** Whether the nearest double, printed with as many digits as the number has, is the number. */
  public static boolean fitsDouble(BigDecimal number) {
    BigDecimal digits = number.stripTrailingZeros();
    double near = digits.doubleValue();
    return digits.precision() <= DIGITS_OF_A_DOUBLE
        && Double.isFinite(near)
        && (BigDecimal.valueOf(near).compareTo(digits) == 0
            || new BigDecimal(near, new MathContext(digits.precision(), RoundingMode.HALF_EVEN))
                    .compareTo(digits)
                == 0);
  }

  static SchemaBuilder string(JsonShape shape) {
    if (shape.keyword("connect.type").asText().equals("bytes")
        || shape.keyword("contentEncoding").asText().equalsIgnoreCase("base64")) {
      return SchemaBuilder.bytes();
    }
    ConnectType format = FORMATS.get(shape.keyword("format").asText());
    return format == null
        ? SchemaBuilder.string()
        : SchemaBuilder.string().name(format.schemaName());
  }

  /** With a {@code scale}, a number of no stated Connect type is a decimal. */
  static SchemaBuilder number(JsonShape shape, @Nullable Integer scale) {
    return switch (shape.keyword("connect.type").asText()) {
      case "int8" -> SchemaBuilder.int8();
      case "int16" -> SchemaBuilder.int16();
      case "int32" -> SchemaBuilder.int32();
      case "int64" -> SchemaBuilder.int64();
      case "float32" -> SchemaBuilder.float32();
      case "float64" -> SchemaBuilder.float64();
      case "bytes" -> SchemaBuilder.bytes();
      default -> number(shape.isIntegral(), scale);
    };
  }

  static SchemaBuilder number(boolean integral, @Nullable Integer scale) {
    if (scale != null) {
      return Decimal.builder(scale).parameter(JsonTranslation.WIDENED, "true");
    }
    return integral ? SchemaBuilder.int64() : SchemaBuilder.float64();
  }
}
