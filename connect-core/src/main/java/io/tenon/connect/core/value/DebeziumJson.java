package io.tenon.connect.core.value;

import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.geometry.GeometryValues;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Base64;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.jspecify.annotations.Nullable;

/**
 * The rules for values that Debezium wrote as schemaless JSON. By default Debezium then sends a
 * decimal as the base64 of its unscaled digits, and a time as a number with no unit, so these
 * values need more checks than other JSON. To get those checks, a coercion is planned from the
 * marker {@link #schema} instead of from a null schema.
 *
 * <p>Each constant states what a plugin knows of Debezium's {@code decimal.handling.mode}.
 */
public enum DebeziumJson {
  /** The user has not stated the mode. */
  UNSTATED,
  /** The plugin has no option for the mode, so it checks only values for number columns. */
  UNKNOWN,
  /** A decimal is base64, with the scale of its column. */
  PRECISE,
  /** A decimal is a number, or its digits as text. */
  DIGITS;

  private static final String SCHEMA_NAME = "io.tenon.connect.DebeziumJson.";
  private static final Map<String, DebeziumJson> BY_SCHEMA_NAME =
      Stream.of(values())
          .collect(Collectors.toMap(each -> SCHEMA_NAME + each.name(), each -> each));
  private static final Pattern BASE64 =
      Pattern.compile(
          "(?!$|Infinity$)(?:[A-Za-z0-9+/]{4})*+"
              + "(?:[A-Za-z0-9+/][AQgw]==|[A-Za-z0-9+/]{2}[AEIMQUYcgkosw048]=)?");

  /**
   * Twenty characters of base64 with padding hold 14 bytes, or 33 digits. Hashes and tokens are
   * longer.
   */
  private static final int LONGEST_DECIMAL = 20;

  /** Returns the marker that replaces the missing schema of a value and of each of its members. */
  public Schema schema() {
    return SchemaBuilder.string().name(SCHEMA_NAME + name()).optional().build();
  }

  /** Returns the constant whose marker the schema is, or null for any other schema. */
  public static @Nullable DebeziumJson of(@Nullable Schema schema) {
    return schema == null || schema.name() == null ? null : BY_SCHEMA_NAME.get(schema.name());
  }

  /**
   * Returns the type of a new column for this value. It refuses exactly the text that an existing
   * text column refuses, so a record has the same outcome whether or not it creates the column.
   */
  public SqlType typeOfSample(@Nullable Object value) {
    if (value instanceof String text && checksText() && isPaddedBase64(text)) {
      throw ambiguousDecimal();
    }
    return value != null && isVariableScaleDecimal(value)
        ? SqlType.DECIMAL
        : SqlType.ofSample(value);
  }

  /**
   * Debezium sends a decimal from a column without a scale as an object of {@code scale} and {@code
   * value}.
   */
  static boolean isVariableScaleDecimal(Object value) {
    return value instanceof Map<?, ?> map
        && map.size() == 2
        && map.get("scale") instanceof Number
        && map.get("value") instanceof String text
        && isBase64(text);
  }

  /** Reads a value for a text column. */
  Object forText(Object value) {
    if (value instanceof String text && checksText() && isPaddedBase64(text)) {
      throw ambiguousDecimal();
    }
    if (GeometryValues.isDebeziums(value)) {
      return Scalars.toGeometry(value);
    }
    return isVariableScaleDecimal(value) ? Numbers.toDecimal(value) : value;
  }

  /**
   * Reads a value for a number column. Text such as {@code +123} or {@code 1234} is valid both as
   * digits and as base64. When Debezium writes digits, they have no plus sign or exponent, and they
   * have a decimal point if their column has a scale.
   *
   * @param scale the column's scale, or null if the column has none
   */
  public Object forNumber(Object value, @Nullable Integer scale) {
    if (this == DIGITS || !(value instanceof String text) || !isBase64(text)) {
      return value;
    }
    boolean mayBeDigits =
        (scale == null || scale <= 0) && text.chars().allMatch(Character::isDigit);
    if (this == PRECISE && scale != null && !mayBeDigits) {
      return new BigDecimal(new BigInteger(Base64.getDecoder().decode(text)), scale);
    } else if (this != PRECISE && mayBeDigits) {
      return value;
    }
    throw ambiguousDecimal();
  }

  private boolean checksText() {
    return this == UNSTATED || this == PRECISE;
  }

  /**
   * Only padded base64 is recognised. Unpadded base64 such as {@code AMNQ} cannot be told from a
   * word such as {@code AMEX}.
   */
  private static boolean isPaddedBase64(String text) {
    return text.length() <= LONGEST_DECIMAL && text.endsWith("=") && isBase64(text);
  }

  private static boolean isBase64(String text) {
    return text.length() % 4 == 0
        && text.length() <= Numbers.MAX_DIGITS
        && BASE64.matcher(text).matches();
  }

  private BadRecordException ambiguousDecimal() {
    String advice =
        switch (this) {
          case UNSTATED ->
              " on Debezium, and on this sink too if the text is no decimal. With"
                  + " decimal.handling.mode=precise, this sink reads base64 by its column's scale";
          case PRECISE -> " on Debezium and on this sink, or give the field a column with a scale";
          case UNKNOWN, DIGITS -> " on Debezium";
        };
    return new BadRecordException(
        "the text may be a decimal in base64, which has no scale without its schema; set"
            + " decimal.handling.mode=string"
            + advice);
  }
}
