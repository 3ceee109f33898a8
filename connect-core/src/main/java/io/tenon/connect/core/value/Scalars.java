package io.tenon.connect.core.value;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.geometry.Geometry;
import io.tenon.connect.core.geometry.GeometryValues;
import io.tenon.connect.core.text.Whitespace;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.time.temporal.ChronoUnit;
import java.time.temporal.Temporal;
import java.util.Base64;
import java.util.HexFormat;
import java.util.Locale;
import org.apache.kafka.connect.data.Schema;
import org.jspecify.annotations.Nullable;

/** Coercions for text, boolean, binary and UUID columns. */
public final class Scalars {
  /**
   * Gives a {@link String}: ISO-8601 for times, EWKT for geometries, and JSON for nested values.
   */
  public static final ValueType TEXT = UnionValues.unwrapping(Scalars::text);

  /** Gives a {@link Boolean}. */
  public static final ValueType BOOLEAN = UnionValues.unwrapping(source -> Scalars::toBoolean);

  /** Gives a {@code byte[]}. Text is base64, as JSON carries bytes, or hex after {@code \x}. */
  public static final ValueType BYTES = UnionValues.unwrapping(source -> Scalars::toBytes);

  /** Gives a {@link java.util.UUID}. */
  public static final ValueType UUID = UnionValues.unwrapping(source -> Scalars::toUuid);

  /** Gives a {@link Geometry}, from any form that {@link GeometryValues#read} takes. */
  public static final ValueType GEOMETRY = UnionValues.unwrapping(source -> Scalars::toGeometry);

  private Scalars() {}

  /** Refuses a {@link String} of more than this many characters. */
  public static Coercion lengthLimit(int limit) {
    return value -> {
      String text = (String) value;
      if (text.length() > limit && text.codePointCount(0, text.length()) > limit) {
        throw new BadRecordException("the text is longer than " + limit + " characters");
      }
      return text;
    };
  }

  public static byte[] toBytes(Object value) {
    if (value instanceof byte[] bytes) {
      return bytes;
    } else if (value instanceof ByteBuffer buffer) {
      byte[] bytes = new byte[buffer.remaining()];
      buffer.duplicate().get(bytes);
      return bytes;
    } else if (value instanceof String text) {
      try {
        return text.startsWith("\\x")
            ? HexFormat.of().parseHex(text, 2, text.length())
            : Base64.getDecoder().decode(text);
      } catch (IllegalArgumentException e) {
        throw TypeMismatch.expected("bytes, base64 text, or hex digits after \\x", value);
      }
    }
    if (GeometryValues.isDebeziums(value)) {
      return toGeometry(value).ewkb();
    }
    throw TypeMismatch.expected("bytes", value);
  }

  static Geometry toGeometry(Object value) {
    Geometry geometry = GeometryValues.read(value);
    if (geometry == null) {
      throw TypeMismatch.expected("a geometry", value);
    }
    return geometry;
  }

  /**
   * Refuses text with an unpaired surrogate, which an encoder would silently write as a question
   * mark.
   */
  static String wellFormed(String text) {
    for (int i = 0; i < text.length(); i++) {
      if (Character.isSurrogate(text.charAt(i))) {
        if (text.codePoints().anyMatch(c -> Character.getType(c) == Character.SURROGATE)) {
          throw new BadRecordException("the text holds half of a surrogate pair");
        }
        break;
      }
    }
    return text;
  }

  private static Coercion text(@Nullable Schema source) {
    if (ConnectType.isGeometry(source)) {
      return value -> toGeometry(value).ewkt();
    }
    DebeziumJson debezium = DebeziumJson.of(source);
    return debezium == null
        ? ConnectType.decoding(source, value -> wellFormed(toText(value, source)))
        : value -> wellFormed(toText(debezium.forText(value), null));
  }

  static String toText(Object value, @Nullable Schema source) {
    if (value instanceof String text) {
      return text;
    } else if (value instanceof BigDecimal) {
      return Numbers.toDecimal(value).toPlainString();
    } else if (value instanceof Double || value instanceof Float) {
      return floatText(value.toString());
    } else if (Json.isNested(value)) {
      return Json.write(value, source);
    } else if (value instanceof java.util.Date date) {
      return Epochs.instant(Epochs.millis(date), ChronoUnit.MILLIS).toString();
    } else if (value instanceof Temporal temporal) {
      return TemporalText.format(temporal);
    } else if (value instanceof byte[] || value instanceof ByteBuffer) {
      try {
        return UTF_8.newDecoder().decode(ByteBuffer.wrap(toBytes(value))).toString();
      } catch (CharacterCodingException e) {
        throw new BadRecordException("expected text, found bytes that are not UTF-8");
      }
    }
    return value.toString();
  }

  /**
   * Removes exponents below 21. Java prints an exponent from ten million on, while common JSON
   * writers still print plain digits.
   */
  private static String floatText(String text) {
    int mark = text.indexOf('E');
    return mark >= 0 && Math.abs(Integer.parseInt(text.substring(mark + 1))) < 21
        ? new BigDecimal(text).stripTrailingZeros().toPlainString()
        : text;
  }

  private static Object toBoolean(Object value) {
    if (value instanceof Boolean) {
      return value;
    }
    String text = value instanceof String || value instanceof Number ? value.toString() : "";
    return switch (Whitespace.strip(text).toLowerCase(Locale.ROOT)) {
      case "true", "t", "yes", "y", "on", "1", "1.0" -> true;
      case "false", "f", "no", "n", "off", "0", "0.0" -> false;
      default ->
          throw TypeMismatch.expected("true, false, t, f, yes, no, y, n, on, off, 1 or 0", value);
    };
  }

  private static Object toUuid(Object value) {
    if (value instanceof String text) {
      String digits = Whitespace.strip(text).replace("-", "").replace("{", "").replace("}", "");
      if (digits.length() == 32 && digits.chars().allMatch(HexFormat::isHexDigit)) {
        return new java.util.UUID(
            HexFormat.fromHexDigitsToLong(digits, 0, 16),
            HexFormat.fromHexDigitsToLong(digits, 16, 32));
      }
    } else if (value instanceof byte[] || value instanceof ByteBuffer) {
      ByteBuffer bytes = ByteBuffer.wrap(toBytes(value));
      if (bytes.remaining() == 16) {
        return new java.util.UUID(bytes.getLong(), bytes.getLong());
      }
    }
    throw TypeMismatch.expected("a UUID", value);
  }
}
