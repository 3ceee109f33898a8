package io.tenon.connect.core.changelog;

import io.tenon.connect.core.record.Records;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.apache.kafka.connect.connector.ConnectRecord;
import org.apache.kafka.connect.header.Header;
import org.apache.kafka.connect.header.Headers;
import org.jspecify.annotations.Nullable;

/**
 * Attaches the row that a filter excluded to the delete that replaces it. A sink reads the delete's
 * version from that row, and any key column that the record's key lacks.
 *
 * <p>The row travels in a header. The header is added only on the way to a Tenon sink, so no
 * converter ever writes it.
 */
public final class FilteredRow {
  private static final String HEADER = "__tenon.filtered.row";

  private FilteredRow() {}

  /** Returns the attached row, or null if no filter made this delete. */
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

  /** Applies a later step's projection or join to the attached row, if the record has one. */
  public static <R extends ConnectRecord<R>> R map(R record, UnaryOperator<@Nullable Object> step) {
    Object row = of(record);
    return row == null ? record : attach(record, () -> step.apply(row));
  }
}
