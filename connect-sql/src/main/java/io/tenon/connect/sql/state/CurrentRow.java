package io.tenon.connect.sql.state;

import static java.util.Objects.requireNonNull;

import io.tenon.connect.sql.codec.BinaryInput;
import io.tenon.connect.sql.codec.BinaryOutput;
import org.jspecify.annotations.Nullable;

/** The stored columns of a table's row, if its key has one. */
public final class CurrentRow extends CachedState {
  private static final int OVERHEAD = 160;

  private byte @Nullable [] columns;

  public CurrentRow(BinaryKey key) {
    super(key);
  }

  public byte @Nullable [] columns() {
    return columns;
  }

  /** Sets the columns, or deletes the row, and returns by how many bytes it has grown. */
  public int replace(byte @Nullable [] newColumns) {
    int growth =
        (newColumns == null ? 0 : newColumns.length) - (columns == null ? 0 : columns.length);
    columns = newColumns;
    return growth;
  }

  @Override
  protected boolean isEmpty() {
    return columns == null;
  }

  @Override
  protected void read(BinaryInput in) {
    columns = in.readSized();
  }

  @Override
  protected void write(BinaryOutput out) {
    out.writeSized(requireNonNull(columns));
  }

  @Override
  protected long heapBytes(int storedBytes) {
    return (long) OVERHEAD + bytes().length + storedBytes;
  }
}
