package io.tenon.connect.jdbc.source.offset;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tenon.connect.core.value.ConnectType;
import io.tenon.connect.jdbc.source.config.ColumnTypeOptions;
import io.tenon.connect.jdbc.source.plan.ReadOrder;
import io.tenon.connect.jdbc.source.table.KeyText;
import io.tenon.connect.jdbc.source.table.SourceTable;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.CRC32C;
import org.apache.kafka.connect.data.Schema;
import org.jspecify.annotations.Nullable;

/**
 * The columns by whose checksums a {@link RowSample} recognises a row: the columns of the row's
 * position, followed by the table's other columns, up to 16 in all.
 */
public final class SampledColumns {
  /** The checksum of a null, and of no other value. */
  static final int NULL = 0;

  private static final int MAX_COLUMNS = 16;
  private static final Set<ConnectType> STAMPS =
      Set.of(ConnectType.MICRO_TIMESTAMP, ConnectType.ZONED_TIMESTAMP, ConnectType.UUID);

  private final List<Integer> columns;
  private final int ofPosition;
  private final int[] signatures;
  private final boolean[] stamps;

  public SampledColumns(ReadOrder order, ColumnTypeOptions columnTypes) {
    SourceTable table = order.table();
    List<Integer> position =
        order.parts().stream().flatMap(part -> part.columns().stream()).distinct().toList();
    // A view or a query may have a column with the current time, which would make every row look
    // changed. So their date and time columns are left out.
    Stream<Integer> others =
        IntStream.range(0, table.columnCount())
            .filter(
                column ->
                    table.id().isTable()
                        || !table
                            .resultColumn(column)
                            .type()
                            .matches("(?i).*(time|date|interval).*"))
            .boxed();
    columns = Stream.concat(position.stream(), others).distinct().limit(MAX_COLUMNS).toList();
    ofPosition = Math.min(MAX_COLUMNS, position.size());
    signatures = new int[columns.size()];
    stamps = new boolean[columns.size()];
    for (int i = 0; i < signatures.length; i++) {
      int column = columns.get(i);
      Schema schema = columnTypes.reader(table, column).readFunction().schema();
      String type =
          SourceTable.isWhole(schema) && schema.name() == null
              ? "INT"
              : schema.type() + ":" + schema.name();
      signatures[i] = checksum(table.name(column) + ":" + type);
      ConnectType own = ConnectType.logicalOf(table.readable().schema(column));
      stamps[i] = i >= ofPosition && own != null && STAMPS.contains(own);
    }
  }

  static int checksum(@Nullable Object value) {
    if (value == null) {
      return NULL;
    }
    CRC32C checksum = new CRC32C();
    checksum.update(value instanceof byte[] bytes ? bytes : KeyText.plain(value).getBytes(UTF_8));
    int sum = (int) checksum.getValue();
    return sum == NULL ? 1 : sum;
  }

  /** The indexes of the sampled columns in the table. */
  List<Integer> columns() {
    return columns;
  }

  /** How many of the leading sampled columns make up a row's position. */
  int ofPosition() {
    return ofPosition;
  }

  /** For each column, a checksum of its name and type. */
  int[] signatures() {
    return signatures;
  }

  /**
   * Whether a sampled column holds a timestamp or a UUID. A new row that reuses an old row's number
   * is unlikely to repeat such a value.
   */
  boolean isStamp(int index) {
    return stamps[index];
  }

  /** The checksums of the sampled columns of a row that has all of the table's columns. */
  int[] checksums(@Nullable Object[] row) {
    int[] sums = new int[signatures.length];
    for (int i = 0; i < sums.length; i++) {
      sums[i] = checksum(row[columns.get(i)]);
    }
    return sums;
  }
}
