package io.tenon.connect.jdbc.source.table;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.time.Instant;
import java.util.Base64;
import java.util.Date;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.connect.data.Decimal;
import org.apache.kafka.connect.data.Schema;
import org.jspecify.annotations.Nullable;

/**
 * Encodes a key as ASCII text with no spaces: its values are URL-encoded and separated by commas.
 * The text contains no types, so it stays the same when a column is widened.
 */
public final class KeyText {
  private static final String NULL = "!";

  private KeyText() {}

  /** Takes the first {@code width} values as the key. */
  public static String of(@Nullable Object[] values, int width) {
    if (width == 1) {
      return encoded(values[0]);
    }
    StringJoiner key = new StringJoiner(",");
    for (int i = 0; i < width; i++) {
      key.add(encoded(values[i]));
    }
    return key.toString();
  }

  /** Throws {@link IllegalArgumentException} if the schemas cannot hold the key. */
  public static @Nullable Object[] parse(String key, List<Schema> schemas) {
    String[] texts = key.split(",", -1);
    if (texts.length != schemas.size()) {
      throw new IllegalArgumentException("the key has another number of columns");
    }
    @Nullable Object[] values = new Object[texts.length];
    for (int i = 0; i < texts.length; i++) {
      values[i] = decoded(texts[i], schemas.get(i));
    }
    return values;
  }

  /** The text of one value, before URL encoding. */
  public static String plain(Object value) {
    if (value instanceof byte[] bytes) {
      return Base64.getUrlEncoder().withoutPadding().encodeToString(bytes);
    } else if (value instanceof BigDecimal decimal) {
      return decimal.stripTrailingZeros().toPlainString();
    } else if (value instanceof Date date) {
      return Long.toString(date.toInstant().toEpochMilli());
    } else if (value instanceof List<?> items) {
      return items.stream().map(item -> encoded(item) + ";").collect(Collectors.joining());
    }
    return value.toString();
  }

  private static String encoded(@Nullable Object value) {
    if (value instanceof Integer || value instanceof Long) {
      return value.toString();
    }
    return value == null ? NULL : URLEncoder.encode(plain(value), UTF_8);
  }

  private static @Nullable Object decoded(String encoded, Schema schema) {
    if (encoded.equals(NULL) && schema.isOptional()) {
      return null;
    } else if (encoded.equals(NULL)) {
      throw new IllegalArgumentException("the column is no longer optional");
    }
    String text = URLDecoder.decode(encoded, UTF_8);
    if (Decimal.LOGICAL_NAME.equals(schema.name())) {
      return decimal(text, Integer.parseInt(schema.parameters().get(Decimal.SCALE_FIELD)));
    } else if (String.valueOf(schema.name()).startsWith(Schema.class.getPackageName())) {
      return Date.from(Instant.ofEpochMilli(Long.parseLong(text)));
    }
    return switch (schema.type()) {
      case INT8 -> Byte.valueOf(text);
      case INT16 -> Short.valueOf(text);
      case INT32 -> Integer.valueOf(text);
      case INT64 -> Long.valueOf(text);
      case FLOAT32 -> Float.valueOf(text);
      case FLOAT64 -> Double.valueOf(text);
      case BOOLEAN -> Boolean.valueOf(text);
      case BYTES -> Base64.getUrlDecoder().decode(text);
      case ARRAY -> items(text, schema.valueSchema());
      case STRING, MAP, STRUCT -> text;
    };
  }

  private static BigDecimal decimal(String text, int scale) {
    try {
      return new BigDecimal(text).setScale(scale, RoundingMode.UNNECESSARY);
    } catch (ArithmeticException e) {
      throw new IllegalArgumentException("the column has a smaller scale", e);
    }
  }

  private static List<@Nullable Object> items(String text, Schema schema) {
    String[] items = text.split(";", -1);
    return Stream.of(items)
        .limit(items.length - 1L)
        .<@Nullable Object>map(item -> decoded(item, schema))
        .toList();
  }
}
