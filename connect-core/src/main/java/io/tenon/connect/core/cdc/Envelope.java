package io.tenon.connect.core.cdc;

import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.value.Rows;
import java.time.Instant;
import java.util.Collection;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.Struct;
import org.jspecify.annotations.Nullable;

/** Debezium's change event, with or without a schema. */
public final class Envelope {
  public static final String BEFORE = "before";
  public static final String AFTER = "after";

  public static final String OP = "op";
  public static final String SOURCE = "source";
  private static final String MESSAGE = "message";
  private static final Set<String> FIELDS =
      Set.of(BEFORE, AFTER, OP, SOURCE, "ts_ms", "ts_us", "ts_ns", "transaction");

  /** Nothing, or the zero of a number, a UUID, a decimal in base64, a time, a date or JSON. */
  private static final Pattern PLACEHOLDER_TEXT =
      Pattern.compile("|[0-]+|0\\.0+|AA==|00:00:00(\\.0+)?Z|1970-01-01.*|P0Y0M0DT0H0M0S|\\{}");

  /** What a record's value is. */
  public enum Kind {
    /** Not an envelope. */
    PLAIN,
    /** A create, an update or a snapshot's read. The row is in {@code after}. */
    WRITE,
    DELETE,
    /** An event with no row, such as a truncate. */
    OTHER
  }

  private Envelope() {}

  /**
   * A value is an envelope if it has {@code op}, and {@code before} or {@code after}, and either a
   * {@code source} object or no field that an envelope lacks.
   */
  public static Kind kindOf(@Nullable Object value) {
    if (!(Rows.get(value, OP) instanceof String op)) {
      return Kind.PLAIN;
    }
    if (!hasEnvelopeFields(value)) {
      boolean rowless =
          (op.equals("m") && Rows.isRow(Rows.get(value, MESSAGE)))
              || (op.equals("t") && FIELDS.containsAll(Rows.names(value)));
      return rowless && Rows.isRow(Rows.get(value, SOURCE)) ? Kind.OTHER : Kind.PLAIN;
    }
    return switch (op) {
      case "c", "u", "r", "C", "U", "R" -> Kind.WRITE;
      case "d", "D" -> Kind.DELETE;
      case "t", "m", "T", "M" -> Kind.OTHER;
      default -> Kind.PLAIN;
    };
  }

  /**
   * Whether Debezium may have put this into {@code before} for a column that the source did not
   * log.
   */
  public static boolean isPlaceholder(@Nullable Object value) {
    return value == null
        || Boolean.FALSE.equals(value)
        || (value instanceof Number number && number.doubleValue() == 0)
        || (value instanceof java.util.Date date && date.toInstant().equals(Instant.EPOCH))
        || (value instanceof String text && PLACEHOLDER_TEXT.matcher(text).matches())
        || (value instanceof byte[] bytes && isEmptyOrZero(bytes))
        || (Rows.get(value, "scale") != null && isPlaceholder(Rows.get(value, "value")))
        || (value instanceof Collection<?> list && list.isEmpty());
  }

  public static boolean isUpdate(@Nullable Object envelope) {
    return "u".equalsIgnoreCase(String.valueOf(Rows.get(envelope, OP)));
  }

  /** The row of a {@link Kind#WRITE}. */
  public static Object after(Object envelope) {
    Object after = Rows.get(envelope, AFTER);
    if (after == null || !Rows.isRow(after)) {
      throw new BadRecordException("the change event has no row in \"after\"");
    }
    return after;
  }

  private static boolean isEmptyOrZero(byte[] bytes) {
    return bytes.length == 0 || (bytes.length == 1 && bytes[0] == 0);
  }

  private static boolean hasEnvelopeFields(@Nullable Object value) {
    if (value instanceof Struct struct) {
      Schema schema = struct.schema();
      return (schema.field(AFTER) != null || schema.field(BEFORE) != null)
          && (Rows.isRow(Rows.get(struct, SOURCE))
              || schema.fields().stream().allMatch(field -> FIELDS.contains(field.name())));
    }
    return value instanceof Map<?, ?> map
        && (map.containsKey(AFTER) || map.containsKey(BEFORE))
        && (Rows.isRow(map.get(SOURCE))
            || map.keySet().stream().allMatch(name -> FIELDS.contains(String.valueOf(name))));
  }
}
