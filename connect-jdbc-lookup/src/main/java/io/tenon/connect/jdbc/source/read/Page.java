package io.tenon.connect.jdbc.source.read;

import java.util.Iterator;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The result of one query. Each row holds its selected values, followed by its position.
 *
 * @param rows how many of the buffer's rows belong to the page. Any further rows share a position
 *     with rows that the query's limit cut off, so the next page reads them again
 * @param end the position of the page's last row, or empty if the page has no rows
 * @param full whether the query reached its limit, so that more rows may follow
 */
public record Page(SpillableRowBuffer buffer, long rows, List<Object> end, boolean full)
    implements AutoCloseable {
  /** Takes a row and the row after it, which is null at the end of the page. */
  public interface RowConsumer {
    void accept(@Nullable Object[] row, @Nullable Object @Nullable [] next);
  }

  public void forEach(BooleanSupplier isOpen, RowConsumer reader) {
    Iterator<@Nullable Object[]> replayed = buffer.replay();
    @Nullable Object[] row = rows == 0 ? null : replayed.next();
    for (long left = rows - 1; row != null && isOpen.getAsBoolean(); left--) {
      @Nullable Object[] next = left == 0 ? null : replayed.next();
      reader.accept(row, next);
      row = next;
    }
  }

  @Override
  public void close() {
    buffer.close();
  }
}
