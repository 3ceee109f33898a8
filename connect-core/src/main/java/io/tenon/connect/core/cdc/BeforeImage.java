package io.tenon.connect.core.cdc;

import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.record.Records;
import io.tenon.connect.core.value.Rows;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.apache.kafka.connect.connector.ConnectRecord;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.header.Headers;
import org.jspecify.annotations.Nullable;

/**
 * How much a change event says about the row as it was before the change.
 *
 * <p>Debezium does not state whether {@code before} holds the whole row, so the answer is inferred
 * from the values. A projection, a join or a filter can change the values so that the inference
 * would be wrong. Only then does the step add a header that states the answer, for later steps and
 * for sinks that read the result from a topic.
 */
public enum BeforeImage {
  /** {@code before} holds the former row. */
  WHOLE,

  /** The row may have existed, but only its key is known. */
  PARTIAL,

  /**
   * There was no former row: the row is new, or a filter excluded the former row. A delete is still
   * sent under the row's own key, because a lookup may have given a different answer when the
   * former row passed. It must not be sent under a computed key, which could belong to another row.
   */
  ABSENT;

  private static final List<BeforeImage> ALL = List.of(values());
  private static final Set<String> LOGGING_WHOLE_ROWS = Set.of("mysql", "mariadb", "sqlserver");

  private final String header = "__tenon.before." + name().toLowerCase(Locale.ROOT);

  /**
   * Returns the before image of a change event or a tombstone. A header overrides the inference,
   * except that a header cannot claim a whole row for an event with no {@code before}.
   *
   * @param key the record's key, parsed if it came as bytes or text
   * @param value the record's value, parsed likewise
   */
  public static BeforeImage of(
      ConnectRecord<?> record, @Nullable Object key, @Nullable Object value) {
    BeforeImage stated = stated(record);
    boolean holds = stated != WHOLE || Envelope.before(value) != null;
    return stated != null && holds ? stated : inferred(key, value);
  }

  /** Returns the record with the header, if any, that makes {@link #of} return this image. */
  public <R extends ConnectRecord<R>> R mark(
      R record, @Nullable Object key, @Nullable Object value) {
    return withHeader(record, this == inferred(key, value) ? null : this);
  }

  /** Returns the record without a before image header, which a plain row does not need. */
  public static <R extends ConnectRecord<R>> R unmark(R record) {
    return withHeader(record, null);
  }

  /**
   * Returns whether a delete may have been inferred to be {@link #WHOLE} by mistake. Without a
   * schema, a column's default in {@code before} cannot be told from a former value.
   */
  public static boolean mayOnlySeemWhole(ConnectRecord<?> record, @Nullable Object event) {
    return Envelope.before(event) instanceof Map
        && Operation.inOpField(event) == Operation.DELETE
        && stated(record) != WHOLE
        && !logsWholeRows(event);
  }

  /**
   * Returns the error for a step that needs the former row of a {@link #PARTIAL} event.
   *
   * @param alternative another remedy, worded as the end of a sentence, or empty
   */
  public static BadRecordException missing(Operation operation, String step, String alternative) {
    return new BadRecordException(
        step
            + " needs the row's former values, and the "
            + operation.name().toLowerCase(Locale.ROOT)
            + " event has only its key, or only nulls and zeros beside it; set REPLICA IDENTITY"
            + " FULL on the source table"
            + alternative);
  }

  /** Returns the error for an update or a delete whose former row is not in a table with no key. */
  public static BadRecordException noEqualRow(String table) {
    return new BadRecordException(
        table
            + " has no key, and no row that equals the event's \"before\"; check that the row was"
            + " copied, and that the source logs whole rows, with REPLICA IDENTITY FULL or"
            + " binlog_row_image=FULL");
  }

  private static @Nullable BeforeImage stated(ConnectRecord<?> record) {
    if (!record.headers().isEmpty()) {
      for (BeforeImage image : ALL) {
        if (record.headers().lastWithName(image.header) != null) {
          return image;
        }
      }
    }
    return null;
  }

  private static BeforeImage inferred(@Nullable Object key, @Nullable Object event) {
    Object before = Envelope.before(event);
    Operation operation = Operation.inOpField(event);
    if (operation != null && operation.createsRow()) {
      return ABSENT;
    } else if (before == null) {
      return PARTIAL;
    }
    // A database that logs only keys sends an update with no before image, or with only the key.
    // So an update whose before image has every column is whole.
    Object after = Rows.get(event, Envelope.AFTER);
    boolean updateOfWholeRow = Rows.isRow(after) && Rows.hasAll(before, Rows.names(after));
    return updateOfWholeRow || logsWholeRows(event) || looksWhole(before, key) ? WHOLE : PARTIAL;
  }

  private static boolean logsWholeRows(@Nullable Object event) {
    Object connector = Rows.get(Envelope.source(event), "connector");
    return LOGGING_WHOLE_ROWS.contains(String.valueOf(connector));
  }

  /**
   * Returns whether {@code before} has a real value outside the key, or is a Struct with no columns
   * outside the key. A database that logs only the key omits the other columns, or sends nulls,
   * zeros and defaults for them.
   */
  private static boolean looksWhole(@Nullable Object before, @Nullable Object key) {
    // A key that is a single value does not name its column, so any one column may be the key.
    int unnamedKeyColumns = key == null || Rows.isRow(key) ? 0 : 1;
    if (before instanceof Struct && Rows.hasAll(key, Rows.names(before))) {
      return true;
    }
    int given = 0;
    for (String name : Rows.names(before)) {
      if (!isPlaceholder(Rows.find(before, name))
          && !Rows.hasAll(key, List.of(name))
          && ++given > unnamedKeyColumns) {
        return true;
      }
    }
    return false;
  }

  private static boolean isPlaceholder(SchemaAndValue column) {
    return Placeholders.matches(column.value())
        || (column.schema() != null
            && Objects.deepEquals(column.value(), column.schema().defaultValue()));
  }

  private static <R extends ConnectRecord<R>> R withHeader(R record, @Nullable BeforeImage image) {
    if (stated(record) == image) {
      return record;
    }
    // A record may share its headers with the record that it was copied from.
    Headers headers = record.headers().duplicate();
    ALL.forEach(other -> headers.remove(other.header));
    if (image != null) {
      // Every header converter can write a null.
      headers.add(image.header, SchemaAndValue.NULL);
    }
    return Records.withHeaders(record, headers);
  }
}
