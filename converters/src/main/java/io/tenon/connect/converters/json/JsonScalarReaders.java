package io.tenon.connect.converters.json;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.tenon.connect.converters.data.AllocationLimit;
import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.value.Coercion;
import io.tenon.connect.core.value.ConnectType;
import io.tenon.connect.core.value.WireValues;
import java.io.IOException;
import java.util.Base64;
import java.util.regex.Pattern;
import org.apache.kafka.connect.data.Schema;

/** Reads a scalar directly if its token has the usual type, and otherwise through a coercion. */
final class JsonScalarReaders {
  private static final Pattern BASE64 =
      Pattern.compile("(?:[A-Za-z0-9+/]{4})*+(?:[A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?");

  private JsonScalarReaders() {}

  /** The returned reader must not be called on a null token. */
  static JsonValueReader of(Schema schema, JsonReadPlans.Settings settings) {
    Coercion coercion = settings.scalars().of(schema).from(settings.source());
    JsonValueReader other = in -> coercion.apply(anyScalar(in, schema));
    return switch (ConnectType.javaTypeOf(schema)) {
      case BOOLEAN ->
          in -> in.currentToken().isBoolean() ? (Object) in.getBooleanValue() : other.read(in);
      case INT32 -> in -> isInt(in) ? (Object) in.getIntValue() : other.read(in);
      case INT64 -> in -> isLong(in) ? (Object) in.getLongValue() : other.read(in);
      case FLOAT32 -> in -> in.currentToken().isNumeric() ? float32(in, other) : other.read(in);
      case FLOAT64 -> in -> in.currentToken().isNumeric() ? float64(in, other) : other.read(in);
      case STRING -> in -> in.currentToken().isStructStart() ? JsonText.compact(in) : in.getText();

      case DECIMAL -> decimal(schema, settings, other);
      case DATE ->
          in ->
              settings.exactEpochCounts() && isInt(in)
                  ? WireValues.date(in.getIntValue())
                  : other.read(in);
      case TIME ->
          in ->
              settings.exactEpochCounts() && isInt(in)
                  ? WireValues.time(in.getIntValue())
                  : other.read(in);
      case TIMESTAMP ->
          in ->
              settings.exactEpochCounts() && isLong(in)
                  ? WireValues.timestamp(in.getLongValue())
                  : other.read(in);
      default -> other;
    };
  }

  private static Object anyScalar(JsonParser in, Schema schema) throws IOException {
    if (in.currentToken().isStructStart()
        && ConnectType.javaTypeOf(schema) != ConnectType.DECIMAL) {
      throw JsonText.expected("a single value", in);
    }
    return in.hasToken(JsonToken.VALUE_NUMBER_FLOAT)
        ? SchemalessReader.exact(in)
        : requireNonNull(SchemalessReader.read(in));
  }

  private static boolean isInt(JsonParser in) throws IOException {
    return in.hasToken(JsonToken.VALUE_NUMBER_INT)
        && in.getNumberType() == JsonParser.NumberType.INT;
  }

  private static boolean isLong(JsonParser in) throws IOException {
    return in.hasToken(JsonToken.VALUE_NUMBER_INT)
        && in.getNumberType() != JsonParser.NumberType.BIG_INTEGER;
  }

  /**
   * Checks zero and infinity again, because a number that is out of range also parses to one of
   * them.
   */
  private static Object float64(JsonParser in, JsonValueReader checked) throws IOException {
    double value = in.getDoubleValue();
    if (value == 0 || Double.isInfinite(value)) {
      checked.read(in);
    }
    return value;
  }

  private static Object float32(JsonParser in, JsonValueReader checked) throws IOException {
    float value = in.getFloatValue();
    if (value == 0 || Float.isInfinite(value)) {
      checked.read(in);
    }
    return value;
  }

  private static JsonValueReader decimal(
      Schema schema, JsonReadPlans.Settings settings, JsonValueReader number) {
    int scale = WireValues.scaleOf(schema);
    // The precision in an envelope's schema is informational, so it is not enforced.
    Coercion precise =
        settings.exactEpochCounts() ? value -> value : WireValues.exactDecimal(schema);
    return in -> {
      settings.allocations().spend(AllocationLimit.ofDecimal(scale));
      if (!in.hasToken(JsonToken.VALUE_STRING)) {
        return number.read(in);
      }
      String text = in.getText();
      boolean couldBeBase64 =
          !text.isEmpty() && text.length() % 4 == 0 && BASE64.matcher(text).matches();
      if (settings.base64Decimals()) {
        if (!couldBeBase64) {
          throw new BadRecordException("expected a number or base64, found other text");
        }
        return precise.apply(WireValues.decimal(Base64.getDecoder().decode(text), scale));
      } else if (couldBeBase64 && !text.matches("\\+?\\d+([eE]\\+?\\d+)?")) {
        throw new BadRecordException(
            "expected a number, found other text; if it is base64, "
                + (settings.source() == null
                    ? ""
                    : "set decimal.handling.mode=string on Debezium, or in a converter's options ")
                + "set decimal.format=BASE64");
      }
      return number.read(in);
    };
  }
}
