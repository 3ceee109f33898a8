package io.tenon.connect.core.changelog;

import io.tenon.connect.core.record.Records;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.apache.kafka.connect.connector.ConnectRecord;
import org.apache.kafka.connect.header.Header;
import org.apache.kafka.connect.header.Headers;
import org.jspecify.annotations.Nullable;

/**
 * The row that a filter has left out, which travels with the delete that takes its place. A sink
 * reads the delete's version from that row, and any key column that the record's key lacks. The row
 * is kept in a header, and only on the way to one of Tenon's sinks, so no converter ever writes it.
 */
public final class FilteredRow {
  private static final String HEADER = "__tenon.filtered.row";

  private FilteredRow() {}

  /** Null unless a filter has made this delete. */
  public static @Nullable Object of(ConnectRecord<?> delete) {
    Header header = delete.headers().lastWithName(HEADER);
    return header == null || !ChainContext.current().destination().appliesChangelog()
        ? null
        : header.value();
  }

  public static <R extends ConnectRecord<R>> R attach(R delete, Supplier<@Nullable Object> row) {
    if (!ChainContext.current().destination().appliesChangelog()) {
      return delete;
    }
    Headers headers = delete.headers().duplicate().remove(HEADER);
    return Records.withHeaders(delete, headers.add(HEADER, Records.row(row.get())));
  }

  /** Has a later step do to the row what it does to all rows, if the record carries one. */
  public static <R extends ConnectRecord<R>> R map(R record, UnaryOperator<@Nullable Object> step) {
    Object row = of(record);
    return row == null ? record : attach(record, () -> step.apply(row));
  }
}
