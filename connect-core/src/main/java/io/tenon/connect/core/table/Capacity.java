package io.tenon.connect.core.table;

import static java.util.Objects.requireNonNullElse;

import io.tenon.connect.core.value.ConnectType;
import io.tenon.connect.core.value.Decimals;
import io.tenon.connect.core.value.MySqlIntegers;
import java.math.BigInteger;
import java.util.Map;
import java.util.UUID;
import org.apache.kafka.connect.data.Schema;
import org.jspecify.annotations.Nullable;

/**
 * The values that a column's type or a field's schema can hold, in terms that are the same for
 * every database.
 *
 * @param size the bits of the narrowest signed integer or of the float that holds every value, the
 *     precision of a decimal, or the length of text. It is 0 where there is no limit
 * @param scale the digits after the point, of a decimal or of a time's seconds
 */
public record Capacity(Family family, int size, int scale) {
  public static final Capacity ANY_NUMBER = new Capacity(Family.DECIMAL, 0, 0);
  public static final Capacity ANY_TEXT = text(0);
  public static final Capacity DATE = new Capacity(Family.DATE, 0, 0);
  public static final Capacity UUID = new Capacity(Family.UUID, 0, 0);

  /** The scale of a column for numbers of any scale, where a database must be given one. */
  private static final int FREE_SCALE = 30;

  /** The digits before the point that a decimal keeps, at least, when it gains digits after it. */
  private static final int KEPT_DIGITS = 35;

  /** The kinds of type that can be widened. */
  public enum Family {
    INTEGER,
    DECIMAL,
    FLOAT,
    TEXT,
    UUID,
    DATE,
    TIME,
    TIMESTAMP
  }

  /**
   * The widest types of a database.
   *
   * @param hasFreeDecimal whether a decimal may have no precision and no scale
   */
  public record Ceiling(int precision, int scale, boolean hasFreeDecimal, int timeDigits) {}

  public static Capacity integer(int bits) {
    return new Capacity(Family.INTEGER, bits, 0);
  }

  public static Capacity decimal(int precision, int scale) {
    return new Capacity(Family.DECIMAL, precision, scale);
  }

  public static Capacity floating(int bits) {
    return new Capacity(Family.FLOAT, bits, 0);
  }

  public static Capacity text(int length) {
    return new Capacity(Family.TEXT, length, 0);
  }

  public static Capacity time(int digits) {
    return new Capacity(Family.TIME, 0, digits);
  }

  public static Capacity timestamp(int digits) {
    return new Capacity(Family.TIMESTAMP, 0, digits);
  }

  /** Returns null for a schema whose values no column is widened for. */
  public static @Nullable Capacity of(Schema schema) {
    return switch (ConnectType.of(schema)) {
      case INT8 -> integer(Byte.SIZE);
      case INT16 -> integer(Short.SIZE);
      case INT32 -> integer(Integer.SIZE);
      case INT64 ->
          MySqlIntegers.wraps(schema)
              ? decimal(MySqlIntegers.UNSIGNED_DIGITS, 0)
              : integer(Long.SIZE);
      case FLOAT32 -> floating(Float.SIZE);
      case FLOAT64 -> floating(Double.SIZE);
      case STRING -> ANY_TEXT;
      case DECIMAL -> ofDecimal(schema);
      case VARIABLE_DECIMAL -> ANY_NUMBER;
      case TIME, MILLI_TIME -> time(3);
      case MICRO_TIME -> time(6);
      case NANO_TIME -> time(9);
      case TIMESTAMP, MILLI_TIMESTAMP -> timestamp(3);
      case MICRO_TIMESTAMP, MICRO_INSTANT, ZONED_TIMESTAMP, ISO_TIMESTAMP -> timestamp(6);
      case NANO_TIMESTAMP, NANO_INSTANT -> timestamp(9);
      default -> null;
    };
  }

  /**
   * The narrowest type of a database that holds the values of this column and those of a field.
   * Returns null if that is this type, or if there is none. The result is never narrower than this
   * type, so a column ends the same in whichever order schemas arrive, and however often.
   */
  public @Nullable Capacity widenedFor(Capacity field, Ceiling ceiling) {
    Capacity wider =
        switch (family) {
          case INTEGER, DECIMAL -> widenedNumber(field, ceiling);
          case FLOAT -> field.family == family && field.size > size ? field : null;
          case TEXT, UUID -> field.family == Family.TEXT ? ANY_TEXT : null;
          case DATE ->
              field.family == Family.TIMESTAMP
                  ? timestamp(Math.min(field.scale, ceiling.timeDigits))
                  : null;
          case TIME, TIMESTAMP ->
              field.family == family && field.scale > scale
                  ? new Capacity(family, 0, Math.min(field.scale, ceiling.timeDigits))
                  : null;
        };
    return equals(wider) ? null : wider;
  }

  private @Nullable Capacity widenedNumber(Capacity field, Ceiling ceiling) {
    if (equals(ANY_NUMBER)) {
      return null;
    }
    return switch (field.family) {
      case INTEGER -> widenedForInteger(field, ceiling);
      case DECIMAL -> widenedDecimal(field, ceiling);
      case FLOAT ->
          family == Family.INTEGER && size <= Integer.SIZE
              ? floating(Double.SIZE)
              : widenedDecimal(ANY_NUMBER, ceiling);
      case TEXT -> family == Family.INTEGER ? ANY_TEXT : null;
      default -> null;
    };
  }

  /**
   * An unsigned column of 64 bits is not widened for a negative long, which may be a large number
   * that Debezium has wrapped.
   */
  private @Nullable Capacity widenedForInteger(Capacity field, Ceiling ceiling) {
    if (family == Family.INTEGER && size <= Long.SIZE) {
      return integer(Integer.highestOneBit(2 * Math.max(size, field.size) - 1));
    }
    return equals(integer(Long.SIZE + 1)) && field.size == Long.SIZE
        ? null
        : widenedDecimal(field, ceiling);
  }

  private @Nullable Capacity widenedDecimal(Capacity field, Ceiling ceiling) {
    boolean free = field.size == 0;
    int after = Math.max(scale, free && field.scale == 0 ? FREE_SCALE : field.scale);
    int before = free ? ceiling.precision : Math.max(wholeDigits(), field.wholeDigits());
    if (ceiling.hasFreeDecimal && (free || before + after > ceiling.precision)) {
      return ANY_NUMBER;
    }
    int precision = Math.min(before + after, ceiling.precision);
    return after > ceiling.scale || precision - after < Math.min(wholeDigits(), KEPT_DIGITS)
        ? null
        : decimal(precision, after);
  }

  private int wholeDigits() {
    return family == Family.INTEGER
        ? BigInteger.ONE.shiftLeft(size - 1).toString().length()
        : size - scale;
  }

  private static Capacity ofDecimal(Schema schema) {
    Map<String, String> parameters = requireNonNullElse(schema.parameters(), Map.of());
    String scale = parameters.getOrDefault(org.apache.kafka.connect.data.Decimal.SCALE_FIELD, "");
    String precision = parameters.getOrDefault(Decimals.PRECISION, "");
    if (!scale.matches("\\d{1,4}")) {
      return ANY_NUMBER;
    }
    int after = Integer.parseInt(scale);
    int digits = precision.matches("\\d{1,4}") ? Integer.parseInt(precision) : 0;
    return decimal(digits < after ? 0 : digits, after);
  }
}
