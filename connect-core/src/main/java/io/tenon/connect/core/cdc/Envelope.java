package io.tenon.connect.core.cdc;

import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.value.Rows;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.Struct;
import org.jspecify.annotations.Nullable;

/**
 * Recognises Debezium's change event envelope and reads its parts. An envelope is a Struct or a
 * schemaless map.
 */
public final class Envelope {
  // Users write these two names in options such as version.field.
  public static final String AFTER = "after";
  public static final String SOURCE = "source";

  static final String BEFORE = "before";
  static final String OP = "op";
  private static final String MESSAGE = "message";
  private static final Set<String> FIELDS =
      Set.of(BEFORE, AFTER, OP, SOURCE, "ts_ms", "ts_us", "ts_ns", "transaction");

  private Envelope() {}

  /**
   * Returns the operation of a change event, or null if the value is not a change event.
   *
   * <p>A table may have columns named {@code op} and {@code after}, so those names are not enough.
   * A change event has a known {@code op}, has {@code before} or {@code after}, and has either a
   * {@code source} object or only the fields that an envelope can have. A truncate or a message may
   * lack both rows, and then needs a {@code source} object.
   */
  public static @Nullable Operation operationOf(@Nullable Object value) {
    Operation operation = Operation.inOpField(value);
    return operation != null && (hasEnvelopeFields(value) || isRowlessEvent(value))
        ? operation
        : null;
  }

  public static boolean isChangeEvent(@Nullable Object value) {
    return operationOf(value) != null;
  }

  /**
   * Returns the row in {@code before}, or null if there is none. {@link BeforeImage} says whether
   * its values can be trusted.
   */
  public static @Nullable Object before(@Nullable Object envelope) {
    Object before = Rows.get(envelope, BEFORE);
    return Rows.isRow(before) ? before : null;
  }

  /**
   * Returns the new row of an event whose operation {@linkplain Operation#writesRow writes one}.
   */
  public static Object after(Object envelope) {
    Object after = Rows.get(envelope, AFTER);
    if (after == null || !Rows.isRow(after)) {
      throw new BadRecordException("the change event has no row in \"after\"");
    }
    return after;
  }

  /** Returns the {@code source} object, which names the table and the position in the log. */
  public static @Nullable Object source(@Nullable Object envelope) {
    return Rows.get(envelope, SOURCE);
  }

  /**
   * Returns whether the event's source is known to log the changes that its foreign keys cascade.
   */
  public static boolean logsCascades(@Nullable Object envelope) {
    return "postgresql".equals(Rows.get(source(envelope), "connector"));
  }

  /**
   * Returns the nanosecond at which the capturing connector made the event, or -1. A connector
   * makes its events in the order of the source's log, so this orders the changes of different
   * tables.
   */
  public static long captureTime(@Nullable Object envelope) {
    if (Rows.get(envelope, "ts_ns") instanceof Long nanos) {
      return nanos;
    }
    return Rows.get(envelope, "ts_ms") instanceof Long millis
        ? TimeUnit.MILLISECONDS.toNanos(millis)
        : -1;
  }

  /**
   * Returns the schema that {@code before} and {@code after} share, even if both are null. Returns
   * null for a schemaless envelope.
   */
  public static @Nullable Schema rowSchema(Object envelope) {
    return envelope instanceof Struct struct
        ? struct.schema().fields().stream()
            .filter(Envelope::holdsRow)
            .map(Field::schema)
            .findFirst()
            .orElse(null)
        : null;
  }

  /** Builds a schemaless envelope. The map is new and mutable, and its rows may be Structs. */
  public static Map<String, @Nullable Object> create(RowChange change, @Nullable Object source) {
    Map<String, @Nullable Object> envelope = new HashMap<>();
    envelope.put(SOURCE, source);
    envelope.put(OP, change.operation().code());
    envelope.put(BEFORE, change.before());
    envelope.put(AFTER, change.after());
    return envelope;
  }

  /** Returns whether a schema that the user has declared is the schema of an envelope. */
  public static boolean isDeclaredBy(Schema declared) {
    return declared.type() == Schema.Type.STRUCT
        && declared.field(OP) != null
        && (declared.field(AFTER) != null || declared.field(BEFORE) != null);
  }

  /** Returns the Struct schema of {@code after} if an envelope is declared, and otherwise null. */
  public static @Nullable Schema declaredRowSchema(@Nullable Schema declared) {
    Field after = declared != null && isDeclaredBy(declared) ? declared.field(AFTER) : null;
    return after != null && holdsRow(after) ? after.schema() : null;
  }

  /**
   * Returns whether a table or a schema with these column names is meant to hold whole envelopes.
   * Letter case is ignored.
   */
  public static boolean fitsColumns(Collection<String> columns) {
    return columns.stream().anyMatch(OP::equalsIgnoreCase)
        && columns.stream().anyMatch(AFTER::equalsIgnoreCase);
  }

  /** Returns whether the name is {@code before} or {@code after}. */
  public static boolean isRowField(String name) {
    return name.equals(AFTER) || name.equals(BEFORE);
  }

  static boolean holdsRow(Field field) {
    return isRowField(field.name()) && field.schema().type() == Schema.Type.STRUCT;
  }

  private static boolean hasEnvelopeFields(@Nullable Object value) {
    if (value instanceof Struct struct) {
      Schema schema = struct.schema();
      return (schema.field(AFTER) != null || schema.field(BEFORE) != null)
          && (Rows.isRow(source(struct))
              || schema.fields().stream().allMatch(field -> FIELDS.contains(field.name())));
    }
    return value instanceof Map<?, ?> map
        && (map.containsKey(AFTER) || map.containsKey(BEFORE))
        && (Rows.isRow(source(map))
            || map.keySet().stream().allMatch(name -> FIELDS.contains(String.valueOf(name))));
  }

  private static boolean isRowlessEvent(@Nullable Object value) {
    Object code = Rows.get(value, OP);
    boolean isMessage =
        Operation.MESSAGE.code().equals(code) && Rows.isRow(Rows.get(value, MESSAGE));
    boolean isTruncate =
        Operation.TRUNCATE.code().equals(code) && FIELDS.containsAll(Rows.names(value));
    return (isMessage || isTruncate) && Rows.isRow(source(value));
  }
}
