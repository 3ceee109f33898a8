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
 * What a change event tells of the row as it was before the change.
 *
 * <p>Debezium does not say whether {@code before} is whole, so that is read from its values. A
 * projection, a join or a filter can make the values misleading. Only then does the step add a
 * header that states the image, for later steps and for sinks that read the result from a topic.
 */
public enum BeforeImage {
  /** {@code before} holds the former row. */
  WHOLE,

  /** There may have been a row, and only its key is known. */
  PARTIAL,

  /**
   * The row is new, or a filter left the former one out. A delete is still sent by the row's own
   * key, since a lookup may have answered differently at the time. It must not be sent by any other
   * key, which could be that of another row.
   */
  ABSENT;

  private static final List<BeforeImage> ALL = List.of(values());
  private static final Set<String> LOGGING_WHOLE_ROWS = Set.of("mysql", "mariadb", "sqlserver");

  private final String header = "__tenon.before." + name().toLowerCase(Locale.ROOT);

  /**
   * The image of a change event or a tombstone.
   *
   * @param key the record's, parsed if it came as bytes or text, as the value is
   */
  public static BeforeImage of(
      ConnectRecord<?> record, @Nullable Object key, @Nullable Object value) {
    BeforeImage stated = stated(record);
    boolean holds = stated != WHOLE || Envelope.before(value) != null;
    return stated != null && holds ? stated : apparent(key, value);
  }

  /** The record, from which {@link #of} now reads this image. */
  public <R extends ConnectRecord<R>> R mark(
      R record, @Nullable Object key, @Nullable Object value) {
    return withHeader(record, this == apparent(key, value) ? null : this);
  }

  /** The record with no header that states an image, as a plain row needs none. */
  public static <R extends ConnectRecord<R>> R unmark(R record) {
    return withHeader(record, null);
  }

  /**
   * Whether a delete may only seem to be {@link #WHOLE}. With no schema, a column's default in
   * {@code before} cannot be told from a former value.
   */
  public static boolean mayOnlySeemWhole(ConnectRecord<?> record, @Nullable Object event) {
    return Envelope.before(event) instanceof Map
        && Operation.inOpField(event) == Operation.DELETE
        && stated(record) != WHOLE
        && !logsWholeRows(event);
  }

  /**
   * The failure of a step that needs the former row of a {@link #PARTIAL} event.
   *
   * @param alternative another cure, as the end of a sentence, or else empty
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

  private static BeforeImage apparent(@Nullable Object key, @Nullable Object event) {
    Object before = Envelope.before(event);
    Operation operation = Operation.inOpField(event);
    if (operation != null && operation.createsRow()) {
      return ABSENT;
    } else if (before == null) {
      return PARTIAL;
    }
    // A source that logs only keys sends an update with no former row, or with only its key.
    Object after = Rows.get(event, Envelope.AFTER);
    boolean updateOfWholeRow = Rows.isRow(after) && Rows.hasAll(before, Rows.names(after));
    return updateOfWholeRow || logsWholeRows(event) || looksWhole(before, key) ? WHOLE : PARTIAL;
  }

  private static boolean logsWholeRows(@Nullable Object event) {
    Object connector = Rows.get(Envelope.source(event), "connector");
    return LOGGING_WHOLE_ROWS.contains(String.valueOf(connector));
  }

  /**
   * A source that logs only the key leaves the other columns out, or sends nulls, zeros and
   * defaults.
   */
  private static boolean looksWhole(@Nullable Object before, @Nullable Object key) {
    // A key that is a single value does not name its column, so any one column may be that.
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
    // Records that are made of one another share their headers.
    Headers headers = record.headers().duplicate();
    ALL.forEach(other -> headers.remove(other.header));
    if (image != null) {
      // Every header converter can write a null.
      headers.add(image.header, SchemaAndValue.NULL);
    }
    return Records.withHeaders(record, headers);
  }
}
