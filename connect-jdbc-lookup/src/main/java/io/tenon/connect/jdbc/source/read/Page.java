package io.tenon.connect.jdbc.source.read;

import java.util.Iterator;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The result of one query. Each row is its selected values and then its position.
 *
 * @param rows how many of the spool's count. The others share a position with rows that were not
 *     read
 * @param end the position of the last that counts, or empty
 * @param full whether the query may have had more
 */
public record Page(SpillableRowBuffer buffer, long rows, List<Object> end, boolean full)
    implements AutoCloseable {
  /** Takes a row, with the next if the page has one. */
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
