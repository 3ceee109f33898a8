package io.tenon.connect.converters.json;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.io.NumberOutput;
import io.tenon.connect.core.value.Coercion;
import io.tenon.connect.core.value.Numbers;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Reads JSON as maps and lists. A number becomes a Long or a Double if that loses no digits, and
 * otherwise a BigDecimal.
 */
final class SchemalessReader {
  /** A double holds any 15 digits exactly. The decimal point is the sixteenth character. */
  private static final int SURELY_EXACT_LENGTH = 16;

  private static final Coercion DIGITS = Numbers.DECIMAL.from(null);

  private SchemalessReader() {}

  static @Nullable Object read(JsonParser in) throws IOException {
    return switch (in.currentToken()) {
      case START_OBJECT -> object(in);
      case START_ARRAY -> array(in);
      case VALUE_STRING -> in.getText();
      case VALUE_NUMBER_INT ->
          in.getNumberType() == JsonParser.NumberType.BIG_INTEGER
              ? in.getDecimalValue()
              : (Object) in.getLongValue();
      case VALUE_NUMBER_FLOAT -> fraction(in);
      case VALUE_TRUE, VALUE_FALSE -> in.getBooleanValue();
      default -> null;
    };
  }

  /**
   * Returns the parser's current number with all of its digits, or a Double if it is not finite.
   */
  static Object exact(JsonParser in) throws IOException {
    return DIGITS.apply(in.getText());
  }

  private static Map<String, @Nullable Object> object(JsonParser in) throws IOException {
    Map<String, @Nullable Object> map = new LinkedHashMap<>();
    for (String name = in.nextFieldName(); name != null; name = in.nextFieldName()) {
      in.nextToken();
      map.put(name, read(in));
    }
    return map;
  }

  private static List<@Nullable Object> array(JsonParser in) throws IOException {
    List<@Nullable Object> list = new ArrayList<>();
    while (in.nextToken() != JsonToken.END_ARRAY) {
      list.add(read(in));
    }
    return list;
  }

  private static Object fraction(JsonParser in) throws IOException {
    String text = in.getText();
    if (text.length() <= SURELY_EXACT_LENGTH && text.indexOf('e') < 0 && text.indexOf('E') < 0) {
      return in.getDoubleValue();
    }
    Object exact = exact(in);
    double near = in.getDoubleValue();
    return exact instanceof BigDecimal number
            && Double.isFinite(near)
            && (number.compareTo(BigDecimal.valueOf(near)) == 0
                // Java 17 does not always print a double's shortest digits.
                || number.compareTo(new BigDecimal(NumberOutput.toString(near, true))) == 0)
        ? (Object) near
        : exact;
  }
}
