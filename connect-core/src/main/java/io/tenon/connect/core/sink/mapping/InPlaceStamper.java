package io.tenon.connect.core.sink.mapping;

import io.tenon.connect.core.sink.buffer.BufferedRecord;
import io.tenon.connect.core.table.Column;
import io.tenon.connect.core.table.MergeFunction;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Stamps the value of {@code version.field}, and a one for each {@code count} column. */
public final class InPlaceStamper implements RowStamper {
  private final TargetTable target;
  private final int[] countColumns;
  private final Object[] ones;

  public InPlaceStamper(TargetTable target) {
    this.target = target;
    List<Column> columns = target.table().columns();
    countColumns =
        IntStream.range(0, columns.size())
            .filter(column -> target.mergeSpec().of(column) == MergeFunction.COUNT)
            .toArray();
    ones =
        IntStream.of(countColumns)
            .mapToObj(column -> columns.get(column).type().from(null).apply(1L))
            .toArray();
  }

  @Override
  public void stamp(BufferedRecord record, @Nullable Object[] row, BitSet mentioned) {
    if (record.version() != null) {
      VersionColumn version = target.versionColumn();
      row[version.index()] = version.coerce(record.version());
      mentioned.set(version.index());
    }
    for (int i = 0; i < countColumns.length; i++) {
      row[countColumns[i]] = ones[i];
      mentioned.set(countColumns[i]);
    }
  }
}
