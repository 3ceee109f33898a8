package io.tenon.connect.core.value;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tenon.connect.core.failure.BadRecordException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.nio.ByteBuffer;
import java.util.Date;
import java.util.Map;
import org.apache.kafka.connect.data.Decimal;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.Struct;
import org.jspecify.annotations.Nullable;

/**
 * Converts scalars between their Java classes in Connect and the text, bytes and epoch counts that
 * message formats carry.
 */
@SuppressWarnings("JavaUtilDate") // Connect's own logical types use it.
public final class WireValues {
  static final long MILLIS_A_DAY = 86_400_000;

  /** This is more than any number of {@link Numbers#MAX_DIGITS} digits needs. */
  private static final int MAX_DECIMAL_BYTES = 5_000;

  private static final Map<ConnectType, Schema> PLAIN =
      Map.of(
          ConnectType.BOOLEAN, Schema.BOOLEAN_SCHEMA,
          ConnectType.FLOAT32, Schema.FLOAT32_SCHEMA,
          ConnectType.FLOAT64, Schema.FLOAT64_SCHEMA,
          ConnectType.BYTES, Schema.BYTES_SCHEMA,
          ConnectType.TIMESTAMP, org.apache.kafka.connect.data.Timestamp.SCHEMA);

  private WireValues() {}

  public static String text(byte[] bytes, int offset, int length) {
    String text = new String(bytes, offset, length, UTF_8);
    // The String constructor is much faster than a strict decoder, but it replaces invalid bytes
    // with U+FFFD. Only text that contains that character is decoded again strictly.
    return text.indexOf('\uFFFD') < 0
        ? text
        : (String) Scalars.TEXT.from(null).apply(ByteBuffer.wrap(bytes, offset, length));
  }

  public static byte[] utf8(String text) {
    return Scalars.wellFormed(text).getBytes(UTF_8);
  }

  public static byte[] bytes(Object value) {
    return value instanceof byte[] bytes ? bytes : Scalars.toBytes((ByteBuffer) value);
  }

  /** Returns the schema of a Struct, or the schema for a schemaless scalar. */
  public static Schema schemaOf(Object value) {
    if (value instanceof Struct struct) {
      return struct.schema();
    }
    ConnectType kind = ConnectType.ofValue(value);
    Schema schema = kind == null ? null : PLAIN.get(kind);
    if (schema == null) {
      throw new BadRecordException("Connect has no type for a " + value.getClass().getName());
    }
    return schema;
  }

  public static BigDecimal decimal(byte[] unscaled, int scale) {
    if (unscaled.length == 0 || unscaled.length > MAX_DECIMAL_BYTES) {
      throw new BadRecordException("a decimal must have 1 to " + MAX_DECIMAL_BYTES + " bytes");
    }
    return Numbers.toDecimal(new BigDecimal(new BigInteger(unscaled), scale));
  }

  /** Gives a {@link BigDecimal} of the schema's scale, and never rounds. */
  public static Coercion exactDecimal(Schema schema) {
    int scale = scaleOf(schema);
    int precision = parameter(schema, Decimals.PRECISION, Integer.MAX_VALUE);
    return value -> {
      BigDecimal number;
      try {
        number = Numbers.toDecimal(value).setScale(scale, RoundingMode.UNNECESSARY);
      } catch (ArithmeticException e) {
        throw new BadRecordException("the number would have to be rounded to scale " + scale);
      }
      if (number.precision() > precision) {
        throw new BadRecordException(
            "the number has more digits than DECIMAL(" + precision + "," + scale + ") holds");
      }
      return number;
    };
  }

  public static int scaleOf(Schema decimal) {
    int scale = parameter(decimal, Decimal.SCALE_FIELD, Integer.MAX_VALUE);
    if (Math.abs((long) scale) > Numbers.MAX_DIGITS) {
      throw new BadRecordException(
          "a Decimal's schema must have a scale, of at most " + Numbers.MAX_DIGITS);
    }
    return scale;
  }

  public static int parameter(Schema schema, String name, int fallback) {
    String text = parameter(schema, name);
    try {
      return text == null ? fallback : Integer.parseInt(text);
    } catch (NumberFormatException e) {
      throw new BadRecordException("the schema's parameter " + name + " is not a number");
    }
  }

  public static @Nullable String parameter(Schema schema, String name) {
    return schema.parameters() == null ? null : schema.parameters().get(name);
  }

  public static Date date(int days) {
    return new Date(days * MILLIS_A_DAY);
  }

  public static Date time(long millis) {
    return new Date(withinDay(millis));
  }

  public static Date timestamp(long millis) {
    return new Date(millis);
  }

  public static int days(Object date) {
    long millis = millis(date);
    long days = millis / MILLIS_A_DAY;
    if (millis % MILLIS_A_DAY != 0 || days != (int) days) {
      throw new BadRecordException("a Date must be at midnight UTC");
    }
    return (int) days;
  }

  public static int millisOfDay(Object time) {
    return withinDay(millis(time));
  }

  public static long millis(Object timestamp) {
    return ((Date) timestamp).getTime();
  }

  private static int withinDay(long millis) {
    if (millis < 0 || millis > MILLIS_A_DAY) {
      throw new BadRecordException("the time is outside one day");
    }
    return (int) millis;
  }
}
