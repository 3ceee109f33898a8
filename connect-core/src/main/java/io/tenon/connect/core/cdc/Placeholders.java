package io.tenon.connect.core.cdc;

import io.tenon.connect.core.value.Rows;
import java.time.Instant;
import java.util.Collection;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Recognises the nulls, zeros and empty values that Debezium puts into {@code before} for columns
 * that the database did not log. A real value can look the same, so a match is only a suspicion.
 */
public final class Placeholders {
  /** Empty text, or the zero of a number, UUID, base64 decimal, time, date, interval or JSON. */
  private static final Pattern TEXT =
      Pattern.compile("|[0-]+|0\\.0+|AA==|00:00:00(\\.0+)?Z|1970-01-01.*|P0Y0M0DT0H0M0S|\\{}");

  private Placeholders() {}

  /** Returns whether one column's value may be a placeholder. */
  public static boolean matches(@Nullable Object value) {
    return value == null
        || Boolean.FALSE.equals(value)
        || (value instanceof Number number && number.doubleValue() == 0)
        || (value instanceof java.util.Date date && date.toInstant().equals(Instant.EPOCH))
        || (value instanceof String text && TEXT.matcher(text).matches())
        || (value instanceof byte[] bytes && isEmptyOrZero(bytes))
        || (Rows.get(value, "scale") != null && matches(Rows.get(value, "value")))
        || (value instanceof Collection<?> list && list.isEmpty());
  }

  /** Returns whether every column of a key that was computed from {@code before} matches. */
  public static boolean matchesAll(@Nullable Object key) {
    return allColumns(key, Placeholders::matches);
  }

  /** Returns whether every column of a key is null. */
  public static boolean isAllNull(@Nullable Object key) {
    return allColumns(key, Objects::isNull);
  }

  private static boolean allColumns(@Nullable Object key, Predicate<@Nullable Object> test) {
    return Rows.isRow(key)
        ? Rows.names(key).stream().allMatch(name -> test.test(Rows.get(key, name)))
        : test.test(key);
  }

  private static boolean isEmptyOrZero(byte[] bytes) {
    return bytes.length == 0 || (bytes.length == 1 && bytes[0] == 0);
  }
}
